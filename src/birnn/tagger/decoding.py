"""From each word's scores to the best valid labels of its sentence."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from birnn.kernels.jit import compiled
from birnn.tagger.spans import OUTSIDE, Scheme


class Decoder:
    def __init__(self, labels: Sequence[str]) -> None:
        self.labels, self.scheme = list(labels), Scheme.of(labels)
        if scheme := self.scheme:
            states = [*labels, OUTSIDE]  # the last is the sentence's edge
            allowed = [[scheme.allows(previous, label) for label in states] for previous in states]
            self._transitions = np.where(allowed, 0, -np.inf)

    def decode(self, scores: np.ndarray, lengths: Sequence[int]) -> list[list[str]]:
        """`scores` has a row for each word of consecutive sentences."""
        if self.scheme:
            best = best_paths(scores, np.array(lengths, np.int64), self._transitions)
        else:
            best = scores.argmax(1)
        labels: Iterator[str] = map(self.labels.__getitem__, best.tolist())
        return [list(islice(labels, length)) for length in lengths]


@compiled
def best_paths(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm. The last row and column of `transitions` are a sentence's edges."""
    words, labels = scores.shape
    path, came_from = np.zeros(words, np.int64), np.zeros((words, labels), np.int32)
    totals = np.full((words, labels), -np.inf)
    stop = 0
    for length in lengths:
        start, stop = stop, stop + length
        for word in range(start, stop):
            for label in range(labels):
                best = transitions[labels, label] if word == start else -np.inf
                for previous in range(labels if word > start else 0):
                    total = totals[word - 1, previous] + transitions[previous, label]
                    if total > best:
                        best, came_from[word, label] = total, previous
                leaving = transitions[label, labels] if word == stop - 1 else 0.0
                totals[word, label] = best + scores[word, label] + leaving
        for word in range(stop - 1, start - 1, -1):
            last = word == stop - 1
            path[word] = totals[word].argmax() if last else came_from[word + 1, path[word + 1]]
    return path
