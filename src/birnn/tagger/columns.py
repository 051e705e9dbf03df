"""Which column of a file holds a tagger's labels, or may be given them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from birnn.errors import InputError
from birnn.tagger.layout import ANNOTATIONS, CONLLU_NAMES, EMPTY, MISC, Layout
from birnn.tagger.rows import LABEL_HEADINGS, cells
from birnn.tagger.sentences import SentenceFile
from birnn.tagger.spans import OUTSIDE, OUTSIDES, Scheme, parse

LAST = "last"
_NEW_HEADING = "BIRNN:LABEL"  # CoNLL-U Plus wants a prefix
_Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Origin:
    """Where the labels stood in the training file."""

    column: str  # as `Column.name`
    width: int


@dataclass(frozen=True)
class Column:
    index: int  # one past the last for a column that is to be added
    name: str  # its heading, or else LAST or its number from 1
    key: str | None = None  # MISC is a list, in which the label is one item: "KEY=", or bare for ""

    def read(self, rows: _Rows) -> list[str]:
        whole = cells(rows, self.index)
        if self.key is None:
            return whole
        items = (next(filter(self._is_label, cell.split("|")), EMPTY) for cell in whole)
        return [item.removeprefix(self.key) or EMPTY for item in items]

    def filled(self, rows: _Rows, labels: Sequence[str]) -> Sequence[str]:
        """The column's cells, with these labels."""
        if self.key is None:
            return labels
        filled = []
        for cell, label in zip(cells(rows, self.index), labels, strict=True):
            items = [item for item in cell.split("|") if item != EMPTY]
            place = next((n for n, item in enumerate(items) if self._is_label(item)), len(items))
            items[place : place + 1] = [] if label == EMPTY else [self.key + label]
            filled.append("|".join(items) or EMPTY)
        return filled

    def _is_label(self, item: str) -> bool:
        return _key_of(item) == self.key


class Likeness:
    """A running tally of whether cells hold labels of a tagger's kind."""

    def __init__(self, labels: Collection[str], seen: Iterable[str] = ()) -> None:
        self._spans = Scheme.of(labels) is not None
        self._kinds = set(map(self._kind, labels))
        self._neutral = {EMPTY, *(OUTSIDES if self._spans else {OUTSIDE} & set(labels))}
        self.known = 0
        self.foreign: Counter[str] = Counter()
        self.add(seen)

    def add(self, seen: Iterable[str]) -> None:
        for cell, count in Counter(seen).items():
            if cell in self._neutral:
                continue
            if self._kind(cell) in self._kinds:
                self.known += count
            else:
                self.foreign[cell] += count

    @property
    def lead(self) -> int:
        """Negative for a column of another kind, and zero for a blank one."""
        return self.known - self.foreign.total()

    def _kind(self, label: str) -> tuple[bool, str]:
        parts = parse(label) if self._spans else None
        return (True, parts.kind) if parts else (False, label)


def given_column(
    file: SentenceFile, column: str | int, origin: Origin | None = None, *, may_add: bool = False
) -> Column:
    """From a heading, MISC:KEY, a number from 1, or LAST."""
    layout, column = file.layout, str(column)
    name, _, key = column.partition(":")
    if not may_add and not layout.beside_words:
        raise InputError(f"{file.name} has no labels: a row needs a word, a tab and a label")
    if key and name.upper() == MISC and MISC in layout.names:
        return Column(layout.names.index(MISC), f"{MISC}:{key}", f"{key}=")
    indices = layout.beside_words + [layout.width] * (may_add and layout.format != "conllu")
    for index in indices:
        last = LAST.upper() if index == layout.width - 1 else None
        if column.upper() in (str(index + 1), last, *layout.names[index : index + 1]):
            return _column(file, index, origin)
    if column.upper() in CONLLU_NAMES and not layout.names:
        raise InputError(f"{file.name} is not CoNLL-U, so --column takes a number")
    choices = [*(str(index + 1) for index in indices), *_names_beside_words(layout)]
    raise InputError(f"--column must be {' or '.join(choices)} for {file.name}, not {column!r}")


def usual_column(layout: Layout) -> str:
    """The one to learn, unless another is given."""
    names = _names_beside_words(layout)
    if "UPOS" in names and names[-1] in CONLLU_NAMES:
        return "UPOS"
    pairs = zip(layout.beside_words, names, strict=False)
    headed = [index for index, name in pairs if LABEL_HEADINGS.fullmatch(name)]
    return str((headed or layout.beside_words)[-1] + 1) if names else LAST


def column_like(
    file: SentenceFile, origin: Origin, labels: Collection[str], *, may_add: bool = False
) -> Column | None:
    """The column of a tagger's kind, or else a new one. None if there can be neither."""
    layout, former = file.layout, _former(file, origin)
    if former and former.name in ANNOTATIONS:
        return former
    if former:
        likeness = Likeness(labels, former.read(file.sample))
        if likeness.lead > 0 or (likeness.known and not may_add):
            return former
    for index in reversed(layout.beside_words):
        column = _column(file, index, origin)
        is_syntax = column.name in CONLLU_NAMES and column.name not in (*ANNOTATIONS, MISC)
        if not is_syntax and Likeness(labels, column.read(file.sample)).lead > 0:
            return column
    if former and not likeness.foreign:
        return former
    return _column(file, layout.width, origin) if may_add and layout.format != "conllu" else None


def _former(file: SentenceFile, origin: Origin) -> Column | None:
    """The column that has the name, or else the place, of the one that was trained on."""
    layout = file.layout
    if not layout.beside_words:
        return None
    if layout.names:
        name = MISC if origin.column.startswith(f"{MISC}:") else origin.column
        return given_column(file, origin.column) if name in _names_beside_words(layout) else None
    if origin.column.isdecimal() and origin.width == layout.width:
        return given_column(file, origin.column) if int(origin.column) > layout.word + 1 else None
    lacks_it = (origin.column, origin.width) == (LAST, layout.width + 1)
    return None if lacks_it else given_column(file, LAST)


def _column(file: SentenceFile, index: int, origin: Origin | None) -> Column:
    names, width = file.layout.names, file.layout.width
    if index == width:
        is_free = origin and origin.column in ANNOTATIONS and origin.column not in names
        return Column(index, origin.column if origin and is_free else _NEW_HEADING)
    if not names:
        return Column(index, LAST if index == width - 1 else str(index + 1))
    if names[index] != MISC:
        return Column(index, names[index])
    items = (item for cell in cells(file.sample, index) for item in cell.split("|"))
    keys = Counter(
        _key_of(item) for item in items if (parts := parse(item.rpartition("=")[2])) and parts.kind
    )
    if not keys and origin and origin.column.startswith(f"{MISC}:"):
        return given_column(file, origin.column)
    key = keys.most_common(1)[0][0] if keys else ""
    return Column(index, f"{MISC}:{key[:-1]}" if key else MISC, key)


def _names_beside_words(layout: Layout) -> list[str]:
    return [layout.names[index] for index in layout.beside_words] if layout.names else []


def _key_of(item: str) -> str:
    return item[: item.find("=") + 1]
