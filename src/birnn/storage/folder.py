"""The model folder: JSON and safetensors, replaced in a way that no crash can break."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors.numpy

from birnn.errors import InputError
from birnn.storage import saved
from birnn.storage.arrays import Arrays
from birnn.storage.saved import FORMAT_VERSION, DamageError, Header, Saved
from birnn.text.files import StrPath
from birnn.text.output import partial_files, replace_own_file

DESCRIPTION = "model.json"
CHECKPOINT = "checkpoint.safetensors"
_ANY_CHECKSUM = "?" * 12


class ModelFolder:
    """`model.json` describes the model and names its weights file by checksum.

    New weights are written beside the old ones, so replacing `model.json` is the only step
    that a reader can see. A file is known as birnn's by its content, never by its name.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.checkpoint = self.path / CHECKPOINT
        self._description = self.path / DESCRIPTION

    def save(self, kind: str, description: object, arrays: Arrays, *, finished: bool) -> None:
        """`description` is a dataclass."""
        self.header()
        data = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        header = Header(FORMAT_VERSION, kind, finished, hashlib.sha256(data).hexdigest())
        weights = self._weights(header.sha256)
        self.write(weights, data)
        self.write(self._description, saved.serialize(header, description))
        pattern = self._weights(_ANY_CHECKSUM).name
        for old in {*self.path.glob(pattern)} - {weights}:
            if old.is_file() and old == self._weights(_checksum_of(old)):
                old.unlink()
        for leftover in partial_files(self.path, pattern):
            leftover.unlink()

    @contextmanager
    def open(self, kind: str) -> Iterator[Saved]:
        """A `DamageError` raised while the model is put together is reported as damage."""
        if not self._description.is_file():
            raise InputError(f"{self.path} {self._why_no_model()}")
        with self.reporting_damage():
            fields = saved.parse(self._description.read_bytes())
            version = fields.get("format_version")
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(f"{self.path} has format version {version}; upgrade birnn")
            header = saved.typed(fields, Header)
            if header.kind != kind:
                raise InputError(f"{self.path} is a {header.kind} model, not a {kind} one")
            fields = saved.verified(fields, header)
            yield Saved(header.format_version, header.finished, fields, self._arrays(header))

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{self.path} is damaged: {cause}") from error

    def header(self) -> Header | None:
        """None if there is no model. Refuses a `model.json` that birnn may not replace."""
        if not self._description.exists():
            return None
        try:
            return saved.typed(saved.parse(self._description.read_bytes()), Header)
        except DamageError:
            raise foreign(self._description) from None

    def holds_finished_model(self) -> bool:
        return (header := self.header()) is not None and header.finished

    def owns(self, file: Path) -> bool:
        """Whether training writes such a file, which is then no part of a corpus."""
        ours = file.name == DESCRIPTION or file.suffix in (".safetensors", ".png")
        return ours and file.resolve().parent == self.path.resolve()

    def write(self, path: Path, data: bytes) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for leftover in partial_files(self.path, path.name):
            leftover.unlink()
        replace_own_file(path, data)

    def _weights(self, checksum: str) -> Path:
        return self.path / f"weights-{checksum[: len(_ANY_CHECKSUM)]}.safetensors"

    def _arrays(self, header: Header) -> Arrays:
        weights = self._weights(header.sha256)
        if not weights.is_file():
            raise DamageError(f"{weights.name} is gone")
        data = weights.read_bytes()
        if hashlib.sha256(data).hexdigest() != header.sha256:
            raise DamageError(f"{weights.name} does not match its checksum")
        return safetensors.numpy.load(data)

    def _why_no_model(self) -> str:
        if self.checkpoint.exists():
            return "holds unfinished training; carry on with --resume"
        if self.path.is_dir():
            return f"is not a model folder: it has no {DESCRIPTION}"
        return "is a file, not a model folder" if self.path.exists() else "does not exist"


def foreign(file: Path) -> InputError:
    return InputError(
        f"{file} is damaged or was not written by this birnn, and training would replace it; "
        "move it away, or choose another folder"
    )


def _checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
