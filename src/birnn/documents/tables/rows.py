"""The rows of a CSV or TSV file, with each cell as it is written. The csv module hides that."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

QUOTED = r'"(?:[^"]++|"")*+"'
_LINES_OF_A_ROW = 10_000


class Row(NamedTuple):
    line: int
    written: list[str]  # its cells, with any quotes around them
    end: str
    unclosed: bool = False  # a cell opens a quote that nothing closes

    @property
    def cells(self) -> list[str]:
        return [c[1:-1].replace('""', '"') if is_quoted(c) else c for c in self.written]


def is_quoted(cell: str) -> bool:
    return cell[:1] == '"' and re.fullmatch(QUOTED, cell) is not None


def read_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    mark = re.escape(delimiter)
    cell = rf"{QUOTED}(?={mark}|\Z)|[^{mark}]*+"
    cells = re.compile(rf"{mark}({cell})")
    opening = rf'(?:(?>{cell}){mark})*?"(?:[^"]++|"")*+\Z'
    opens, carries_on = re.compile(opening), re.compile(rf'(?:[^"]++|"")*+(?:\Z|"(?={mark}|\Z))')
    numbered = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()

    def take() -> tuple[int, str] | None:
        return again.popleft() if again else next(numbered, None)

    while first := take():
        held, last = [first], first[1].rstrip("\r\n")
        is_open = '"' in last and opens.match(last) is not None
        while is_open and len(held) < _LINES_OF_A_ROW and (more := take()):
            held.append(more)
            last = more[1].rstrip("\r\n")
            if not carries_on.match(last):
                break
            is_open = opens.match('"' + last) is not None
        if is_open:
            again.extendleft(reversed(held[1:]))
        text = first[1] if is_open else "".join(line for _, line in held)
        body = text.rstrip("\r\n")
        written = cells.findall(delimiter + body) if '"' in body else body.split(delimiter)
        yield Row(first[0], written, text[len(body) :], is_open)
