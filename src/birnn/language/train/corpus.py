"""A corpus as symbols in memory, at two bytes a character, with its held-out part."""

import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from birnn.documents import Document, Passage, Unit
from birnn.errors import InputError
from birnn.language.script import Script
from birnn.language.sources.windows import spread_sample
from birnn.language.spelling import Spelling
from birnn.language.train.habits import Habits
from birnn.language.train.held_out import hold_out
from birnn.text.alphabet import MAX_SYMBOLS, RESERVED, UNKNOWN, Alphabet, code_points
from birnn.text.folding import LINE_END, LOST
from birnn.text.streams import in_parts

MIN_CHARACTERS = 20
SAMPLE = 8_000_000  # characters from which the script's habits and words are learned
_BLOCK = 1 << 22
_SYMBOL = np.uint16
_FILES_NAMED = 10
_ONE_LANGUAGE = 0.95  # of the texts
_RESTORED_KEPT = 100_000


@dataclass(frozen=True)
class Corpus:
    """Lines between boundary symbols. An unknown symbol stands wherever text is missing."""

    script: Script
    frequencies: np.ndarray  # of each symbol
    training: np.ndarray
    held_out: np.ndarray
    held_out_is_own: bool  # it was cut out of the corpus, so the finished counts may have it
    restored: list[Passage]  # those of the held-out passages in which an editor restored text
    unit: Unit  # of its gaps

    def fingerprint(self) -> str:
        digest = hashlib.sha256(code_points(self.script.alphabet.symbols).data)
        for part in (self.training, self.held_out):
            digest.update(part.data)
        return digest.hexdigest()


def read_corpus(
    documents: Iterable[Document],
    dev: Iterable[Document] | None,
    earlier: Script | None,
    report: Callable[[str], None],
) -> Corpus:
    """With an `earlier` script, the corpus's own goes on from that one."""
    lines = _Lines(documents, report)
    blocks = in_parts(lines, len, _BLOCK)
    first = next(blocks, [])
    abbreviated = bool(earlier and earlier.abbreviated)
    habits = Habits.of(first, is_edition=lines.is_edition, abbreviated=abbreviated)
    texts = _texts(chain([first], blocks), habits.bare)
    alphabet, frequencies, text = _encode(texts, earlier.characters if earlier else "")
    if (known := int(frequencies[len(RESERVED) :].sum())) < MIN_CHARACTERS:
        raise InputError(f"the corpus holds {f'only {known} characters' if known else 'no text'}")
    script = replace(
        Script.of(alphabet, alphabet.text(spread_sample(text, SAMPLE))),
        abbreviated=habits.abbreviated,
        bare_greek=True,
        spelling=habits.spelling(first),
    )
    script = _continued(script, earlier) if earlier else script
    unit = Unit.LETTERS if habits.is_edition else Unit.CHARACTERS
    if dev is None:
        training, held_out = hold_out(text)
        held = set(alphabet.text(held_out).split(LINE_END))
        restored = [p for p in lines.restored if script.adapt(LOST.join(p.known)) in held]
        is_own = held_out is not training
        return Corpus(script, frequencies, training, held_out, is_own, restored, unit)
    lines = _Lines(dev, report)
    texts = _texts(in_parts(lines, len, _BLOCK), script.adapt)
    held_out = np.concatenate([alphabet.ids(block).astype(_SYMBOL) for block in texts])
    if np.sum(held_out > UNKNOWN) < max(MIN_CHARACTERS, len(held_out) / 4):
        raise InputError("--dev holds too little text in the corpus's alphabet")
    return Corpus(script, frequencies, text, held_out, False, lines.restored, unit)


class _Lines:
    """The known text of documents, and what else was seen in them so far."""

    def __init__(self, documents: Iterable[Document], report: Callable[[str], None]) -> None:
        self.documents, self.report = documents, report
        self.restored: list[Passage] = []
        self.is_edition = False

    def __iter__(self) -> Iterator[str]:
        files = named = total = unread = 0
        languages: Counter[str] = Counter()
        for document in self.documents:
            files, characters = files + 1, 0
            self.is_edition |= document.notation.is_edition
            for passage in document.passages():
                if passage.restorations and len(self.restored) < _RESTORED_KEPT:
                    self.restored.append(passage)
                for message in passage.unread:
                    if (unread := unread + 1) <= _FILES_NAMED:
                        self.report(f"{document.name}, line {passage.line}: {message}")
                if line := LOST.join(passage.known):
                    characters += len(line)
                    languages[passage.language] += 1
                    yield line
            total += characters
            if characters and (named := named + 1) <= _FILES_NAMED:
                self.report(f"Read {document.name}: {characters:,} characters")
        if files > min(named, _FILES_NAMED):
            self.report(f"Read {files:,} files in all: {total:,} characters")
        del languages[""]
        if max(languages.values(), default=0) < _ONE_LANGUAGE * languages.total():
            shares = ", ".join(f"{name} {n:,}" for name, n in languages.most_common(5))
            self.report(f"The texts are in several languages ({shares}); --language chooses one")
        if unread:
            self.report(f"{unread:,} marks were not understood, and none of them is learned")


def _texts(blocks: Iterable[list[str]], read: Callable[[str], str]) -> Iterator[str]:
    yield LINE_END
    for block in blocks:
        whole = read(LINE_END.join([*block, ""]))
        yield from (whole[start : start + _BLOCK] for start in range(0, len(whole), _BLOCK))


def _continued(script: Script, earlier: Script) -> Script:
    """The earlier word lists stay, so words must end where they did."""
    return replace(
        script,
        writing_systems=list(dict.fromkeys(script.writing_systems + earlier.writing_systems)),
        token_joiners=earlier.token_joiners,
        joiners="".join(dict.fromkeys(script.joiners + earlier.joiners)),
        spelling=Spelling(dict(sorted((earlier.spelling.rules | script.spelling.rules).items()))),
    )


def _encode(blocks: Iterable[str], first: str) -> tuple[Alphabet, np.ndarray, np.ndarray]:
    """Number characters as they come, then renumber them by frequency, after the `first`."""
    fixed = RESERVED + first
    arrivals = list(fixed)
    numbers = np.full(sys.maxunicode + 1, -1, np.int32)
    numbers[code_points(fixed)] = range(len(fixed))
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
    order = sorted(range(len(fixed), len(arrivals)), key=lambda n: (-frequencies[n], arrivals[n]))
    alphabet = Alphabet(first + "".join(arrivals[number] for number in order))
    renumbered, text = alphabet.ids("".join(arrivals)), np.frombuffer(encoded, _SYMBOL)
    for start in range(0, len(text), _BLOCK):
        text[start : start + _BLOCK] = renumbered[text[start : start + _BLOCK]]
    return alphabet, frequencies[[*range(len(fixed)), *order]], text
