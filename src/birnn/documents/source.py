"""Where a document's characters come from: a file, a pipe, or memory."""

import io
import os
import sys
from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from birnn.errors import InputError
from birnn.text.encodings import encoding_of
from birnn.text.files import StrPath, decode, open_text
from birnn.text.streams import in_parts

_HEAD_CHARACTERS = 1 << 16


class Source:
    """A file, which can be read again and again. Lines keep their own line ends."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self.name = name
        self.encoding = encoding  # as stated, and once it is read, as found

    @cached_property
    def head(self) -> list[str]:
        """The first lines, which show what kind of text it is."""
        lines = self.lines()
        head = next(in_parts(lines, len, _HEAD_CHARACTERS), [])
        lines.close()
        return head

    def lines(self) -> Generator[str, None, None]:
        yield from self._read(self.name)

    def data(self) -> bytes:
        """All of it, for a format that names its own encoding."""
        return Path(self.name).read_bytes()

    def _read(self, path: str | None) -> Iterator[str]:
        with open_text(path, encoding=self.encoding, keep_line_ends=True) as file:
            self.encoding = file.encoding
            yield from file.lines


class Memory(Source):
    def __init__(self, name: str, encoding: str | None, content: bytes | str) -> None:
        is_text = isinstance(content, str)
        super().__init__(name, "utf-8" if is_text else encoding)
        self._data = content.encode("utf-8", "replace") if isinstance(content, str) else content

    def lines(self) -> Generator[str, None, None]:
        yield from io.StringIO(self._text, newline="")

    def data(self) -> bytes:
        return self._data

    @cached_property
    def _text(self) -> str:
        text = decode(self._data, self.name, encoding=self.encoding)
        self.encoding = encoding_of(self._data, self.name, self.encoding)
        return text


class Pipe(Source):
    """Standard input or a named pipe, which can be read once."""

    def __init__(self, path: str | None, encoding: str | None) -> None:
        super().__init__(path or "standard input", encoding)
        self._rest = self._read(path)
        self._typed = path is None and sys.stdin.isatty()
        self._spent = False

    @cached_property
    def head(self) -> list[str]:
        # Someone who types wants each answer before they type on.
        return [] if self._typed else next(in_parts(self._rest, len, _HEAD_CHARACTERS), [])

    def lines(self) -> Generator[str, None, None]:
        if self._spent:
            raise InputError(f"{self.name} can be read only once; give a file")
        self._spent = True
        yield from chain(self.head, self._rest)

    def data(self) -> bytes:
        return "".join(self.lines()).encode(self.encoding or "utf-8")


def open_source(path: StrPath | None, encoding: str | None) -> Source:
    if path is None:
        return Pipe(None, encoding)
    name = os.fspath(path)
    is_pipe = Path(name).exists() and not (Path(name).is_file() or Path(name).is_dir())
    return Pipe(name, encoding) if is_pipe else Source(name, encoding)
