"""Which of a table's columns hold the text, its id and its language."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from birnn.documents.options import Options
from birnn.errors import InputError

_TEXT_NAMES = ("text", "transcription", "edition", "inscription")
_LANGUAGE_NAMES = ("language", "lang")
_NAMES_LISTED = 12


class Columns(NamedTuple):
    text: int
    id: int | None = None
    language: int | None = None

    @classmethod
    def named(cls, header: Sequence[str], column: str | None) -> "Columns | None":
        """None if the header lacks the text's column."""
        names = [_plain(name) for name in header]
        text = _find(names, _TEXT_NAMES if column is None else [_plain(column)])
        if column is not None and column in header:
            text = header.index(column)
        elif text is None and (number := number_of(column)) and number <= len(names):
            text = number - 1
        if text is None:
            return None
        return cls(text, _find(names, ["id"]), _find(names, _LANGUAGE_NAMES))

    def identify(self, cells: Sequence[str], file: str, line: int) -> str:
        return _cell(cells, self.id) or f"{PurePath(file).name}:{line}"

    def language_of(self, cells: Sequence[str]) -> str:
        return _cell(cells, self.language)

    def are_wanted(self, cells: Sequence[str], options: Options) -> bool:
        return self.language is None or options.accepts(self.language_of(cells))


def number_of(column: str | None) -> int:
    return int(column) if column and column.isdecimal() and len(column) < 9 else 0


def is_header(cells: Sequence[str]) -> bool:
    return any(_plain(cell) in ("id", *_TEXT_NAMES, *_LANGUAGE_NAMES) for cell in cells)


def no_such_column(name: str, header: Sequence[str], column: str | None) -> InputError:
    listed = ", ".join(repr(cell[:30]) for cell in header[:_NAMES_LISTED])
    problem = "has no column named text" if column is None else f"has no column {column!r}"
    return InputError(
        f"{name} {problem}; give --column with a name or number among {listed},"
        " or --input-format text if it is no table"
    )


def _plain(name: str) -> str:
    return name.strip().casefold()


def _find(names: list[str], wanted: Sequence[str]) -> int | None:
    return next((names.index(name) for name in wanted if name in names), None)


def _cell(cells: Sequence[str], index: int | None) -> str:
    return cells[index].strip() if index is not None and index < len(cells) else ""
