"""Accuracy, and for spans precision, recall and F1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from birnn.tagger.spans import Scheme, find_spans


@dataclass
class Scores:
    """A running tally. Spans are counted if there is a `scheme`; one is right if it is exact."""

    scheme: Scheme | None
    words: int = 0
    right: int = 0
    unseen_words: int = 0
    unseen_right: int = 0
    gold_spans: Counter[str] = field(default_factory=Counter)
    found_spans: Counter[str] = field(default_factory=Counter)
    right_spans: Counter[str] = field(default_factory=Counter)

    def add(self, gold: Sequence[str], found: Sequence[str], unseen: Sequence[bool] = ()) -> None:
        if self.scheme:
            gold_spans, found_spans = set(find_spans(gold)), set(find_spans(found))
            self.gold_spans.update(span.kind for span in gold_spans)
            self.found_spans.update(span.kind for span in found_spans)
            self.right_spans.update(span.kind for span in gold_spans & found_spans)
            gold = self.scheme.repair(gold)
        right = [one == other for one, other in zip(gold, found, strict=True)]
        self.words += len(right)
        self.right += sum(right)
        self.unseen_words += sum(unseen)
        self.unseen_right += sum(map(bool.__and__, right, unseen))

    @property
    def accuracy(self) -> float:
        return self.right / self.words

    @property
    def unseen_accuracy(self) -> float | None:
        return self.unseen_right / self.unseen_words if self.unseen_words else None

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
            "unseen_words": self.unseen_words,
            "unseen_accuracy": self.unseen_accuracy,
            **(self.of_spans() if self.scheme else dict.fromkeys(self.of_spans())),
            "labels": {kind: self.of_spans(kind) for kind in kinds},
        }
