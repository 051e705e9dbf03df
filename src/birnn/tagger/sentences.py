"""Stream a file's sentences, and write them back with new labels."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NoReturn

from birnn.errors import InputError
from birnn.tagger.layout import DOCUMENT_START, EMPTY, Layout
from birnn.tagger.limits import LONGEST_SENTENCE, LONGEST_WORD, TOO_MANY_LETTERS, TOO_MANY_WORDS
from birnn.tagger.rows import BLANK, cells, fields_of, is_all_quoted, split_row
from birnn.text.files import StrPath, read_lines

_HEAD_LINES = 2000
_MOST_COMMENTS_HELD = 100


@dataclass
class Sentence:
    """A stretch of a file as it was typed. One that holds no words is only passed on."""

    first_line: int
    lines: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # each word's index in `lines`
    # Each word's fields. Lists would keep the garbage collector busy for a fifth of the time.
    rows: list[tuple[str, ...]] = field(default_factory=list)
    wordless: list[int] = field(default_factory=list)  # the places of headings and other such rows

    def column(self, index: int) -> list[str]:
        return cells(self.rows, index)


class SentenceFile:
    """A file, or standard input for None, to be read once."""

    def __init__(
        self,
        path: StrPath | None,
        format: str | None = None,
        labels: Collection[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self.name = "standard input" if path is None else os.fspath(path)
        self._source = read_lines(path, encoding=encoding, keep_line_ends=True)
        self._head = list(islice(self._source, _HEAD_LINES))
        self.layout = Layout.of(self.name, self._head, format, labels)

    @cached_property
    def sample(self) -> list[tuple[str, ...]]:
        """The first words' rows."""
        return [row for part in self._tabular(enumerate(self._head, 1)) for row in part.rows]

    def __iter__(self) -> Iterator[Sentence]:
        lines = enumerate(chain(self._head, self._source), 1)
        return self._plain(lines) if self.layout.format == "text" else self._tabular(lines)

    def relabelled(
        self, sentence: Sentence, column: int, labels: Sequence[str], heading: str = EMPTY
    ) -> str:
        """The sentence's text with `labels` in a column, or in a new one under `heading`."""
        if self.layout.format == "text":
            pairs = zip(sentence.rows, labels, strict=True)
            return "".join(f"{row[0]}\t{label}\n" for row, label in pairs) + "\n" * bool(labels)
        lines = sentence.lines.copy()
        if column == self.layout.width:
            for place in sentence.wordless:
                is_heading = self.layout.is_heading(lines[place].strip(BLANK))
                lines[place] = _written(lines[place], (), column, heading if is_heading else EMPTY)
        for place, fields, label in zip(sentence.places, sentence.rows, labels, strict=True):
            lines[place] = _written(lines[place], fields, column, label)
        return "".join(lines)

    def refuse(self, line: int, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {line}: {cause}")

    def _plain(self, lines: Iterator[tuple[int, str]]) -> Iterator[Sentence]:
        for number, line in lines:
            words = line.split(maxsplit=LONGEST_SENTENCE)
            if len(words) > LONGEST_SENTENCE:
                self.refuse(number, TOO_MANY_WORDS)
            if max(map(len, words), default=0) > LONGEST_WORD:
                self.refuse(number, TOO_MANY_LETTERS)
            yield Sentence(number, [line], [0] * len(words), [(word,) for word in words])

    def _tabular(self, lines: Iterator[tuple[int, str]]) -> Iterator[Sentence]:
        sentence = Sentence(1)
        for number, line in lines:
            row = line.strip(BLANK)
            ends = not row or row.startswith(DOCUMENT_START)
            if not ends and not sentence.rows and self.layout.is_heading(row):
                sentence.wordless.append(len(sentence.lines))
            elif not ends and (sentence.rows or not self.layout.is_comment(row)):
                self._add_row(sentence, number, row)
            sentence.lines.append(line)
            if ends or (not sentence.rows and len(sentence.lines) == _MOST_COMMENTS_HELD):
                yield sentence
                sentence = Sentence(number + 1)
        yield sentence

    def _add_row(self, sentence: Sentence, number: int, row: str) -> None:
        layout, fields = self.layout, fields_of(row)
        if len(fields) != layout.width:
            self.refuse(number, f"expected {layout.width} columns, found {len(fields)}: {row[:60]}")
        if not fields[0].isdecimal() and layout.holds_no_word(fields):
            sentence.wordless.append(len(sentence.lines))
            return
        if layout.format == "conllu" and fields[0] != (expected := str(len(sentence.rows) + 1)):
            self.refuse(number, f"expected the ID {expected}, found {fields[0][:20]}")
        if len(sentence.rows) == LONGEST_SENTENCE:
            self.refuse(number, TOO_MANY_WORDS)
        if len(fields[layout.word]) > LONGEST_WORD:
            self.refuse(number, TOO_MANY_LETTERS)
        sentence.places.append(len(sentence.lines))
        sentence.rows.append(tuple(fields))


def _written(line: str, fields: Sequence[str], column: int, cell: str) -> str:
    """The line with one field replaced, or added past `fields`, and its spacing as it was."""
    row = line.strip(BLANK)
    before, _, after = line.partition(row)
    if row[0] == '"' and is_all_quoted(fields):
        cell = '"' + cell.replace('"', '""') + '"'
    if column >= len(fields):
        separator = "\t" if "\t" in row or column == 1 else " "
        row, after = row + separator + cell, after.lstrip(" \t")
    elif row == "\t".join(fields):
        row = "\t".join([*fields[:column], cell, *fields[column + 1 :]])
    else:
        pieces = split_row(row)
        pieces[2 * column] = cell
        row = "".join(pieces)
    return before + row + after
