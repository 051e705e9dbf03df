"""How a corpus is written: its symbols, whether it has words, and how its lines start and end."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from birnn.text.alphabet import Alphabet
from birnn.text.folding import LINE_END, LOST, is_letter

APOSTROPHE = "'"
_SPACED_SHARE = 0.04
_STRAY_SHARE = 0.001
_PUNCTUATED_SHARE = 0.85
_EDGE_SHARE = 0.002


@dataclass(frozen=True)
class Script:
    characters: str  # most frequent first
    space_share: float
    capital_share: float
    writing_systems: list[str]  # such as LATIN or COPTIC, apart from a few stray letters
    openers: str  # characters that lines start with
    closers: str  # and end with
    full_stop: str  # what follows a line's last word, if lines nearly always end in punctuation
    words: list[str]  # most frequent first

    @classmethod
    def of(cls, alphabet: Alphabet, sample: str) -> "Script":
        """Everything but the word list, which depends on the model's size."""
        lines = [line for line in sample.split(LINE_END) if line]
        marks = "".join(c for c in alphabet.characters if not is_letter(c) and not c.isdigit())
        stops = Counter(stop for line in lines if (stop := line[len(line.rstrip(marks)) :][:1]))
        punctuated = stops.total() >= _PUNCTUATED_SHARE * max(len(lines), 1)
        frequencies = Counter(sample)
        systems: Counter[str] = Counter()
        for character in filter(str.isalpha, alphabet.characters):
            systems[_writing_system(character)] += frequencies[character]
        return cls(
            characters=alphabet.characters,
            space_share=round(frequencies[" "] / len(sample), 5),
            capital_share=round(
                sum(n for c, n in frequencies.items() if c.isupper()) / len(sample), 5
            ),
            writing_systems=[
                s for s, n in systems.most_common() if n >= _STRAY_SHARE * len(sample)
            ],
            openers=_usual([line[0] for line in lines]),
            closers=_usual([line[-1] for line in lines]),
            full_stop=stops.most_common(1)[0][0] if punctuated else "",
            words=[],
        )

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.characters)

    @property
    def spaced(self) -> bool:
        """Whether spaces part its words."""
        return self.space_share >= _SPACED_SHARE

    @cached_property
    def word_classes(self) -> dict[str, int]:
        """Class 0 is every word that is not listed."""
        return {word: number for number, word in enumerate(self.words, 1)}

    @cached_property
    def word(self) -> str:
        """A regular expression for letters, and any apostrophes between them."""
        letter = re.escape(self.alphabet.letters or LOST)
        return f"[{letter}]++(?:{APOSTROPHE}[{letter}]++)*+"

    @cached_property
    def word_pattern(self) -> re.Pattern[str]:
        """A whole word, with known text on both sides of it."""
        letter = re.escape(self.alphabet.letters or LOST)
        return re.compile(f"(?<=[^{letter}{LOST}]){self.word}(?=[^{LOST}])")

    def adapt(self, text: str) -> str:
        """Folded text in the forms that the corpus uses."""
        text = self.alphabet.nearest(text)
        return text.replace(" ", "") if self.space_share < _STRAY_SHARE else text

    def is_foreign(self, text: str) -> bool:
        """Whether it is mostly characters that the corpus lacks, or holds only by accident."""
        native = foreign = 0
        for character, count in Counter(self.adapt(text)).items():
            stray = character.isalpha() and _writing_system(character) not in self.writing_systems
            if stray or (character not in self.alphabet and not _is_separator(character)):
                foreign += count
            elif not _is_separator(character):
                native += count
        return foreign > native

    @property
    def foreign_message(self) -> str:
        sample = self.alphabet.letters[:12] or self.characters[:12]
        advice = "train a model on such text"
        return f"most of the text is outside the model's alphabet ({sample}…); {advice}"

    def start(self, text: str) -> str:
        """What the model should read before a text: a fragment need not start a line."""
        usual = not text or text[0] in self.openers or not self.full_stop
        return LINE_END if usual else self._open_edge(text[0])

    def end(self, text: str, *, after_word: bool) -> str:
        """What it should read after one. Empty text follows a gap."""
        if not self.full_stop or (text and text[-1] in self.closers):
            return LINE_END
        if not text:
            return self.full_stop + LOST if after_word else LOST
        return self._open_edge(text[-1])[::-1]

    def mask(self, characters: str) -> np.ndarray:
        """For each symbol, whether it is one of these."""
        mask = np.zeros(len(self.alphabet), np.bool_)
        mask[self.alphabet.ids("".join(c for c in characters if c in self.alphabet))] = True
        return mask

    def _open_edge(self, character: str) -> str:
        return LOST + " " if self.spaced and character not in (" ", LOST) else LOST


def _usual(characters: list[str]) -> str:
    common = Counter(characters).most_common()
    return "".join(c for c, count in common if count >= _EDGE_SHARE * len(characters) and c != LOST)


def _is_separator(character: str) -> bool:
    return character in (LINE_END, LOST) or unicodedata.category(character)[0] in "PZ"


def _writing_system(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
