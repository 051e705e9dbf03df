"""Finding the places in a corpus that look most like a site, or like a site with a reading."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled
from birnn.language.rules import Patterns, place_after
from birnn.text.alphabet import BOUNDARY, PAD, UNKNOWN

NEIGHBOURS = 12  # of a reading in a suffix array, on each side
_NEIGHBOURS_OF_A_SITE = 24
_SHORTEST_CONTEXT = 3  # that a place must share with a site, to propose a reading


class Side(NamedTuple):
    """The corpus as one direction reads it."""

    text: np.ndarray
    suffixes: np.ndarray


class Index(NamedTuple):
    forward: Side
    backward: Side

    @classmethod
    def of(cls, symbols: np.ndarray) -> "Index":
        """The symbols start and end with a boundary."""
        from pydivsufsort import divsufsort

        texts = [symbols.astype(np.uint16), symbols[::-1].astype(np.uint16)]
        narrow = np.min_scalar_type(symbols.max())
        with ThreadPoolExecutor(2) as pool:
            suffixes = pool.map(divsufsort, [text.astype(narrow) for text in texts])
            return cls(*map(Side, texts, (array.astype(np.int32) for array in suffixes)))


class Surroundings(NamedTuple):
    """Of each site of a batch."""

    contexts: np.ndarray  # by direction and site: the padded symbols that follow a reading
    barred: np.ndarray  # by site: the bounds of its part of `passages`
    passages: np.ndarray  # the starts and ends of those that a site must not find, in order


@compiled
def matches(
    index: Index, around: Surroundings, site: int, reading: np.ndarray, found: np.ndarray
) -> int:
    """Put a row in `found` for places that have the reading, and say how many there are.

    A row is its start, and how many symbols agree with the site's before it and after it.
    """
    count, length = 0, len(reading)
    for direction in range(2):
        text, suffixes = index[direction]
        own = reading[::-1] if direction else reading
        ahead, behind = around.contexts[direction, site], around.contexts[1 - direction, site]
        middle = _locate(text, suffixes, own, ahead)
        for way in (-1, 1):
            for rank in range(middle - (way < 0), middle - (way < 0) + way * NEIGHBOURS, way):
                if not 0 <= rank < len(text) or _agree(text, suffixes[rank], 1, own) < length:
                    break
                place = suffixes[rank]
                start = len(text) - place - length if direction else place
                if not _is_barred(around, site, start) and not _among(found[:count, 0], start):
                    found[count, 0] = start
                    found[count, 1 + direction] = _agree(text, place - 1, -1, behind)
                    found[count, 2 - direction] = _agree(text, place + length, 1, ahead)
                    count += 1
    return count


@compiled
def support(
    index: Index,
    around: Surroundings,
    owners: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    features: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Fill these readings' rows of `features`: see `source.FEATURES`."""
    found = np.empty((4 * NEIGHBOURS, 3), np.int64)
    for row in range(first, last):
        count = matches(index, around, owners[row], rows[row, : lengths[row]], found)
        votes, own = 0.0, features[row]
        for match in range(count):
            left, right = min(found[match, 1], 24), min(found[match, 2], 24)
            own[0] = max(own[0], np.log1p(left) + np.log1p(right))
            own[1] = max(own[1], np.log1p(min(left, right)))
            own[2] = max(own[2], np.log1p(max(left + lengths[row] + right - 12, 0)))
            votes += ((1 + left) * (1 + right)) ** 2
        own[3], own[4] = np.log1p(votes) / 2, count > 0


@compiled
def suggest(
    index: Index,
    around: Surroundings,
    patterns: Patterns,
    spans: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Fill each site's `spans` with readings from like places: a start, an end and a worth."""
    for site in range(first, last):
        best, marks = spans[site], np.zeros(spans.shape[1], np.int64)
        costs, most = patterns.costs[patterns.units[site]], patterns.most[site]
        for direction in range(2):
            text, (mirror, suffixes) = index[direction].text, index[1 - direction]
            ahead, behind = around.contexts[direction, site], around.contexts[1 - direction, site]
            cells, middle = (
                patterns.cells[direction, site],
                _locate(mirror, suffixes, behind[:0], behind),
            )
            lowest = max(0, middle - _NEIGHBOURS_OF_A_SITE)
            for mirrored in suffixes[lowest : middle + _NEIGHBOURS_OF_A_SITE]:
                shared, start = _agree(mirror, mirrored, 1, behind), len(text) - mirrored
                if shared < _SHORTEST_CONTEXT or _is_barred(
                    around, site, mirrored - 1 if direction else start
                ):
                    continue
                place = 0
                for end in range(start + 1, min(start + 2 * most + 4, len(text))):
                    place = place_after(cells, most, costs, place, text[end - 1])
                    if place < 0:
                        break
                    further = _agree(text, end, 1, ahead)
                    # Where any length will do, it takes the far side to say where a reading ends.
                    if place >= patterns.fewest[site] and (
                        further or patterns.fewest[site] == most
                    ):
                        span = (len(text) - end, mirrored) if direction else (start, end)
                        _keep(index.forward.text, best, marks, span, (1 + shared) * (1 + further))


@compiled
def _keep(
    text: np.ndarray, best: np.ndarray, marks: np.ndarray, span: tuple[int, int], worth: int
) -> None:
    spot, mark = int(np.argmin(best[:, 2])), 1
    if worth <= best[spot, 2]:
        return
    for symbol in text[span[0] : span[1]]:
        mark = (mark * 65_599 + symbol) & 0xFFFF_FFFF_FFFF
    for other in range(len(marks)):
        if marks[other] == mark:
            spot = other
    if worth > best[spot, 2]:
        best[spot, 0], best[spot, 1], best[spot, 2], marks[spot] = span[0], span[1], worth, mark


@compiled
def _locate(text: np.ndarray, suffixes: np.ndarray, start: np.ndarray, rest: np.ndarray) -> int:
    """Where a text in two parts would stand among the suffixes."""
    low, high = 0, len(suffixes)
    while low < high:
        middle, order = (low + high) >> 1, 0
        for offset in range(len(start) + len(rest)):
            symbol = start[offset] if offset < len(start) else rest[offset - len(start)]
            place = suffixes[middle] + offset
            order = symbol - text[place] if place < len(text) else 1
            if order:
                break
        low, high = (middle + 1, high) if order > 0 else (low, middle)
    return low


@compiled
def _agree(text: np.ndarray, place: int, way: int, symbols: np.ndarray) -> int:
    """How many of the symbols stand in the text from `place` on. Lost text agrees with nothing."""
    for count, symbol in enumerate(symbols):
        at = place + way * count
        if symbol in (PAD, UNKNOWN) or not 0 <= at < len(text) or text[at] != symbol:
            return count
        if symbol == BOUNDARY:
            return count + 1
    return len(symbols)


@compiled
def _is_barred(around: Surroundings, site: int, place: int) -> bool:
    edges = around.passages[around.barred[site, 0] : around.barred[site, 1]]
    return len(edges) > 0 and np.searchsorted(edges, place, side="right") % 2 == 1


@compiled
def _among(values: np.ndarray, value: int) -> bool:
    for other in values:  # noqa: SIM110  # Numba has no generators
        if other == value:
            return True
    return False
