"""Which format a file is in, and in which columns its words and labels stand."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from birnn.errors import InputError

FORMATS = ("conllu", "columns", "text")
CONLLU_WIDTH = 10
CONLLU_COLUMNS = {"UPOS": 3, "XPOS": 4, "FEATS": 5}
DOCUMENT_START = "-DOCSTART-"
BLANK = " \t\r\n"  # a no-break space is a token like any other

_TABS, _SPACES = re.compile(r"(\t[\t ]*)"), re.compile(r"( +)")
_COMMENT = re.compile(r"#[\t ]+\S")


def split_row(row: str) -> list[str]:
    """Fields at the even places, and between them the separators as they were typed."""
    return (_TABS if "\t" in row else _SPACES).split(row)


def fields_of(row: str) -> list[str]:
    fields = row.split("\t" if "\t" in row else " ")
    if "" in fields or "\t " in row or " \t" in row:  # columns lined up by eye
        return [field.strip(" ") for field in split_row(row)[::2]]
    return fields


@dataclass(frozen=True)
class Layout:
    format: str
    width: int  # columns in a row
    word: int  # the column of the words, from 0

    @classmethod
    def of(
        cls, name: str, head: Sequence[str], format: str | None, labels: Collection[str] | None
    ) -> "Layout":
        """Judge by a file's first lines. It can be plain text only if `labels` are known."""
        if format not in (None, *FORMATS):
            raise InputError(f"--format must be one of {', '.join(FORMATS)}, not {format!r}")
        lines = [line.strip(BLANK) for line in head]
        rows = [line for line in lines if line and not line.startswith(("#", DOCUMENT_START))]
        table = [fields_of(row) for row in rows]
        width = Counter(map(len, table)).most_common(1)[0][0] if table else 1
        numbered = width > 2 and _count_up([fields[0] for fields in table])
        suffix = PurePath(name).suffix.lower()
        if format is None and (suffix == ".conllu" or (numbered and width == CONLLU_WIDTH)):
            format = "conllu"
        if format == "conllu":
            return cls("conllu", CONLLU_WIDTH, 1)
        may_be_text = labels is not None and not (format or suffix.startswith(".conll"))
        if format == "text" or (may_be_text and not _are_columns(lines, table, width, labels)):
            return cls("text", 1, 0)
        return cls("columns", width, int(numbered))

    def is_comment(self, row: str) -> bool:
        """For a line before a sentence's first word, where `#` may be that word."""
        if self.format == "conllu":
            return row.startswith("#")
        return bool(_COMMENT.match(row)) and (" = " in row or len(fields_of(row)) != self.width)

    def index_of(self, column: str, name: str, *, may_add: bool = False) -> int:
        """A column's index, from its CoNLL-U name, its number from 1, or "last"."""
        if column.upper() in CONLLU_COLUMNS:
            if self.format != "conllu":
                raise InputError(f"{name} is not CoNLL-U, so --column takes a number")
            return CONLLU_COLUMNS[column.upper()]
        if self.format == "conllu":
            raise InputError(f"{name} is CoNLL-U; choose --column {', '.join(CONLLU_COLUMNS)}")
        if self.width == 1 and not may_add:
            raise InputError(f"{name} has no labels: a row needs a word, a tab and a label")
        numbers = [str(index + 1) for index in range(self.word + 1, self.width + may_add)]
        if column not in ("last", *numbers):
            raise InputError(f"--column must be {' or '.join(numbers)} for {name}, not {column!r}")
        return self.width - 1 if column == "last" else int(column) - 1


def _count_up(firsts: Sequence[str]) -> bool:
    """Whether these are word numbers: 1, 2, 3 and so on, starting again in each sentence."""
    numbers = [int(first) for first in firsts if first.isdecimal() and len(first) < 7]
    in_order = sum(now in (1, last + 1) for last, now in zip([0, *numbers], numbers, strict=False))
    return 2 * in_order > len(firsts)


def _are_columns(
    lines: Sequence[str], table: Sequence[Sequence[str]], width: int, labels: Collection[str] | None
) -> bool:
    """Columns apart by spaces look much like sentences, but are even, or end in labels."""
    if any(line.startswith(DOCUMENT_START) for line in lines):
        return True
    even = sum(len(fields) == width for fields in table)
    if width == 1 and even == len(table):
        return len(table) > 1
    known = {label for label in labels or () if any(map(str.isalpha, label))}
    labelled = sum(len(fields) > 1 and fields[-1] in known for fields in table)
    tabbed = sum("\t" in line for line in lines)
    in_blocks = "" in lines[1:-1] and lines.count("") < len(table) / 2
    return 2 * max(labelled, tabbed) > len(table) or (
        in_blocks and even >= max(5, 0.9 * len(table))
    )
