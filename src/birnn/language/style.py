"""Writing a model's bare readings as the user writes the rest of the text."""

import re
import unicodedata
from dataclasses import dataclass

from birnn.language.bare import GREEK, GREEK_LETTERS, bare, without_expansions
from birnn.language.script import Script
from birnn.language.spelling import LETTERS, WORD
from birnn.text.folding import EXPANSION_START, LOST

_FEWEST_CAPITALS = 6  # in a text with no small letter, before it counts as typed in capitals
_CAPITALS_OF_A_MIXED_CORPUS = 0.3
NEARBY = 80  # characters, which hold a reading's neighbouring words
_FINAL_SIGMA = re.compile(rf"(?<=[{GREEK}])σ(?![\w{LOST}])")
_LUNATE = str.maketrans("σςΣ", "ϲϲϹ")
_TYPED_ACCENTS = re.compile("[\u0300-\u0322\u0324-\u036f]")  # an underdot is none


@dataclass(frozen=True)
class Style:
    script: Script
    expansions: bool
    capitals: bool = False  # the text is in capitals and the corpus was not
    greek_capitals: bool = False
    accents: bool = True
    names: bool = True  # names get their capitals
    lunate: bool = False

    @classmethod
    def of(cls, script: Script, text: str, *, expansions: bool) -> "Style":
        """`text` is all that is known of a passage."""
        text = without_expansions(text)
        capitals = (
            text.isupper()
            and sum(map(str.isupper, text)) >= _FEWEST_CAPITALS
            and 0 < script.capital_share < _CAPITALS_OF_A_MIXED_CORPUS
        )
        greek = "" if text.isascii() else "".join(c for c in set(text) if ord(c) in GREEK_LETTERS)
        if not (greek and script.bare_greek):
            return cls(script, expansions, capitals)
        accents = _TYPED_ACCENTS.search(unicodedata.normalize("NFD", greek)) is not None
        names, lunate = accents or not greek.islower(), not {"ϲ", "Ϲ"}.isdisjoint(greek)
        return cls(script, expansions, capitals, greek.isupper(), accents, names, lunate)

    def read(self, text: str) -> str:
        """Known text in the corpus's own forms."""
        return self.script.adapt(text.capitalize() if self.capitals else text)

    def write(self, reading: str, before: str, after: str) -> str:
        """A reading between the user's texts, which hold LOST where they end at another gap."""
        if reading and (self.script.spelling.rules or not reading.isascii()):
            reading = self._spell(reading, before[-NEARBY:], after[:NEARBY])
        if self.capitals or self.greek_capitals:
            reading = _in_capitals(reading)
        return reading.translate(_LUNATE) if self.lunate else reading

    def _spell(self, reading: str, before: str, after: str) -> str:
        start, end = len(before), len(before) + len(reading)
        written = list(reading)
        words = list(WORD.finditer(before + reading + after))
        for place, word in enumerate(words):
            if word.end() <= start or word.start() >= end or LOST in word[0]:
                continue
            left = bare(words[place - 1][0]) if place else ""
            right = bare(words[place + 1][0]) if place + 1 < len(words) else ""
            head, tail = before[word.start() :], after[: max(0, word.end() - end)]
            own = slice(max(word.start(), start) - start, min(word.end(), end) - start)
            letters = self._letters((left, bare(word[0]), right), head, tail)
            if len(letters) == own.stop - own.start:
                written[own] = letters
        return "".join(written)

    def _letters(self, use: tuple[str, str, str], head: str, tail: str) -> list[str]:
        """A word's written letters between its visible ends. They never contradict those ends."""
        starts, ends = LETTERS.findall(head), LETTERS.findall(tail)
        form = self.script.spelling.form(use)
        letters = LETTERS.findall(form)
        inner = slice(len(starts), len(letters) - len(ends))
        theirs = letters[: inner.start] + letters[inner.stop :]
        if any(map(_contradicts, starts + ends, theirs)):
            form = use[1]
        elif not self.expansions or EXPANSION_START in "".join([head, tail, *theirs]):
            form = without_expansions(form)
        if not self.accents:
            form = "".join(map(_unaccented, form))
        form = form if self.names else form.lower()
        if self.script.bare_greek and form.endswith("σ") and _FINAL_SIGMA.search(bare(form)):
            form = form[:-1] + "ς"
        return LETTERS.findall(form)[inner]


def _contradicts(typed: str, usual: str) -> bool:
    ours, theirs = (
        _TYPED_ACCENTS.findall(unicodedata.normalize("NFD", without_expansions(letter)))
        for letter in (typed, usual)
    )
    return bool(ours) and ours != theirs


def _unaccented(character: str) -> str:
    is_greek = ord(character) in GREEK_LETTERS
    return unicodedata.normalize("NFD", character)[0] if is_greek else character


def _in_capitals(text: str) -> str:
    """Letter for letter, and with Greek accents dropped, as capitals are written."""
    capitals = (_unaccented(c).upper() for c in text)
    return "".join(c if len(up) > 1 else up for c, up in zip(text, capitals, strict=True))
