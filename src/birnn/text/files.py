"""Text out of files and pipes, in the encodings that people save."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from birnn.errors import InputError

StrPath = str | os.PathLike[str]

_SAMPLE_BYTES = 1 << 23
_PIPE_PAGE = 4096
_BINARY_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a zip, Word or EPUB file"}


class NotTextError(InputError):
    """The file holds something other than plain text."""


def read_text(path: StrPath) -> str:
    r"""The whole file, with every line end as "\n"."""
    return "".join(read_lines(path))


def read_lines(path: StrPath | None, *, keep_line_ends: bool = False) -> Iterator[str]:
    r"""Stream the lines of a file, or of standard input for None.

    Lines end in "\n", or as they do in the file with `keep_line_ends`.
    """
    name = "standard input" if path is None else os.fspath(path)
    source = sys.stdin.fileno() if path is None else path
    with io.BufferedReader(io.FileIO(source, closefd=path is not None), _SAMPLE_BYTES) as binary:
        encoding = _encoding(_whole_characters(binary.peek()), name)
        with io.TextIOWrapper(binary, encoding, newline="" if keep_line_ends else None) as lines:
            try:
                # Files joined with `cat` keep a byte-order mark at the start of each part.
                yield from (line.removeprefix("\ufeff") for line in lines)
            except UnicodeError:
                raise NotTextError(f"{name} changes encoding part way; save it as UTF-8") from None


def decode(data: bytes, name: str) -> str:
    """The text of a file's whole content, with its own line ends."""
    return data.decode(_encoding(data, name)).removeprefix("\ufeff")


def list_files(paths: Sequence[StrPath]) -> list[Path]:
    """The given files, and those under the given folders that are not hidden, each once."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path} does not exist")
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if not hidden and not file.is_dir():
                files.setdefault(file.resolve(), file)
    return list(files.values())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: what it held stays until the new content is on disk."""
    target = path.resolve()
    if target.exists() and not target.is_file():  # a device or a pipe cannot be swapped
        with path.open("wb") as stream:
            yield stream
        return
    partial = target.with_name(f".{target.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def _whole_characters(buffer: bytes) -> bytes:
    """A full buffer may end inside a character."""
    ends = range(len(buffer) - 2, 0, -2) if len(buffer) % _PIPE_PAGE == 0 else ()
    return buffer[: next((end for end in ends if buffer[end] & 0xC0 != 0x80), None)]


def _encoding(sample: bytes, name: str) -> str:
    for signature, kind in _BINARY_SIGNATURES.items():
        if sample.startswith(signature):
            raise NotTextError(f"{name} is {kind}, not plain text; export its text first")
    # The noise threshold is off: gap marks and rare scripts look like noise to it.
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=float("inf"))
    valid = {encoding for match in matches for encoding in match.could_be_from_charset}
    best = matches.best()
    if best is None or "\0" in str(best):
        raise NotTextError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
    return "utf_8" if "utf_8" in valid else best.encoding
