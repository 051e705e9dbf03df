"""The words that recur in a document. A name that the model never met is likely the second time."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from birnn.correct.language import Language
from birnn.correct.readings import Readings
from birnn.correct.sites import Draft, Site

_SHARE = 0.1  # of a word's probability that comes from the document
_DISCOUNT = 0.5
_ROUNDS, _WEIGHT = 3, 0.8
_SHORTEST_NAME = 5
_UNFAMILIAR = 4.0  # in nats: how much commoner in the document than the counts expect
_MOST_NAMES = 2000
_NOTHING = "(?!)"


class Vocabulary:
    """The words of one draft, and those that were learned before it."""

    def __init__(self, language: Language, draft: Draft, learned: Mapping[str, float]) -> None:
        self.language, self.draft, self.learned = language, draft, learned
        script = language.script
        self._word = re.compile(rf"(?=[^\W\d]){script.word}" if script.spaced else _NOTHING)
        self.read = Counter(self._word.findall(draft.read))
        self._size = max(self.read.total(), learned.get("", 0)) + 500  # lest a line say much

    def with_names(self, sites: list[Site]) -> list[Site]:
        """The sites, with readings in which a word gives way to a recurring one like it."""
        learned = Counter({word: round(count) for word, count in self.learned.items()})
        counts = Counter(self._word.findall(self.draft.text)) | self.read | learned
        names = [w for w, count in counts.items() if count >= 2 and len(w) >= _SHORTEST_NAME]
        gains = self._gains(np.array([counts[w] for w in names]), self._expected(names))
        names = [names[n] for n in np.argsort(-gains)[:_MOST_NAMES] if gains[n] > _UNFAMILIAR]
        doubtful = [
            (word, site.readings)
            for site in sites
            for token in site.readings[0].split()
            if len(word := token.strip(".,;:!?\"'()")) >= _SHORTEST_NAME - 1
        ]
        if not names or not doubtful:
            return sites
        words = [word for word, _ in doubtful]
        distances = process.cdist(
            words, names, scorer=Levenshtein.distance, score_cutoff=2, dtype=np.uint8
        )
        for number, name in np.argwhere(distances <= 2).tolist():
            word, readings = doubtful[number]
            reading = readings[0].replace(word, names[name])
            close = distances[number, name] <= len(word) // 4
            if close and counts[names[name]] > counts[word] and reading not in readings:
                readings.append(reading)
        return sites

    def weigh(self, readings: Readings, scores: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
        """What each reading gains from its words' other uses, in nats; and the words' counts.

        The counts start as read, and then follow the readings. So `tbe` fades, however often it
        was read, since `the` explains it; a name that nothing explains stays.
        """
        numbers: dict[str, int] = {}
        uses = [
            (row, numbers.setdefault(word, len(numbers)))
            for row, text in enumerate(readings.texts)
            for word in self._word.findall(text)
        ]
        rows, words = np.array(uses, np.int64).reshape(-1, 2).T
        _, at_site = np.unique(readings.owners[rows] * len(numbers) + words, return_inverse=True)
        expected = self._expected(list(numbers))[words]
        learned = np.array([self.learned.get(word, 0) for word in numbers])
        shares = np.isin(np.arange(len(readings)), readings.firsts).astype(float)
        elsewhere = np.array([self.read[word] for word in numbers]) - np.bincount(
            words, shares[rows], len(numbers)
        )
        for _ in range(_ROUNDS):
            counts = elsewhere + np.bincount(words, shares[rows], len(numbers))
            others = (
                np.maximum(counts, learned)[words] - np.bincount(at_site, shares[rows])[at_site]
            )
            gains = np.bincount(rows, self._gains(others, expected), len(readings))
            shares = readings.shares(scores + _WEIGHT * gains)
        return gains, {**self.read, **dict(zip(numbers, counts.tolist(), strict=True))}

    def _expected(self, words: list[str]) -> np.ndarray:
        """Uses of each in a text of this size, by the counts."""
        return self._size * np.exp(
            self.language.totals([f"{word} " for word in words]).clip(min=-50).astype(float)
        )

    @staticmethod
    def _gains(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return np.log1p(_SHARE * (counts - _DISCOUNT).clip(min=0) / expected)
