"""How a corpus is written: its symbols, whether it has words, and how its lines start and end."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from birnn.language.bare import bare_greek, spelled_out, without_expansions
from birnn.language.spelling import Spelling
from birnn.text.alphabet import Alphabet
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LINE_END, LOST, is_letter

APOSTROPHE = "'"
_SPACED_SHARE = 0.04
_STRAY_SHARE = 0.001
_PUNCTUATED_SHARE = 0.85
_EDGE_SHARE = 0.002
_JOINERS = "-‐.·=:"  # marks that a corpus may write inside its words
_INSIDE_SHARE = 0.6  # of a mark's uses, for it to be one of those
_TOKEN_SHARE = 0.03  # of the words that hold it, for a word list to take them whole


@dataclass(frozen=True)
class Script:
    characters: str  # most frequent first
    space_share: float
    capital_share: float
    writing_systems: list[str]  # such as LATIN or COPTIC, apart from a few stray letters
    openers: str  # characters that lines start with
    closers: str  # and end with
    full_stop: str  # what follows a line's last word, if lines nearly always end in punctuation
    word_marks: str = ""  # parts of words that are not letters: digits, subscripts, U+200C
    joiners: str = APOSTROPHE  # marks that can stand between two parts of a word
    token_joiners: str = APOSTROPHE  # those so common that word lists do not split at them
    abbreviated: bool = False  # it was read without its editors' expansions
    bare_greek: bool = False  # and Greek without accents or capitals
    spelling: Spelling = field(default_factory=Spelling)  # which puts both back

    @classmethod
    def of(cls, alphabet: Alphabet, sample: str) -> "Script":
        """From a sample of the text as the model reads it."""
        lines = [line for line in sample.split(LINE_END) if line]
        marks = "".join(c for c in alphabet.characters if not is_letter(c) and not c.isdigit())
        stops = Counter(stop for line in lines if (stop := line[len(line.rstrip(marks)) :][:1]))
        punctuated = stops.total() >= _PUNCTUATED_SHARE * max(len(lines), 1)
        frequencies = Counter(sample)
        systems: Counter[str] = Counter()
        for character in filter(str.isalpha, alphabet.characters):
            systems[_writing_system(character)] += frequencies[character]
        word_marks = "".join(c for c in alphabet.characters if _is_word_mark(c))
        inside = _inner_marks(sample, alphabet.letters + word_marks, frequencies)
        common = _TOKEN_SHARE * (frequencies[" "] + len(lines))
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
            word_marks=word_marks,
            joiners=APOSTROPHE + "".join(inside),
            token_joiners=APOSTROPHE + "".join(m for m, count in inside.items() if count >= common),
        )

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.characters)

    @property
    def spaced(self) -> bool:
        """Whether spaces part its words."""
        return self.space_share >= _SPACED_SHARE

    @cached_property
    def word(self) -> str:
        """A regular expression for letters, and any joiners between them."""
        return (
            f"[{self._word_class}]++(?:[{re.escape(self.token_joiners)}][{self._word_class}]++)*+"
        )

    @cached_property
    def word_pattern(self) -> re.Pattern[str]:
        """A whole word, with known text on both sides of it."""
        return re.compile(f"(?<=[^{self._word_class}{LOST}]){self.word}(?=[^{LOST}])")

    @cached_property
    def _word_class(self) -> str:
        return re.escape(self.alphabet.letters + self.word_marks or LOST)

    def in_word(self, character: str) -> bool:
        return is_letter(character) or character in self.word_marks

    def adapt(self, text: str) -> str:
        """Known text in the forms that the corpus uses."""
        text = without_expansions(text) if self.abbreviated else spelled_out(text)
        text = self.alphabet.nearest(bare_greek(text) if self.bare_greek else text)
        return text.replace(" ", "") if self.space_share < _STRAY_SHARE else text

    def is_foreign(self, text: str) -> bool:
        """Whether it is mostly characters that the corpus lacks, or holds only by accident."""
        if self._native.issuperset(text):
            return False
        native = foreign = 0
        for character, count in Counter(self.adapt(text)).items():
            stray = character.isalpha() and _writing_system(character) not in self.writing_systems
            if stray or (character not in self.alphabet and not _is_separator(character)):
                foreign += count
            elif not _is_separator(character):
                native += count
        return foreign > native

    @cached_property
    def _native(self) -> frozenset[str]:
        own = (c for c in self.characters if _writing_system(c) in self.writing_systems)
        marks = (c for c in self.characters if not c.isalpha())
        return frozenset([*own, *marks, LOST, EXPANSION_START, EXPANSION_END])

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

    def _open_edge(self, character: str) -> str:
        return LOST + " " if self.spaced and character not in (" ", LOST) else LOST


def _usual(characters: list[str]) -> str:
    common = Counter(characters).most_common()
    return "".join(c for c, count in common if count >= _EDGE_SHARE * len(characters) and c != LOST)


def _is_word_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Nd", "Nl", "No", "Cf")


def _inner_marks(sample: str, parts: str, frequencies: Counter[str]) -> dict[str, int]:
    """How often each mark stands inside a word, for those that mostly do."""
    part = f"[{re.escape(parts or LOST)}]"
    inside = Counter(re.findall(f"[{re.escape(_JOINERS)}](?<={part}.)(?={part})", sample))
    return {m: n for m, n in sorted(inside.items()) if n >= _INSIDE_SHARE * frequencies[m]}


def _is_separator(character: str) -> bool:
    return character in (LINE_END, LOST) or unicodedata.category(character)[0] in "PZ"


def _writing_system(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
