"""What may stand in a gap, and how much of the gap's length each character takes."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from birnn.documents.passage import Unit
from birnn.kernels.jit import compiled
from birnn.language.script import Script
from birnn.language.sites import Site, Slot
from birnn.text.alphabet import PAD, RESERVED
from birnn.text.folding import LINE_END, LOST, is_on_stone

BANNED, FREE, COUNTED = -1, 0, 1
_UNITS = {unit: number for number, unit in enumerate(Unit)}
_OPEN = RESERVED[PAD]
_is_on_stone = cache(is_on_stone)


class Patterns(NamedTuple):
    """Some sites as arrays, for compiled searches. A place is a counted or a known character."""

    cells: np.ndarray  # by direction, site and place: the known symbol there, or PAD in a gap
    fewest: np.ndarray  # places that each site's readings fill
    most: np.ndarray
    units: np.ndarray  # each site's row of `costs`
    costs: np.ndarray  # by unit and symbol
    beyond: np.ndarray  # by direction and site: the symbols that follow a reading, padded
    space: int  # its symbol


@compiled
def place_after(cells: np.ndarray, most: int, costs: np.ndarray, place: int, symbol: int) -> int:
    """The places that are filled once a symbol is read at `place`, or -1 if it cannot be."""
    if place < most and cells[place] != PAD:
        if symbol == cells[place]:
            return place + 1
        return place if costs[symbol] == FREE and cells[place - 1] == PAD else -1
    if costs[symbol] == FREE:
        return place
    return place + 1 if costs[symbol] == COUNTED and place < most else -1


class Rules:
    def __init__(self, script: Script, markup: str = "") -> None:
        """No reading may hold a character of `markup`, unless the corpus's words often do."""
        self.script, self.alphabet = script, script.alphabet
        self._banned = frozenset(markup + RESERVED) - frozenset(script.token_joiners)
        symbols = self.alphabet.symbols
        self._costs = np.array([[self._cost(unit, c) for c in symbols] for unit in Unit], np.int8)
        self._in_words = frozenset(c for c in symbols if self._cost(Unit.WORD, c) == COUNTED)
        self._joiners = frozenset(script.joiners)

    def patterns(self, sites: Sequence[Site]) -> Patterns:
        cells = [site.joined([_OPEN * slot.longest for slot in site.slots]) for site in sites]
        most = np.array(list(map(len, cells)), np.int32)
        slack = [site.slots[0].longest - site.slots[0].shortest for site in sites]
        # The line ends keep NumPy from trimming the padding symbols.
        both = [text[::step] + LINE_END for step in (1, -1) for text in cells]
        beyond = [site.beyond(direction) for direction in (0, 1) for site in sites]
        return Patterns(
            self.alphabet.encode(both).reshape(2, len(sites), -1),
            most - np.array(slack, np.int32),
            most,
            np.array([_UNITS[site.slots[0].unit] for site in sites], np.int32),
            self._costs,
            self.alphabet.encode(beyond).reshape(2, len(sites), -1),
            int(self.alphabet.ids(" ")[0]),
        )

    def admits(self, site: Site, reading: str) -> bool:
        """Whether a source's proposal is one that could stand in the site."""
        if not site.between:
            return self._admits(site.slots[0], site.before, reading, site.after)
        lefts, rights = (site.before, *site.between), (*site.between, site.after)
        return all(map(self._admits, site.slots, lefts, self.split(site, reading), rights))

    def split(self, site: Site, reading: str) -> list[str]:
        """The text that a reading puts in each slot."""
        texts, start = [], 0
        for slot, known in zip(site.slots, site.between, strict=False):
            end, counted = start, 0
            while counted < slot.longest and end < len(reading):
                counted += slot.unit is Unit.CHARACTERS or is_on_stone(reading[end])
                end += 1
            end = max(end, reading.find(known, end))
            texts.append(reading[start:end])
            start = end + len(known)
        return [*texts, reading[start:]]

    def _admits(self, slot: Slot, before: str, text: str, after: str) -> bool:
        if slot.unit is Unit.WORD:
            is_word = slot.shortest <= len(text) <= slot.longest and self._in_words.issuperset(text)
            return is_word and (self._joiners.isdisjoint(text) or self._joins(before, text, after))
        if not self._banned.isdisjoint(text) or not fits(slot, text):
            return False
        if slot.unit is Unit.CHARACTERS:
            return slot.exact or not text.isspace()
        # A space beside lost text says nothing, and a first accent would be the editor's letter's.
        spaced = (before[-1:] + text + after[:1]).replace(LOST, " ").replace(LINE_END, " ")
        return "  " not in spaced and not unicodedata.combining(text[0])

    def _joins(self, before: str, text: str, after: str) -> bool:
        """Whether each hyphen or apostrophe stands between two parts of the word."""
        in_word, whole = self.script.in_word, before[-1] + text + after[0]
        return all(in_word(a) or in_word(b) for a, b in pairwise(whole))

    def _cost(self, unit: Unit, character: str) -> int:
        if character in self._banned:
            return BANNED
        if unit is Unit.WORD:
            is_part = self.script.in_word(character) or character in self.script.joiners
            return COUNTED if is_part else BANNED
        return COUNTED if unit is Unit.CHARACTERS or is_on_stone(character) else FREE


def length_of(text: str, unit: Unit) -> int:
    if unit is not Unit.LETTERS or (text.isascii() and text.isalnum()):
        return len(text)
    return sum(map(_is_on_stone, text))


def fits(slot: Slot, text: str) -> bool:
    return slot.shortest <= length_of(text, slot.unit) <= slot.longest


def same_reading(unit: Unit, text: str) -> str:
    """What readings share if they are one and the same. An edition's capitals are its editor's."""
    return text.lower() if unit is Unit.LETTERS else text


def merged(unit: Unit, probabilities: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Readings that are one and the same are summed, under their likeliest form."""
    forms: dict[str, str] = {}
    sums: dict[str, float] = {}
    for text, probability in sorted(probabilities, key=lambda item: -item[1]):
        form = forms.setdefault(same_reading(unit, text), text)
        sums[form] = sums.get(form, 0) + probability
    return sums
