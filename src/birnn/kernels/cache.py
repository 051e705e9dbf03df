"""Compiled kernels, kept on disk under a digest of all that they depend on."""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from llvmlite import binding
from platformdirs import user_cache_path

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import Cpu, this_cpu
from birnn.kernels.precisions import Precision

CHORES = {"arrange": 4, "fingerprint": 2}  # and how many arguments each takes
_lock = threading.Lock()
_engines: list[binding.ExecutionEngine] = []  # they own the code


class Code(NamedTuple):
    """The addresses of a compiled function."""

    entry: int
    task: int  # for an OpenMP runtime's `__kmpc_fork_call`


@cache
def _sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


def _path(name: str, cpu: Cpu, equations: str = "") -> Path:
    target = binding.get_process_triple(), cpu.model, sorted(cpu.features), version("numba")
    digest = hashlib.sha256(_sources() + repr((target, equations)).encode()).hexdigest()[:20]
    folder = os.environ.get("BIRNN_CACHE") or user_cache_path("birnn")
    return Path(folder, "kernels", f"{name}-{digest}")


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


def _load(name: str, path: Path, cpu: Cpu, builder: str, *arguments: object) -> Code:
    with _lock:
        code = _read(path)
        if code is None:
            if sys.stderr and sys.stderr.isatty():
                print(f"birnn: compiling the {name} kernel for this CPU, once", file=sys.stderr)
            code = getattr(import_module("birnn.kernels.build"), builder)(*arguments)
            _write(path, code)
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), cpu.target_machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        return Code(*map(engine.get_function_address, ("birnn_entry", "birnn_task")))


@cache
def load(loop: str, cell: Cell, precision: Precision) -> Code:
    """The "forward" or "backward" kernel, compiled if this is its first use."""
    name = f"{cell.name}-{precision.name}-{loop}"
    path = _path(name, precision.cpu, cell.instructions)  # the cell may be in a file of the user's
    return _load(name, path, precision.cpu, "build_kernel", loop, cell, precision)


@cache
def chore(name: str) -> Callable[..., int]:
    """A function of `chores`."""
    code = _load(name, _path(name, this_cpu()), this_cpu(), "build_chore", name, this_cpu())
    # These are too short to be worth giving up the GIL for.
    return ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * CHORES[name])(code.entry)
