"""A row's fields, and the line that may name them."""

import re
from collections.abc import Sequence

from birnn.tagger.spans import is_span_label

BLANK = " \t\r\n"  # a no-break space is a token like any other
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)", re.IGNORECASE)  # of CoNLL-U Plus
WORD_HEADINGS = ("FORM", "WORD", "WORDS", "TOKEN", "TOKENS", "TEXT")
LABEL_HEADINGS = re.compile(r"NER?|ENTITY|(.*[ _-])?(TAG|LABEL)S?")
_OTHER_HEADINGS = re.compile(f"ID|LEMMA|[UX]?POS|{LABEL_HEADINGS.pattern}")
_FEWEST_TO_COMPARE = 20
_TRAITS_OF_LABELS = (
    is_span_label,
    str.isascii,
    lambda label: label == label.upper(),
    lambda label: not any(map(str.isdigit, label)),
)

_TABS, _SPACES = re.compile(r"(\t[\t ]*)"), re.compile(r"( +)")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def split_row(row: str) -> list[str]:
    """Fields at the even places, and between them the separators as they were typed."""
    return (_TABS if "\t" in row else _SPACES).split(row)


def fields_of(row: str) -> list[str]:
    fields = row.split("\t" if "\t" in row else " ")
    if "" in fields or "\t " in row or " \t" in row:  # columns lined up by eye
        return [field.strip(" ") for field in split_row(row)[::2]]
    return fields


def cells(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    return [_unquoted(row, index) if row[index][0] == '"' else row[index] for row in rows]


def is_all_quoted(row: Sequence[str]) -> bool:
    return len(row) > 1 and all(map(_QUOTED.fullmatch, row))


def as_names(fields: Sequence[str]) -> tuple[str, ...]:
    return tuple(field.strip('"').upper() for field in fields)


def has_usual_headings(fields: Sequence[str]) -> bool:
    names = as_names(fields)
    return any(map(WORD_HEADINGS.__contains__, names)) and any(
        map(_OTHER_HEADINGS.fullmatch, names)
    )


def starts_with_odd_row(table: Sequence[Sequence[str]], *, numbered: bool) -> bool:
    """Headings in any language: no number above numbers, or a word above labels unlike it."""
    if numbered:
        return not any(map(str.isdecimal, table[0][0]))
    first, *labels = cells(table, -1)
    if len(labels) < _FEWEST_TO_COMPARE or is_span_label(first) or not any(map(str.isalnum, first)):
        return False
    return any(all(map(trait, labels)) and not trait(first) for trait in _TRAITS_OF_LABELS)


def _unquoted(row: Sequence[str], index: int) -> str:
    """A spreadsheet quotes every field, or those that hold a quote or a comma."""
    match = _QUOTED.fullmatch(row[index])
    if match and (is_all_quoted(row) or '"' in match[1] or "," in match[1]):
        return match[1].replace('""', '"')
    return row[index]
