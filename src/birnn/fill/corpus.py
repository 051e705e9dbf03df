"""A corpus as symbols in memory, at two bytes a character, with its held-out part."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from birnn.errors import InputError
from birnn.fill.held_out import hold_out
from birnn.text import Notation, read_lines
from birnn.text.alphabet import MAX_SYMBOLS, RESERVED, UNKNOWN, Alphabet, code_points
from birnn.text.encodings import NotTextError
from birnn.text.folding import LINE_END, LOST
from birnn.text.notation import split_texts

MAX_BYTES = 1_500_000_000
MIN_CHARACTERS = 20
_BLOCK = 1 << 22
_SYMBOL = np.uint16


@dataclass(frozen=True)
class Corpus:
    """Lines between boundary symbols. An unknown symbol stands wherever text is missing."""

    alphabet: Alphabet
    frequencies: np.ndarray  # of each symbol
    training: np.ndarray
    held_out: np.ndarray
    held_out_is_own: bool  # it was cut out of the corpus, so the finished counts may have it

    def fingerprint(self) -> str:
        digest = hashlib.sha256(code_points(self.alphabet.symbols).data)
        for part in (self.training, self.held_out):
            digest.update(part.data)
        return digest.hexdigest()


@dataclass(frozen=True)
class CorpusReader:
    notation: Notation
    paragraphs: bool
    report: Callable[[str], None]

    def read(self, files: Sequence[Path], named: Sequence[Path], dev: Sequence[Path]) -> Corpus:
        """Files that are not text are skipped, unless they are among those `named` by the user."""
        if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
            raise InputError(
                f"the corpus has {size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9} GB"
            )
        alphabet, frequencies, text = _encode(self._blocks(files, named))
        if (known := int(frequencies[len(RESERVED) :].sum())) < MIN_CHARACTERS:
            found = f"only {known} characters" if known else "no text"
            raise InputError(f"{', '.join(map(str, named))}: the corpus holds {found}")
        if not dev:
            training, held_out = hold_out(text)
            return Corpus(alphabet, frequencies, training, held_out, held_out is not training)
        blocks = self._blocks(dev, dev)
        held_out = np.concatenate(
            [alphabet.ids(alphabet.nearest(b)).astype(_SYMBOL) for b in blocks]
        )
        if np.sum(held_out > UNKNOWN) < max(MIN_CHARACTERS, len(held_out) / 4):
            raise InputError(f"{dev[0]} holds too little text in the corpus's alphabet")
        return Corpus(alphabet, frequencies, text, held_out, held_out_is_own=False)

    def _blocks(self, files: Sequence[Path], named: Sequence[Path]) -> Iterator[str]:
        block, size = [LINE_END], 0
        for file in files:
            characters = 0
            try:
                for line in self._lines(file):
                    block += (line, LINE_END)
                    characters += len(line)
                    size += len(line)
                    if size > _BLOCK:
                        whole = "".join(block)
                        yield from (whole[i : i + _BLOCK] for i in range(0, len(whole), _BLOCK))
                        block, size = [], 0
            except NotTextError as error:
                if characters or file in named:
                    raise
                self.report(f"Skipped: {error}")
            else:
                self.report(f"Read {file}: {characters:,} characters")
        yield "".join(block)

    def _lines(self, file: Path) -> Iterator[str]:
        for text, _ in split_texts(read_lines(file), paragraphs=self.paragraphs):
            if line := LOST.join(self.notation.read(text).known):
                yield line


def looks_wrapped(sample: str) -> bool:
    """Whether lines end at a margin and the next goes on in mid-sentence, as in printed prose."""
    lines = sample.split(LINE_END)
    margin = np.percentile([len(line) for line in lines], 90)
    broken = sum(len(a) > 0.8 * margin and b[:1].islower() for a, b in pairwise(lines))
    return 40 <= margin <= 120 and broken > len(lines) / 2 and any(map(str.isupper, set(sample)))


def _encode(blocks: Iterable[str]) -> tuple[Alphabet, np.ndarray, np.ndarray]:
    """Number characters as they come, then renumber them by frequency, a block at a time."""
    arrivals = list(RESERVED)
    numbers = np.full(sys.maxunicode + 1, -1, np.int32)
    numbers[code_points(RESERVED)] = range(len(RESERVED))
    frequencies = np.zeros(MAX_SYMBOLS, np.int64)
    encoded = bytearray()  # it grows in place, where joining blocks would need twice the memory
    for block in blocks:
        points = code_points(block)
        new = np.unique(points[numbers[points] < 0])
        numbers[new] = len(arrivals) + np.arange(len(new))
        arrivals += map(chr, new)
        if len(arrivals) > MAX_SYMBOLS:
            raise InputError(f"the corpus has more than {MAX_SYMBOLS:,} distinct characters")
        symbols = numbers[points].astype(_SYMBOL)
        encoded += symbols.tobytes()
        frequencies += np.bincount(symbols, minlength=MAX_SYMBOLS)
    order = sorted(
        range(len(RESERVED), len(arrivals)), key=lambda n: (-frequencies[n], arrivals[n])
    )
    alphabet = Alphabet("".join(arrivals[number] for number in order))
    renumbered, text = alphabet.ids("".join(arrivals)), np.frombuffer(encoded, _SYMBOL)
    for start in range(0, len(text), _BLOCK):
        text[start : start + _BLOCK] = renumbered[text[start : start + _BLOCK]]
    return alphabet, frequencies[[*range(len(RESERVED)), *order]], text
