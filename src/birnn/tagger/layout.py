"""Which format a file is in, and in which columns its words and labels stand."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath

from birnn.errors import InputError
from birnn.tagger import rows
from birnn.tagger.rows import BLANK, DECLARATION, WORD_HEADINGS, as_names, fields_of

FORMATS = ("conllu", "columns", "text")
CONLLU_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ANNOTATIONS, MISC = ("UPOS", "XPOS", "FEATS"), "MISC"
EMPTY = "_"
DOCUMENT_START = "-DOCSTART-"

_COMMENT = re.compile(r"#[\t ]+\S")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")
_SPREADSHEET_ROW = re.compile(r"[^,;]+[,;]\W*[^\W\d]")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    format: str
    width: int  # columns in a row
    word: int  # the column of the words, from 0
    numbered: bool = False  # the first column counts a sentence's words
    names: tuple[str, ...] = ()  # of the columns, in capitals
    header: tuple[str, ...] = ()  # the fields of a first row that holds no word
    notes: tuple[str, ...] = ()  # the comments that open the file, whatever their width

    @classmethod
    def of(
        cls, name: str, head: Sequence[str], format: str | None, labels: Collection[str] | None
    ) -> "Layout":
        """Judge by a file's first lines. It can be plain text only if `labels` are known."""
        if format not in (None, *FORMATS):
            raise InputError(f"--format must be one of {', '.join(FORMATS)}, not {format!r}")
        lines = [line.strip(BLANK) for line in head]
        table = [fields_of(s) for s in lines if s and not s.startswith(("#", DOCUMENT_START))]
        declared = next((as_names(m[1].split()) for m in map(DECLARATION.match, lines) if m), ())
        width = len(declared) or (Counter(map(len, table)).most_common(1)[0][0] if table else 1)
        suffix = PurePath(name).suffix.lower()
        said_to_be_columns = format or declared or suffix.startswith(".conll")
        may_be_text = labels is not None and not said_to_be_columns
        if format == "text" or (may_be_text and not _are_columns(lines, table, width, labels)):
            return cls("text", 1, 0)
        if width == 1 and not format and _most(_SPREADSHEET_ROW.match(f[0]) for f in table):
            raise InputError(f"{name} has commas or semicolons between its columns; use tabs")
        numbered = width > 1 and _count_up([fields[0] for fields in table])
        header = () if declared else _header(table, width, numbered)
        if header:
            _log.info("Passing over the first row of %s, as headings", name)
        names = declared or as_names(header)
        if format is None and declared in ((), CONLLU_NAMES):
            is_shaped_so = numbered and width == len(CONLLU_NAMES)
            format = "conllu" if suffix == ".conllu" or is_shaped_so else None
        if format == "conllu":
            return cls("conllu", len(CONLLU_NAMES), 1, True, CONLLU_NAMES, header)
        word = next((names.index(n) for n in WORD_HEADINGS if n in names), int(numbered))
        numbered = word > 0 and (numbered or declared[:1] == ("ID",))
        return cls("columns", width, word, numbered, names, header, _notes(lines, table))

    @property
    def beside_words(self) -> list[int]:
        """The columns that may hold labels."""
        return [n for n in range(self.numbered, self.width) if n != self.word]

    def is_comment(self, row: str) -> bool:
        """For a line before a sentence's first word, where `#` may be that word."""
        if self.numbered:
            return row.startswith("#")
        return bool(_COMMENT.match(row)) and (
            " = " in row or row in self.notes or len(fields_of(row)) != self.width
        )

    def is_heading(self, row: str) -> bool:
        return bool(DECLARATION.match(row)) or tuple(fields_of(row)) == self.header

    def holds_no_word(self, fields: Sequence[str]) -> bool:
        """A multiword token repeats the words below it, and an empty node stands for none."""
        return self.numbered and bool(_RANGE_OR_EMPTY_NODE.fullmatch(fields[0]))


def _header(table: Sequence[Sequence[str]], width: int, numbered: bool) -> tuple[str, ...]:
    if width == 1 or not table or len(table[0]) != width:
        return ()
    even = [fields for fields in table if len(fields) == width]
    found = rows.has_usual_headings(even[0]) or rows.starts_with_odd_row(even, numbered=numbered)
    return tuple(even[0]) if found else ()


def _notes(lines: Sequence[str], table: Sequence[Sequence[str]]) -> tuple[str, ...]:
    labels = {fields[-1] for fields in table}
    opening = takewhile(lambda line: line.startswith("#"), filter(None, lines))
    return tuple(line for line in opening if "\t" not in line and line.split()[-1] not in labels)


def _most(flags: Iterable[object]) -> bool:
    tally = Counter(map(bool, flags))
    return tally[True] > tally[False]


def _count_up(firsts: Sequence[str]) -> bool:
    """Whether these are word numbers: 1, 2, 3 and so on, starting again in each sentence."""
    numbers = [int(first) for first in firsts if first.isdecimal() and len(first) < 7]
    in_order = sum(now in (1, last + 1) for last, now in zip([0, *numbers], numbers, strict=False))
    return 2 * in_order > sum(not _RANGE_OR_EMPTY_NODE.fullmatch(first) for first in firsts)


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
    if _most(len(fields) > 1 and fields[-1] in known for fields in table):
        return True
    if 2 * sum("\t" in line for line in lines) > len(table):  # or a number, a tab and a sentence
        return not _most(any(" " in field for field in fields) for fields in table)
    in_blocks = "" in lines[1:-1] and lines.count("") < len(table) / 2
    return in_blocks and even >= max(5, 0.9 * len(table))
