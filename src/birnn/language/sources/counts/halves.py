"""A beam search into each gap from one side. Every beam that it keeps is half of a reading."""

from typing import NamedTuple

import numpy as np

from birnn.kernels.jit import compiled
from birnn.language.rules import FREE, Patterns, place_after
from birnn.language.sources.counts.reading import wide
from birnn.text.alphabet import UNKNOWN

HALF = np.dtype(
    [
        ("parent", "i4"),
        ("symbol", "i4"),
        ("state", "i4"),
        ("place", "i2"),
        ("free", "i2"),  # symbols in a row that took no place
        ("score", "f4"),
        ("row", "i4"),  # of the guide's expectations
    ]
)
NO_GUIDE = np.zeros((0, 1), np.float32)

_WHOLE_UP_TO = 6  # places; where a longer gap has no exact length, halves stop short of its limit
_DEPTH = 0.7
_FREE_IN_A_ROW = 3
_MARGIN, _FEWEST = 9.0, 6  # a beam this many nats behind the best is not worth a guide's step
_FOR_A_PLACE = 1.0  # or spaces, which are likely and take no place, would fill the beam
_GUIDE_SHARE = 0.6


class Halves(NamedTuple):
    nodes: np.ndarray  # by site. Node 0 is the empty half
    live: np.ndarray  # by site: the first of the nodes that the last step made, and their end
    depths: np.ndarray  # by site: the most places that a half fills
    steps: np.ndarray  # by site: how many are left

    @classmethod
    def start(cls, patterns: Patterns, states: np.ndarray, width: int) -> "Halves":
        short = np.ceil(_DEPTH * patterns.most).astype(np.int32).clip(min=_WHOLE_UP_TO)
        depths = short.clip(patterns.fewest, patterns.most)
        has_free = (patterns.costs == FREE).any(1)[patterns.units]
        steps = depths + has_free * (depths // 2 + 2)
        nodes = np.empty((len(states), 1 + width * steps.max()), HALF)
        nodes[:, 0] = 0
        nodes["state"][:, 0], nodes["row"][:, 0] = states, np.arange(len(states))
        return cls(nodes, np.tile(np.array([0, 1]), (len(states), 1)), depths, steps)


@compiled
def grow(
    states: np.ndarray,
    edges: np.ndarray,
    patterns: Patterns,
    direction: int,
    halves: Halves,
    width: int,
    expected: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Take one step at these sites as a guide expects, or every step without one."""
    ranks = np.empty(width, np.float32)
    visited = np.zeros(patterns.costs.shape[1], np.int64)
    share, visit = _GUIDE_SHARE if len(expected) else 0.0, 0
    for site in range(first, last):
        nodes, cells = halves.nodes[site], patterns.cells[direction, site]
        costs, most = patterns.costs[patterns.units[site]], patterns.most[site]
        for _ in range(min(halves.steps[site], 1) if share else halves.steps[site]):
            start, end = halves.live[site]
            kept, worst, floor = 0, wide(0), -np.inf
            for parent in range(start, end):
                half = nodes[parent]
                if half.place == halves.depths[site]:
                    continue
                score, state, visit = half.score + 0.0, wide(half.state), visit + 1
                while score + _FOR_A_PLACE * (half.place + 1) > floor:
                    for index in range(states[state]["first"], states[state + 1]["first"]):
                        edge = edges[index]
                        seen, visited[edge.symbol] = visited[edge.symbol] == visit, visit
                        total = score + (1 - share) * edge.log_prob
                        if seen or total + _FOR_A_PLACE * (half.place + 1) <= floor:
                            continue
                        place = place_after(cells, most, costs, half.place, edge.symbol)
                        free = half.free + 1 if place == half.place else 0
                        if edge.symbol == UNKNOWN:  # between two gaps: it is the same for all
                            total = half.score
                        elif share:
                            column = min(edge.symbol, expected.shape[1] - 1)
                            total += share * expected[half.row, column]
                        rank = total + _FOR_A_PLACE * place
                        if place < 0 or free > _FREE_IN_A_ROW or rank <= floor:
                            continue
                        spot = kept if kept < width else worst
                        new, ranks[spot] = nodes[end + spot], rank
                        new.parent, new.symbol, new.state = parent, edge.symbol, edge.target
                        new.place, new.free, new.score = place, free, total
                        kept = min(kept + 1, width)
                        if kept == width:
                            worst = np.argmin(ranks)
                            floor = ranks[worst]
                    if state == 0:
                        break
                    score += (1 - share) * states[state]["backoff"]
                    state = wide(states[state]["shorter"])
            # Best first, so that the next step's floor rises early.
            order = np.argsort(-ranks[:kept])
            if share and kept:
                order = order[: max(_FEWEST, np.sum(ranks[:kept] > ranks[order[0]] - _MARGIN))]
            nodes[end : end + len(order)] = nodes[end : end + kept][order]
            halves.live[site, 0], halves.live[site, 1] = end, end + len(order)
            halves.steps[site] -= 1


@compiled
def frontier(halves: Halves, width: int) -> tuple[np.ndarray, np.ndarray]:
    """For a guide to follow: the parent's row and the symbol of each half that can still grow."""
    rows, symbols = np.empty((2, len(halves.nodes) * width), np.int64)
    count = 0
    for site, nodes in enumerate(halves.nodes):
        for half in nodes[halves.live[site, 0] : halves.live[site, 1]]:
            if halves.steps[site] and half.place < halves.depths[site]:
                rows[count], symbols[count], half.row = nodes[half.parent].row, half.symbol, count
                count += 1
    return rows[:count], symbols[:count]
