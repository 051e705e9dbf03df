"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from birnn.documents import signs
from birnn.documents.document import Part, StreamedDocument
from birnn.documents.escapes import apply_escaped
from birnn.documents.options import Options
from birnn.documents.passage import Change
from birnn.documents.source import Source
from birnn.documents.tables.columns import Columns, no_such_column
from birnn.errors import InputError

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:\s*)?|[{}\[\]]')
_CHARACTER = re.compile(
    r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.DOTALL
)  # a surrogate pair is one


class JsonLines(StreamedDocument):
    def __init__(self, source: Source, options: Options) -> None:
        super().__init__(source, options)
        records = [record for _, _, record in self._records(source.head) if record]
        keys = list(dict.fromkeys(key for record in records for key in record))
        columns = Columns.named(keys, options.column)
        if records and columns is None:
            raise no_such_column(source.name, keys, options.column)
        self._keys, self._columns = keys or ["text"], columns or Columns(0)
        self._key = self._keys[self._columns.text]
        texts = [text for record in records if isinstance(text := record.get(self._key), str)]
        self.notation = signs.notation_of(texts, options, source.name)

    def _parts(self) -> Iterator[Part]:
        for number, line, record in self._records(self._source.lines()):
            text = record.get(self._key)
            if not isinstance(text, str | None):
                raise InputError(f"{self.name}, line {number}: {self._key!r} is not a string")
            cells = ["" if (v := record.get(key)) is None else str(v) for key in self._keys]
            if text and self._columns.are_wanted(cells, self._options):
                id = self._columns.identify(cells, self.name, number)
                yield Part(line, self.notation.read(text, id, number), partial(self._changed, line))
            else:
                yield Part(line)

    def _records(self, lines: Iterable[str]) -> Iterator[tuple[int, str, dict[str, object]]]:
        for number, line in enumerate(lines, 1):
            record = _object(line) if line.strip() else {}
            if record is None:
                raise InputError(
                    f"{self.name}, line {number} is not a JSON object; give JSON Lines,"
                    " with one object on each line"
                )
            yield number, line, record

    def _changed(self, line: str, changes: Sequence[Change]) -> str:
        depth = start = 0
        for token in _TOKEN.finditer(line):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if depth == 1 and token[2] and json.loads(token[1]) == self._key:
                start = token.end()  # of two such keys, the last counts
        value = _TOKEN.match(line, start)
        assert value is not None
        only_ascii = line.isascii() and "\\u" in line
        text = apply_escaped(value[1][1:-1], changes, _CHARACTER, partial(_escape, only_ascii))
        return f'{line[:start]}"{text}"{line[value.end(1) :]}'


def starts_with_object(head: Sequence[str]) -> bool:
    first = next((line.strip() for line in head if line.strip()), "")
    return first.startswith("{") and _object(first) is not None


def _object(line: str) -> dict[str, object] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _escape(only_ascii: bool, text: str) -> str:
    return json.dumps(text, ensure_ascii=only_ascii)[1:-1]
