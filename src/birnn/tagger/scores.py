"""Accuracy, and for spans precision, recall and F1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

from birnn.tagger.spans import UNLABELLED, Scheme


@dataclass
class _Tally:
    words: int = 0
    right: int = 0

    def add(self, verdicts: Iterable[bool | None]) -> None:
        counts = Counter(verdicts)
        self.words += counts[True] + counts[False]
        self.right += counts[True]

    @property
    def accuracy(self) -> float | None:
        return self.right / self.words if self.words else None


@dataclass
class Scores:
    """A running tally. Spans are counted if there is a `scheme`; one is right if it is exact."""

    scheme: Scheme | None
    _all: _Tally = field(default_factory=_Tally)
    _unknown: _Tally = field(default_factory=_Tally)
    _unseen: _Tally | None = None
    gold_spans: Counter[str] = field(default_factory=Counter)
    found_spans: Counter[str] = field(default_factory=Counter)
    right_spans: Counter[str] = field(default_factory=Counter)

    def add(
        self,
        gold: Sequence[str],
        found: Sequence[str],
        unseen: Sequence[bool] | None = None,
        unknown: Sequence[bool] = (),
    ) -> None:
        """`unseen` marks words that the training file lacks, `unknown` those the tagger lacks."""
        if self.scheme:
            gold_spans, found_spans = set(self.scheme.spans(gold)), set(self.scheme.spans(found))
            self.gold_spans.update(span.kind for span in gold_spans)
            self.found_spans.update(span.kind for span in found_spans)
            self.right_spans.update(span.kind for span in gold_spans & found_spans)
            gold = self.scheme.repair(gold)
        pairs = zip(gold, found, strict=True)
        right = [None if one == UNLABELLED else one == other for one, other in pairs]
        self._all.add(right)
        self._unknown.add(compress(right, unknown))
        if unseen is not None:
            self._unseen = self._unseen or _Tally()
            self._unseen.add(compress(right, unseen))

    @property
    def words(self) -> int:
        return self._all.words

    @property
    def accuracy(self) -> float:
        return self._all.right / self._all.words

    @property
    def unseen_words(self) -> int | None:
        """None where the training file's words are not at hand."""
        return self._unseen.words if self._unseen else None

    @property
    def unseen_accuracy(self) -> float | None:
        return self._unseen.accuracy if self._unseen else None

    @property
    def f1(self) -> float | None:
        """Over all spans. None for labels that mark no spans."""
        return self.of_spans()["f1"] if self.scheme else None

    def of_spans(self, kind: str | None = None) -> dict[str, float]:
        """For one kind of span, or for all."""
        right, found, gold = (
            counts.total() if kind is None else counts[kind]
            for counts in (self.right_spans, self.found_spans, self.gold_spans)
        )
        return {
            "precision": right / max(found, 1),
            "recall": right / max(gold, 1),
            "f1": 2 * right / max(found + gold, 1),
            "spans": gold,
        }

    def as_dict(self) -> dict[str, Any]:
        kinds = sorted(self.gold_spans | self.found_spans)
        return {
            "words": self.words,
            "accuracy": self.accuracy,
            "unknown_words": self._unknown.words,
            "unknown_accuracy": self._unknown.accuracy,
            "unseen_words": self.unseen_words,
            "unseen_accuracy": self.unseen_accuracy,
            **(self.of_spans() if self.scheme else dict.fromkeys(self.of_spans())),
            "labels": {kind: self.of_spans(kind) for kind in kinds},
        }
