"""Text out of files and pipes, in the encodings that people save."""

import codecs
import glob
import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from birnn.errors import InputError
from birnn.text.encodings import NotTextError, encoding_of

StrPath = str | os.PathLike[str]

_SAMPLE_BYTES = 1 << 23
# A decoder fails on a whole block. Marking the bad bytes instead lets their line be named.
_MARKING, _UNDECODED = "birnn.mark", "\udfff"
codecs.register_error(_MARKING, lambda error: (_UNDECODED, error.end))

_log = logging.getLogger(__name__)


class TextFile(NamedTuple):
    name: str
    encoding: str  # Python's name: encoding the lines with it restores a byte-order mark too
    lines: Iterator[str]


@contextmanager
def open_text(
    path: StrPath | None, *, encoding: str | None = None, keep_line_ends: bool = False
) -> Iterator[TextFile]:
    r"""A file, or standard input for None, in `encoding` or else the one that it seems to have.

    Lines end in "\n", or as they do in the file with `keep_line_ends`.
    """
    name = "standard input" if path is None else os.fspath(path)
    source = sys.stdin.fileno() if path is None else path
    # Unlike FileIO, `open` reads a Windows console as Unicode.
    with open(source, "rb", _SAMPLE_BYTES, closefd=path is not None) as binary:
        assert isinstance(binary, io.BufferedReader)
        if path is None and binary.isatty():
            encoding = encoding_of(b"", name, sys.stdin.encoding)
        else:
            encoding = _announced(binary.peek(), name, encoding)
        with io.TextIOWrapper(binary, encoding, _MARKING, "" if keep_line_ends else None) as lines:
            yield TextFile(name, encoding, _checked(lines, name, encoding))


def read_lines(
    path: StrPath | None, *, encoding: str | None = None, keep_line_ends: bool = False
) -> Iterator[str]:
    """Stream the lines that `open_text` gives."""
    with open_text(path, encoding=encoding, keep_line_ends=keep_line_ends) as file:
        yield from file.lines


def read_text(path: StrPath, *, encoding: str | None = None) -> str:
    r"""The whole file, with every line end as "\n"."""
    return "".join(read_lines(path, encoding=encoding))


def decode(data: bytes, name: str, *, encoding: str | None = None) -> str:
    """The text of a file's whole content, with its own line ends."""
    encoding = _announced(data[:_SAMPLE_BYTES], name, encoding)
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, _MARKING, newline="")
    return "".join(_checked(lines, name, encoding))


def list_files(paths: Sequence[StrPath]) -> list[Path]:
    """The given files, and those under the given folders that are not hidden, each once."""
    files: dict[Path, Path] = {}
    for path in chain.from_iterable(map(_matches, paths)):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if not hidden and not file.is_dir():
                files.setdefault(file.resolve(), file)
    return list(files.values())


def _matches(path: StrPath) -> list[Path]:
    """Shells on Windows leave `*.txt` to the program."""
    if Path(path).exists():
        return [Path(path)]
    if matches := sorted(glob.glob(os.fspath(path))):  # noqa: PTH207, as it may be absolute
        return [*map(Path, matches)]
    raise InputError(f"{path} does not exist")


def _announced(sample: bytes, name: str, stated: str | None) -> str:
    """A guess can be wrong, so it is logged. The command line shows the log."""
    encoding = encoding_of(sample, name, stated)
    if stated is None and not encoding.startswith("utf-8"):
        _log.info("Reading %s as %s; if that is wrong, give --encoding", name, encoding)
    return encoding


def _checked(lines: Iterable[str], name: str, encoding: str) -> Iterator[str]:
    number = 1
    try:
        for line in lines:
            if _UNDECODED in line:
                raise UnicodeError
            # Files joined with `cat` keep a byte-order mark at the start of each part.
            yield line.removeprefix("\ufeff")
            number += 1
    except UnicodeError:  # UTF-16 raises it too, for want of a byte-order mark
        raise NotTextError(
            f"{name}, line {number}: a byte is not {encoding.removesuffix('-sig').upper()}; "
            "mend that line, or give the file's --encoding"
        ) from None
