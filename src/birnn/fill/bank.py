"""Sharing a bank of words among blanks, each word used once."""

import numpy as np

from birnn.errors import InputError
from birnn.fill.draft import Draft
from birnn.fill.joint import Answer
from birnn.kernels.jit import compiled

_SWAPS_A_PAIR = 400
_FEWEST_SWAPS, _MOST_SWAPS = 200_000, 4_000_000
_IMPOSSIBLE = -1e4


def share_out(drafts: list[Draft], answers: list[dict[int, Answer]]) -> list[dict[int, Answer]]:
    """From answers in which each blank chose among the whole bank by itself."""
    blanks = [(number, slot) for number, own in enumerate(answers) for slot in own]
    if not blanks:
        return answers
    banks = [[option.proposal.text for option in drafts[n].own[slot]] for n, slot in blanks]
    if len(blanks) > len(banks[0]):
        raise InputError(
            f"the text has {len(blanks)} blanks, and the bank only {len(banks[0])} words"
        )
    alone = [
        [answers[number][slot].probabilities.get(word, 0.0) for word in bank]
        for (number, slot), bank in zip(blanks, banks, strict=True)
    ]
    shared: list[dict[int, Answer]] = [{} for _ in answers]
    for (number, slot), bank, best, shares in zip(
        blanks, banks, *sharings(np.array(alone)), strict=True
    ):
        if bank[best] not in answers[number][slot].probabilities:
            raise InputError("the bank has too few words of the lengths that the gaps state")
        probabilities = dict.fromkeys(bank, 0.0)
        for word, share in zip(bank, shares.tolist(), strict=True):
            probabilities[word] += share
        shared[number][slot] = Answer(probabilities, bank[best])
    return shared


def sharings(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each blank's probability for each word, with no fewer words than blanks.

    Gives each blank's word in the best sharing, and its probabilities over all sharings.
    """
    from scipy.optimize import linear_sum_assignment

    blanks, words = probabilities.shape
    scores = np.zeros((words, words))  # spare words go to blanks that like them all the same
    with np.errstate(divide="ignore"):
        scores[:blanks] = np.log(probabilities).clip(min=_IMPOSSIBLE)
    _, best = linear_sum_assignment(scores, maximize=True)
    swaps = int(np.clip(_SWAPS_A_PAIR * words**2, _FEWEST_SWAPS, _MOST_SWAPS))
    draws = np.random.default_rng(0).random((swaps, 4), np.float32)
    draws[::2, 2] = draws[::2, 1]
    shares = (_visits(scores, best.copy(), draws) + 1e-9 * np.eye(words)[best])[:blanks]
    return best[:blanks], shares / shares.sum(1, keepdims=True)


@compiled
def _visits(scores: np.ndarray, held: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Gibbs sampling: three blanks pass their words round, or two swap, as often as is likely."""
    visits, size = np.zeros(scores.shape), len(held)
    for draw in draws:
        a, b, c = int(draw[0] * size), int(draw[1] * size), int(draw[2] * size)
        if a in (b, c):
            continue
        # If b is c, that is a swap.
        ring, passed = (a, b, c), (held[b], held[a] if b == c else held[c], held[a])
        gain = 0.0
        for i in range(2 if b == c else 3):
            gain += scores[ring[i], passed[i]] - scores[ring[i], held[ring[i]]]
        chance = (1 + np.tanh(gain / 2)) / 2
        for i in range(2 if b == c else 3):
            visits[ring[i], passed[i]] += chance
            visits[ring[i], held[ring[i]]] += 1 - chance
        if draw[3] < chance:
            held[a], held[b], held[c] = passed
    return visits
