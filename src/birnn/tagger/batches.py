"""Training batches: shuffled sentences, with their labels as numbers."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from birnn.tagger.examples import Example
from birnn.tagger.objective import IGNORED
from birnn.tagger.spans import UNLABELLED
from birnn.tagger.vocabulary import Vocabulary

BATCH_WORDS = (512, 1024)  # for a small file, and for a large one
_STEPS_OF_A_LONG_EPOCH = 200
_MOST_HINTS = 255  # of a column; rarer ones share a class


class Batches:
    def __init__(
        self, examples: Sequence[Example], vocabulary: Vocabulary, labels: Sequence[str], seed: int
    ) -> None:
        self._sentences, self._vocabulary, self._seed = (
            [e.words for e in examples],
            vocabulary,
            seed,
        )
        self._lengths = np.array([len(words) for words in self._sentences])
        words = self._lengths.sum()
        size = np.clip(words // _STEPS_OF_A_LONG_EPOCH, *BATCH_WORDS)
        self.in_an_epoch = int(np.clip(words // size, 1, len(examples)))
        numbers = {label: number for number, label in enumerate(labels)}
        numbers[UNLABELLED] = IGNORED
        rows = [[numbers[label] for example in examples for label in example.labels]]
        self.hint_classes = []
        for column in zip(*(example.hints for example in examples), strict=True):
            common = Counter(chain(*column)).most_common(_MOST_HINTS)
            if len(common) > 1:
                numbers = {hint: number for number, (hint, _) in enumerate(common, 1)}
                rows.append([numbers.get(hint, 0) for hint in chain(*column)])
                self.hint_classes.append(len(common) + 1)
        self._targets = np.split(np.array(rows), self._lengths.cumsum()[:-1], axis=1)
        self._epoch, self._groups = 0, self._shuffled(0)

    def __getitem__(self, index: int) -> tuple[Tensor, ...]:
        epoch, place = divmod(index, self.in_an_epoch)
        if epoch != self._epoch:
            self._epoch, self._groups = epoch, self._shuffled(epoch)
        group = self._groups[place % len(self._groups)]
        targets = torch.from_numpy(np.hstack([self._targets[member] for member in group]))
        return targets, *self._vocabulary.encode([self._sentences[member] for member in group])

    def _shuffled(self, epoch: int) -> list[np.ndarray]:
        """Groups with equal numbers of words, of sentences roughly alike in length."""
        random = np.random.default_rng([self._seed, epoch])
        order = np.argsort(self._lengths * random.lognormal(0, 0.5, len(self._lengths)))
        ends = self._lengths[order].cumsum()
        cuts = np.searchsorted(ends, np.linspace(0, ends[-1], self.in_an_epoch + 1)[1:-1])
        groups = [group for group in np.split(order, cuts) if len(group)]
        return [groups[index] for index in random.permutation(len(groups))]
