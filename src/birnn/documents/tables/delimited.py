"""CSV and TSV."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from birnn.documents import signs
from birnn.documents.document import Part, StreamedDocument
from birnn.documents.options import Options
from birnn.documents.passage import Change, apply
from birnn.documents.source import Source
from birnn.documents.tables.columns import Columns, is_header, no_such_column, number_of
from birnn.documents.tables.rows import Row, is_quoted, read_rows
from birnn.errors import InputError

_DELIMITERS = "\t,;|"
_ROWS_SEEN = 30
_TITLE_ROWS = 5
_FORMULA = re.compile(r"\s*[-=+@]")


class Layout(NamedTuple):
    delimiter: str
    columns: Columns
    header: int  # its line, or 0 if there is none
    width: int


class Delimited(StreamedDocument):
    def __init__(self, source: Source, options: Options, delimiter: str) -> None:
        """`delimiter` is the one that the file's name suggests."""
        super().__init__(source, options)
        self._layout = _find_layout(source, options.column, delimiter)
        rows = read_rows(source.head, self._layout.delimiter)
        sample = [row.cells[self._layout.columns.text] for row in rows if self._has_text(row)]
        self.notation = signs.notation_of(sample, options, source.name)

    def _parts(self) -> Iterator[Part]:
        delimiter, columns, _, width = self._layout
        for row in read_rows(self._source.lines(), delimiter):
            text = delimiter.join(row.written) + row.end
            cells = row.cells if '"' in text else row.written
            if row.unclosed or len(cells) > width:
                self._check(row)
            if not (self._has_text(row) and columns.are_wanted(cells, self._options)):
                yield Part(text)
                continue
            id = columns.identify(cells, self.name, row.line)
            passage = self.notation.read(cells[columns.text], id, row.line)
            yield Part(text, passage, partial(self._changed, row))

    def _has_text(self, row: Row) -> bool:
        _, columns, header, _ = self._layout
        return row.line > header and any(row.written[columns.text : columns.text + 1])

    def _check(self, row: Row) -> None:
        place = f"{self.name}, line {row.line}"
        if row.unclosed and self._layout.delimiter != "\t":  # many TSV files quote nothing
            raise InputError(f"{place}: a cell's opening quote is never closed")
        width = self._layout.width
        if self._has_text(row) and any(map(str.strip, row.written[width:])):
            raise InputError(
                f"{place} has {len(row.written)} cells, where the table has {width};"
                f" put quotes around a cell that holds {self._layout.delimiter!r}"
            )

    def _changed(self, row: Row, changes: Sequence[Change]) -> str:
        delimiter, column = self._layout.delimiter, self._layout.columns.text
        old = row.cells[column]
        new = apply(old, changes)
        if _FORMULA.match(new) and new.lstrip()[0] != old.lstrip()[:1]:
            new = "'" + new  # as a spreadsheet itself marks text
        is_ambiguous = delimiter in new or (new[:1] == '"' and old[:1] != '"')
        if is_quoted(row.written[column]) or is_ambiguous or is_quoted(new):
            new = '"' + new.replace('"', '""') + '"'
        return delimiter.join([*row.written[:column], new, *row.written[column + 1 :]]) + row.end

    def _needs_byte_order_mark(self) -> bool:
        # Excel takes a file without one to be in its own code page.
        return self._source.encoding != "utf-8"


def has_header(head: Sequence[str], column: str | None) -> bool:
    """Whether text with no name to tell by starts as a table does."""
    return any(
        len(header.written) == len(first.written) > 1
        and Columns.named(header.cells, column) is not None
        and (column is not None or not any(" " in cell.strip() for cell in header.cells))
        for delimiter in _DELIMITERS
        for header, first in pairwise(islice(_filled(read_rows(head, delimiter)), _TITLE_ROWS))
    )


def _find_layout(source: Source, column: str | None, suggested: str) -> Layout:
    tables = {
        delimiter: list(islice(_filled(read_rows(source.head, delimiter)), _ROWS_SEEN))
        for delimiter in dict.fromkeys(suggested + _DELIMITERS)
    }
    if not tables[suggested]:
        return Layout(suggested, Columns(0), 0, 1)
    # A header that a delimiter parts is better evidence than a title that it does not.
    for narrowest in (2, 1):
        for delimiter, rows in tables.items():
            for row in _possible_headers(rows):
                is_named = not number_of(column) or is_header(row.cells)
                columns = Columns.named(row.cells, column) if is_named else None
                if columns and len(row.written) >= narrowest:
                    return Layout(delimiter, columns, row.line, len(row.written))
    delimiter = max(tables, key=lambda delimiter: _regularity(tables[delimiter]))
    if not _regularity(tables[delimiter]):
        delimiter = suggested
    width = _usual_width(tables[delimiter])
    first = next(row for row in tables[delimiter] if len(row.written) == width)
    if not 0 < (number := number_of(column) or int(width == 1 and column is None)) <= width:
        raise no_such_column(source.name, first.cells, column)
    return Layout(delimiter, Columns(number - 1), 0, width)


def _possible_headers(rows: list[Row]) -> Iterator[Row]:
    """Rows that go on from a full one of their width are data, even if a cell says `text`."""
    yield from rows[:1]
    is_data = False
    for above, row in pairwise(rows):
        goes_on = len(above.written) == len(row.written) and above.line + 1 == row.line
        is_data = goes_on and (is_data or all(map(str.strip, above.cells)))
        if not is_data:
            yield row


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row.cells).strip())


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(row.written) for row in rows).most_common(1)[0][0] if rows else 1


def _regularity(rows: list[Row]) -> int:
    width = _usual_width(rows)
    return sum(len(row.written) == width > 1 for row in rows)
