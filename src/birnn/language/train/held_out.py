"""Setting text aside by a hash of its content, so that duplicates never straddle the split."""

import numpy as np

from birnn.kernels.jit import compiled
from birnn.text.alphabet import BOUNDARY, UNKNOWN

_SHARE = 0.08
_ENOUGH = 50_000
_LONGEST_PIECE = 2_000


def hold_out(text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The training part, which reuses the text's memory, and the held-out part.

    Whole lines are held out, or pieces of very long ones. A text that is one line over and
    over has nothing to spare, and is returned as both.
    """
    longest = int(np.clip(len(text) // 4, 8, _LONGEST_PIECE))
    ends, hashes = _pieces(text, longest)
    rank = int(len(hashes) * min(_SHARE, _ENOUGH / len(text)))
    held = hashes <= np.partition(hashes, rank)[rank]
    if held.mean() > 0.5:
        held = ~held if not held.all() else hashes < hashes.max()
    if not held.any():
        return text, text
    pieces = []
    kept = read = 0
    for index in np.flatnonzero(held):
        start, end = int(ends[index - 1]) if index else 1, int(ends[index])
        starts_line = text[start - 1] == BOUNDARY
        pieces += [
            np.array([BOUNDARY if starts_line else UNKNOWN], text.dtype),
            text[start:end].copy(),
        ]
        text[kept : kept + start - read] = text[read:start]
        kept, read = kept + start - read, end
        if not (starts_line and pieces[-1][-1] == BOUNDARY):
            text[kept] = UNKNOWN
            kept += 1
    text[kept : kept + len(text) - read] = text[read:]
    held_out = np.concatenate(pieces)
    doubled = np.append(False, (held_out[1:] == BOUNDARY) & (held_out[:-1] == BOUNDARY))
    return text[: kept + len(text) - read], held_out[~doubled]


@compiled
def _pieces(text: np.ndarray, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each piece ends, and its hash."""
    capacity = len(text) // longest + 1
    for symbol in text:
        capacity += symbol == BOUNDARY
    ends, hashes = np.empty(capacity, np.uint32), np.empty(capacity, np.uint32)
    count, length, mixed = 0, 0, np.uint64(0)
    for position in range(1, len(text)):
        mixed = (mixed + np.uint64(text[position])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
        length += 1
        if text[position] == BOUNDARY or length == longest:
            ends[count], hashes[count] = position + 1, mixed >> np.uint64(32)
            count, length, mixed = count + 1, 0, np.uint64(0)
    return ends[:count], hashes[:count]
