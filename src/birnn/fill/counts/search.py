"""Scoring and beam search on an n-gram automaton, in whichever direction it reads."""

import heapq
from typing import Any

import numpy as np

from birnn.kernels.jit import compiled
from birnn.text.alphabet import BOUNDARY, PAD, UNKNOWN

# Numba needs one integer type for each variable, and its `int()` does not widen.
_wide: Any = np.int64


@compiled
def _step(states: np.ndarray, edges: np.ndarray, state: int, symbol: int) -> tuple[float, int]:
    """A symbol's log-probability and the state after it. An unknown one ends the context."""
    total = 0.0
    while symbol != UNKNOWN:
        low, end = states[state]["first"], states[state + 1]["first"]
        high = end
        while low < high:
            middle = (low + high) >> 1
            if edges[middle]["symbol"] < symbol:
                low = middle + 1
            else:
                high = middle
        if low < end and edges[low]["symbol"] == symbol:
            return total + edges[low]["log_prob"], _wide(edges[low]["target"])
        if state == 0:
            break
        total += states[state]["backoff"]
        state = states[state]["shorter"]
    return 0.0, 0


@compiled
def _state_after(states: np.ndarray, edges: np.ndarray, context: np.ndarray) -> int:
    state = _wide(0)
    for symbol in context:
        state = _step(states, edges, state, symbol)[1]
    return state


@compiled
def score_rows(
    states: np.ndarray, edges: np.ndarray, context: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The log-probability of each symbol of each padded row, read after the context."""
    log_probs = np.zeros(rows.shape, np.float32)
    start = _state_after(states, edges, context)
    for row in range(rows.shape[0]):
        state = start
        for column in range(rows.shape[1]):
            if rows[row, column] == PAD:
                break
            log_probs[row, column], state = _step(states, edges, state, rows[row, column])
    return log_probs


@compiled
def beam_search(
    states: np.ndarray,
    edges: np.ndarray,
    context: np.ndarray,
    lengths: np.ndarray,
    allowed: np.ndarray,
    known: np.ndarray,
    width: int,
) -> np.ndarray:
    """The likeliest joint readings of some gaps, as padded rows with a boundary after each gap.

    Gap g takes `lengths[g, 0]` to `lengths[g, 1]` symbols from `allowed[g]`, and the padded row
    `known[g]` follows it. Readings of different lengths compete once they have read that row.
    """
    columns = len(lengths)
    for gap in range(len(lengths)):
        columns += lengths[gap, 1]
    # Column 0 of a row holds how many symbols follow it.
    rows = np.zeros((width, columns + 1), np.int32)
    spare, closed_rows = np.zeros_like(rows), np.zeros_like(rows)
    beam = [(0.0, 0, _state_after(states, edges, context), 0)]  # score, row, state, new symbol
    visited = np.zeros(allowed.shape[1], np.int64)
    visit = 0
    for gap in range(len(lengths)):
        closed = beam[:0]
        closed_floor = -np.inf
        for length in range(1, lengths[gap, 1] + 1):
            grown = beam[:0]
            floor = closed_floor
            for score, row, state, _ in beam:
                visit += 1
                while score > floor:
                    for index in range(states[state]["first"], states[state + 1]["first"]):
                        symbol = _wide(edges[index]["symbol"])
                        total = score + edges[index]["log_prob"]
                        if total > floor and visited[symbol] != visit and allowed[gap, symbol]:
                            entry = (total, row, _wide(edges[index]["target"]), symbol)
                            floor = max(floor, _keep_best(grown, entry, width))
                        visited[symbol] = visit
                    if state == 0:
                        break
                    score += states[state]["backoff"]
                    state = _wide(states[state]["shorter"])
            beam = _best_first(grown)
            for place in range(len(beam)):
                score, row, state, symbol = beam[place]
                _append(spare, place, rows, row, symbol)
                beam[place] = (score, place, state, symbol)
            rows, spare = spare, rows
            if length < lengths[gap, 0]:
                continue
            for score, row, state, _ in beam:
                for column in range(known.shape[1]):
                    if known[gap, column] == PAD or score <= closed_floor:
                        break
                    log_prob, state = _step(states, edges, state, known[gap, column])
                    score += log_prob
                if score > closed_floor:
                    place = len(closed) if len(closed) < width else closed[0][1]
                    _append(closed_rows, place, rows, row, BOUNDARY)
                    closed_floor = _keep_best(closed, (score, place, state, 0), width)
        beam = _best_first(closed)
        rows, closed_rows = closed_rows, rows
    return rows[: len(beam), 1:]


@compiled
def _keep_best(heap: list, entry: tuple, width: int) -> float:
    """Add an entry, dropping the worst from a full heap. Returns the score to beat from now on."""
    if len(heap) < width:
        heapq.heappush(heap, entry)
    else:
        heapq.heapreplace(heap, entry)
    return heap[0][0] if len(heap) == width else -np.inf


@compiled
def _best_first(heap: list) -> list:
    return [heapq.heappop(heap) for _ in range(len(heap))][::-1]


@compiled
def _append(target: np.ndarray, place: int, source: np.ndarray, row: int, symbol: int) -> None:
    for column in range(source.shape[1]):
        target[place, column] = source[row, column]
    target[place, 0] += 1
    target[place, target[place, 0]] = symbol
