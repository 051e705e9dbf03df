"""Reading text with an n-gram automaton, in whichever direction it was built for."""

from typing import Any

import numpy as np

from birnn.kernels.jit import compiled
from birnn.language.sources.counts.smoothing import AFTER_A_LOSS
from birnn.text.alphabet import PAD, UNKNOWN

# Numba needs one integer type for each variable, and its `int()` does not widen.
wide: Any = np.int64


@compiled
def step(states: np.ndarray, edges: np.ndarray, state: int, symbol: int) -> tuple[float, int]:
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
            return total + edges[low]["log_prob"], wide(edges[low]["target"])
        if state == 0:
            break
        total += states[state]["backoff"]
        state = states[state]["shorter"]
    return 0.0, AFTER_A_LOSS


@compiled
def states_after(states: np.ndarray, edges: np.ndarray, away: np.ndarray) -> np.ndarray:
    """The state at each site, from its padded context, which is listed away from the site."""
    reached = np.zeros(len(away), np.int64)
    for site in range(len(away)):
        for symbol in away[site, ::-1]:
            if symbol != PAD:
                reached[site] = step(states, edges, reached[site], symbol)[1]
    return reached


@compiled
def score_rows(
    states: np.ndarray, edges: np.ndarray, starts: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The log-probability of each symbol of each padded row, read from the row's state."""
    log_probs = np.zeros(rows.shape, np.float32)
    for row in range(rows.shape[0]):
        state = starts[row]
        for column in range(rows.shape[1]):
            if rows[row, column] == PAD:
                break
            log_probs[row, column], state = step(states, edges, state, rows[row, column])
    return log_probs
