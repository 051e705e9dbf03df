"""Readings made of a half from each side.

The forward half is scored after the text before it, and the backward half before the text after
it. What is left to judge is the seam: how much likelier the first half makes the symbols that
follow. The sum is the log-odds of the whole text against its two sides being unrelated.
"""

from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled
from birnn.language.rules import FREE, Patterns
from birnn.language.sources.counts.halves import Halves
from birnn.language.sources.counts.reading import step, wide
from birnn.language.sources.counts.smoothing import AFTER_A_LOSS
from birnn.text.alphabet import BOUNDARY, PAD, UNKNOWN

BAND = 5  # places. Where the length is open, each band of lengths has its own part of the pool
_SEAM = 8  # symbols
_HOPE, _HOPE_FADES = 4.0, 0.7  # the most that the rest of a seam is expected to gain, in nats
_STEP = np.dtype(  # of a seam
    [
        ("symbol", "i4"),
        ("alone", "f4"),  # its log-probability with nothing known before the backward half
        ("hope", "f4"),  # the most that can be gained from it on
        ("resting", "i4"),  # the state before it, if the forward half has no more say
        ("rest", "f4"),  # and what is then gained from it on
    ]
)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Pool(NamedTuple):
    """The best readings of each site, in no order."""

    rows: np.ndarray  # by site, band and spot: padded symbols
    scores: np.ndarray  # minus infinity in an empty spot
    sizes: np.ndarray  # by band: how many spots it uses

    @classmethod
    def empty(cls, forward: Halves, sizes: list[int]) -> "Pool":
        """Call it before the halves have grown."""
        shape = len(forward.nodes), len(sizes), max(sizes)
        rows = np.zeros((*shape, 2 * forward.steps.max()), np.uint16)
        return cls(rows, np.full(shape, -np.inf, np.float32), np.array(sizes))


@compiled
def join(
    states: np.ndarray,
    edges: np.ndarray,
    patterns: Patterns,
    forward: Halves,
    backward: Halves,
    pool: Pool,
    first: int,
    last: int,
) -> None:
    """Fill the pool of these sites. The automaton is the forward one."""
    for site in range(first, last):
        heads = forward.nodes[site, : forward.live[site, 1]]
        tails = backward.nodes[site, : backward.live[site, 1]]
        head_order, head_starts = _by_place(heads, patterns.most[site])
        tail_order, tail_starts = _by_place(tails, patterns.most[site])
        seams = _seams(states, edges, tails, patterns.beyond[0, site])
        hashes = np.zeros(pool.scores.shape[1:], np.uint64)
        floors = np.full(len(pool.sizes), -np.inf)
        text = np.zeros(pool.rows.shape[3], np.uint16)
        fewest, most = patterns.fewest[site], patterns.most[site]
        for places in range(fewest, most + 1):
            band = min(max(places - 1, 0) // BAND, len(floors) - 1)
            scores = pool.scores[site, band, : pool.sizes[band]]
            for split in range(places + 1):
                # Of many lengths, each is tried only at its middle and at its ends.
                if most - fewest > BAND and 0 < split < places and abs(2 * split - places) > 2:
                    continue
                fitting = tail_order[tail_starts[places - split] : tail_starts[places - split + 1]]
                for head in head_order[head_starts[split] : head_starts[split + 1]]:
                    for tail in fitting:
                        score = heads[head].score + tails[tail].score + 0.0
                        if score + _HOPE <= floors[band]:
                            break
                        state = wide(heads[head].state)
                        for seam in seams[tail]:
                            if state == seam.resting:
                                score += seam.rest
                                break
                            if seam.symbol == PAD or score + seam.hope <= floors[band]:
                                break
                            log_prob, state = step(states, edges, state, seam.symbol)
                            score += log_prob - seam.alone
                        if score > floors[band]:
                            mark = _spell(heads, head, tails, tail, text)
                            if _has_idle_space(text, patterns, site):
                                continue
                            _keep(pool.rows[site, band], scores, hashes[band], text, score, mark)
                            floors[band] = scores.min()


@compiled
def _by_place(halves: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The halves in order of place and then best first, and where each place's run starts."""
    keys, starts = np.empty(len(halves)), np.zeros(most + 2, np.int64)
    for number, half in enumerate(halves):
        keys[number] = 1e4 * half.place - half.score
        starts[half.place + 1] += 1
    return np.argsort(keys), np.cumsum(starts)


@compiled
def _seams(
    states: np.ndarray, edges: np.ndarray, tails: np.ndarray, after: np.ndarray
) -> np.ndarray:
    """The steps through each backward half's first symbols."""
    seams = np.zeros((len(tails), _SEAM), _STEP)
    for i in range(min(_SEAM, len(after))):
        if after[i] == UNKNOWN:
            break
        seams[0, i].symbol = after[i]
    for tail, own in enumerate(seams):
        if tail:
            own[0].symbol = tails[tail].symbol
            for i in range(1, _SEAM):
                own[i].symbol = seams[tails[tail].parent, i - 1].symbol
        fresh, resting = wide(AFTER_A_LOSS), wide(0)
        for seam in own:
            seam.resting = resting
            if seam.symbol != PAD:
                seam.alone, fresh = step(states, edges, fresh, seam.symbol)
                seam.rest, resting = step(states, edges, resting, seam.symbol)
        hope = rest = 0.0
        for i in range(_SEAM - 1, -1, -1):
            hope, rest = hope - own[i].alone, rest + own[i].rest - own[i].alone
            own[i].hope, own[i].rest = min(hope, _HOPE * _HOPE_FADES**i), rest
    return seams


@compiled
def _spell(heads: np.ndarray, head: int, tails: np.ndarray, tail: int, text: np.ndarray) -> int:
    """Write a reading's symbols into `text`, and return their hash."""
    text[:] = PAD
    length, node = 0, wide(head)
    while node:
        length, node = length + 1, wide(heads[node].parent)
    node = wide(head)
    for place in range(length - 1, -1, -1):
        text[place], node = heads[node].symbol, wide(heads[node].parent)
    node = wide(tail)
    while node:
        text[length], length, node = tails[node].symbol, length + 1, wide(tails[node].parent)
    mark = _MIX
    for symbol in text[:length]:
        mark = (mark + np.uint64(symbol)) * _MIX
        mark ^= mark >> np.uint64(29)
    return wide(mark)


@compiled
def _has_idle_space(text: np.ndarray, patterns: Patterns, site: int) -> bool:
    """Where spaces are free, readings that the rules refuse for theirs could fill the pool."""
    space, last = patterns.space, wide(patterns.beyond[1, site, 0])
    if patterns.costs[patterns.units[site], space] != FREE:
        return False
    for place in range(len(text) + 1):
        is_own = place < len(text) and text[place] != PAD
        symbol = wide(text[place]) if is_own else wide(patterns.beyond[0, site, 0])
        other = last if symbol == space else symbol
        if space in (last, symbol) and (other == space or BOUNDARY <= other <= UNKNOWN):
            return True
        if not is_own:
            break
        last = symbol
    return False


@compiled
def _keep(
    rows: np.ndarray,
    scores: np.ndarray,
    hashes: np.ndarray,
    text: np.ndarray,
    score: float,
    mark: int,
) -> None:
    """In place of the worst reading, or of the same one with a worse seam."""
    spot = 0
    for other in range(len(scores)):
        if hashes[other] == np.uint64(mark):
            scores[other] = max(scores[other], score)
            return
        if scores[other] < scores[spot]:
            spot = other
    scores[spot], hashes[spot] = score, np.uint64(mark)
    for place in range(len(text)):
        rows[spot, place] = text[place]
