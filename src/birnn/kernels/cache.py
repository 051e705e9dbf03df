"""Compiled kernels, kept on disk under a digest of all that they depend on."""

import hashlib
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from llvmlite import binding
from platformdirs import user_cache_path

from birnn.kernels.cells import Cell
from birnn.kernels.precisions import Precision

_SYMBOL = "birnn_kernel"
_lock = threading.Lock()
_engines: list[binding.ExecutionEngine] = []  # they own the code


@cache
def _sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


def _path(loop: str, cell: Cell, precision: Precision) -> Path:
    cpu = precision.cpu
    target = binding.get_process_triple(), cpu.model, sorted(cpu.features), version("numba")
    digest = hashlib.sha256(_sources() + repr(target).encode()).hexdigest()[:20]
    folder = os.environ.get("BIRNN_CACHE") or user_cache_path("birnn")
    return Path(folder, "kernels", f"{cell.name}-{precision.name}-{loop}-{digest}")


def _read(path: Path) -> bytes | None:
    """A file is its code's SHA-256 and the code: running a damaged one would crash."""
    with suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return content[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    with suppress(OSError):  # with nowhere to write, every process compiles for itself
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)


@cache
def load(loop: str, cell: Cell, precision: Precision) -> int:
    """The address of the "forward" or "backward" kernel, compiled if this is its first use."""
    path = _path(loop, cell, precision)
    with _lock:
        code = _read(path)
        if code is None:
            if sys.stderr and sys.stderr.isatty():
                name = f"{cell.name} {precision.name} {loop}"
                print(f"birnn: compiling the {name} kernel for this CPU, once", file=sys.stderr)
            from birnn.kernels.build import build

            code = build(loop, cell, precision, _SYMBOL)
            _write(path, code)
        machine = precision.cpu.target_machine()
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        return engine.get_function_address(_SYMBOL)
