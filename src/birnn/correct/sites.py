"""The doubtful places of a text, and their readings."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from birnn.correct.channel import Channel
from birnn.correct.decoder import Search, decode, unpack
from birnn.correct.language import Language
from birnn.language.sources.parallel import in_parallel
from birnn.text.alphabet import UNKNOWN, code_points

_READINGS = 8  # of a site, and one more for every four of its characters
_PART = 4096  # characters that one thread decodes at a time
_LONGEST_SITE = 120


class Site(NamedTuple):
    """A word or a few, at `start:end` of the text as read and `first:last` of the draft."""

    start: int
    end: int
    first: int
    last: int
    readings: list[str]  # the text as read comes first


@dataclass(frozen=True)
class Draft:
    """The counts' best reading of a text, and a site wherever it or a rival departs from it."""

    read: str
    text: str
    sites: list[Site]


def draft_of(language: Language, channel: Channel, text: str, locked: np.ndarray) -> Draft:
    alphabet, points = language.alphabet, code_points(text)
    # Characters that the model lacks are numbered on from its own, so that they can be copied.
    symbols = alphabet.ids(text)
    strangers, numbers = np.unique(points[symbols == UNKNOWN], return_inverse=True)
    symbols[symbols == UNKNOWN] = len(alphabet) + numbers
    letters = np.concatenate([code_points(alphabet.symbols), strangers])

    def spelled(symbols: np.ndarray) -> str:
        return letters[symbols].tobytes().decode("utf-32-le", "surrogatepass")

    path, detours, written, trails = _decode_in_parts(language, channel, text, symbols, locked)
    pieces = unpack(path)
    draft, offsets = spelled(pieces[pieces > 0]), np.append(0, np.cumsum((pieces > 0).sum(1)))

    # Sites are parted by spaces that every path copies; without words, by two such characters.
    starts, ends, sizes = detours.T
    passing = (
        np.bincount(starts, minlength=len(text))
        - np.bincount(ends, minlength=len(text))[: len(text)]
    )
    sure = (path == symbols) & np.append(path[1:] >= 0, True) & (passing.cumsum() == 0)
    parting = np.isin(points, (ord(" "), ord("\n"))) if language.script.spaced else np.roll(sure, 1)
    borders = np.concatenate([[-1], np.flatnonzero(sure & parting), [len(text)]])

    rivals, all_written, stops = defaultdict(list), spelled(written), sizes.cumsum()
    table = borders.searchsorted(starts), offsets[starts], offsets[ends], stops - sizes, stops
    for border, first, last, begin, stop in np.stack(table, 1)[trails.argsort()].tolist():
        rivals[border].append((first, last, all_written[begin:stop]))
    sites = []
    for border in np.unique(borders.searchsorted(np.flatnonzero(~sure))).tolist():
        start, end = int(borders[border - 1]) + 1, int(borders[border])
        first, last = int(offsets[start]), int(offsets[end])
        readings = dict.fromkeys([text[start:end], draft[first:last]])
        for left, right, piece in rivals[border]:
            readings[draft[first:left] + piece + draft[right:last]] = None
            if len(readings) > _READINGS + (end - start) // 4:
                break
        if len(readings) > 1 and end - start <= _LONGEST_SITE:
            sites.append(Site(start, end, first, last, list(readings)))
    return Draft(text, draft, sites)


def _decode_in_parts(
    language: Language, channel: Channel, text: str, symbols: np.ndarray, locked: np.ndarray
) -> list[np.ndarray]:
    """As `decode`. Each part ends with a character that stays, a space where there is one."""
    ends = [
        max(text.rfind(" ", n - _PART // 2, n), 0) or n for n in range(_PART, len(text) - 1, _PART)
    ]
    locked = locked.copy()
    locked[ends] = True
    cuts = [0, *(end + 1 for end in ends), len(text)]
    moves, space = channel.moves(text, locked), int(language.alphabet.ids(" ")[0])
    states = language.states_after([text[max(cut - 20, 0) : cut] or "\n" for cut in cuts[:-1]])
    found: list = [None] * len(states)

    def work(first: int, last: int) -> None:
        for number in range(first, last):
            part = slice(*cuts[number : number + 2])
            own = moves._replace(spans=moves.spans[part], unlisted=moves.unlisted[part])
            found[number] = decode(
                language.automata[0], states[number], symbols[part], own, Search(), space
            )
            found[number][1][:, :2] += part.start

    in_parallel(work, len(found), part=1)
    return list(map(np.concatenate, zip(*found, strict=True)))
