"""The model folder: JSON and safetensors, replaced in a way that no crash can break."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from birnn.errors import InputError
from birnn.text.files import StrPath, replacing

FORMAT_VERSION = 2
DESCRIPTION = "model.json"
CHECKPOINT = "checkpoint.safetensors"
PLOT = "loss.png"

Arrays = dict[str, np.ndarray]
Array = TypeVar("Array")


class ModelFolder:
    """`model.json` describes the model and names its weights file by checksum.

    New weights are written beside the old ones, so replacing `model.json` is the only step
    that a reader can see.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.checkpoint = self.path / CHECKPOINT
        self.plot = self.path / PLOT
        self._description = self.path / DESCRIPTION

    def save(self, kind: str, description: dict[str, Any], arrays: Arrays, finished: bool) -> None:
        data = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        checksum = hashlib.sha256(data).hexdigest()
        header = {"format_version": FORMAT_VERSION, "kind": kind, "finished": finished}
        text = json.dumps(
            {**header, "sha256": checksum, **description}, ensure_ascii=False, indent=1
        )
        weights = self._weights(checksum)
        self.write(weights, data)
        self.write(self._description, f"{text}\n".encode())
        name = self._weights("?" * 12).name
        for old in {*self.path.glob(name), *self.path.glob(f".{name}.partial")} - {weights}:
            old.unlink()

    @contextmanager
    def open(self, kind: str) -> Iterator[tuple[dict[str, Any], Arrays]]:
        """The description and arrays. Failing to use them is reported as damage."""
        if not self._description.is_file():
            raise InputError(f"{self.path} {self._why_no_model()}")
        with self.reporting_damage():
            description = json.loads(self._description.read_bytes())
            if (version := description["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{self.path} has format version {version}; upgrade birnn")
            if description["kind"] != kind:
                raise InputError(f"{self.path} is a {description['kind']} model, not a {kind} one")
            weights = self._weights(description["sha256"])
            data = weights.read_bytes()
            if hashlib.sha256(data).hexdigest() != description["sha256"]:
                raise ValueError(f"{weights.name} does not match its checksum")
            yield description, safetensors.numpy.load(data)

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except FileNotFoundError as error:
            raise InputError(
                f"{self.path} is damaged: {Path(error.filename).name} is gone"
            ) from error
        except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            raise InputError(f"{self.path} is damaged ({cause})") from error

    def holds_finished_model(self) -> bool:
        """Also true of a description that cannot be read, which is not ours to replace."""
        try:
            return json.loads(self._description.read_bytes())["finished"] is not False
        except (ValueError, LookupError, TypeError):
            return True
        except FileNotFoundError:
            return False

    def check_writable(self, *, resume: bool, overwrite: bool) -> None:
        """Refuse, before any work is done, a run that would lose something or could not save."""
        if resume and overwrite:
            raise InputError("choose one of --resume and --overwrite")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file; the model needs a folder")
        if resume and not self.checkpoint.exists():
            raise InputError(f"{self.path} holds no unfinished training to resume")
        if not (resume or overwrite):
            if self.checkpoint.exists():
                raise InputError(f"{self.path} holds unfinished training; --resume or --overwrite")
            if self.holds_finished_model():
                raise InputError(f"{self.path} already holds a model; --overwrite replaces it")
        existing = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise InputError(f"cannot write to {self.path}")

    def owns(self, file: Path) -> bool:
        """Whether training writes this file, which is then no part of a corpus."""
        ours = file.name == DESCRIPTION or file.name == PLOT or file.suffix == ".safetensors"
        return ours and file.resolve().parent == self.path.resolve()

    def write(self, path: Path, data: bytes) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(data)

    def _weights(self, checksum: str) -> Path:
        return self.path / f"weights-{checksum[:12]}.safetensors"

    def _why_no_model(self) -> str:
        if self.checkpoint.exists():
            return "holds unfinished training; carry on with --resume"
        if self.path.is_dir():
            return f"is not a model folder: it has no {DESCRIPTION}"
        return "is a file, not a model folder" if self.path.exists() else "does not exist"


def section(arrays: dict[str, Array], prefix: str) -> dict[str, Array]:
    """The arrays named `prefix.*`, without the prefix."""
    start = len(prefix) + 1
    return {name[start:]: array for name, array in arrays.items() if name[:start] == f"{prefix}."}


def prefixed(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}
