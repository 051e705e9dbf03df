"""All the sites' readings as rows of one table, so that evidence is gathered in arrays."""

from functools import cached_property
from itertools import compress
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from birnn.correct.edits import differences
from birnn.correct.language import Rivals
from birnn.correct.sites import Draft, Site

_CONTEXT = 48


class Fault(NamedTuple):
    """Where a reading differs from the text as read, and the characters read on either side."""

    printed: str
    read: str
    before: str
    after: str


class Faults(NamedTuple):
    faults: list[Fault]
    rows: np.ndarray  # the reading that supposes each


class Readings:
    def __init__(self, draft: Draft, sites: list[Site]) -> None:
        self.draft, self.sites = draft, sites
        self.texts = [text for site in sites for text in site.readings]
        sizes = np.array([len(site.readings) for site in sites], np.int64)
        self.owners = np.repeat(np.arange(len(sites)), sizes)
        self.firsts = sizes.cumsum() - sizes  # the rows of the text as read
        self.places = np.array([(site.start + site.end) // 2 for site in sites])

    def __len__(self) -> int:
        return len(self.texts)

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """Each reading's probability within its site."""
        odds = np.exp(self.behind(scores))
        return odds / np.add.reduceat(odds, self.firsts)[self.owners]

    def behind(self, scores: np.ndarray) -> np.ndarray:
        return scores - np.maximum.reduceat(scores, self.firsts)[self.owners]

    def relative(self, values: np.ndarray) -> np.ndarray:
        """To the text as read."""
        return values - values[self.firsts][self.owners]

    def only(self, kept: np.ndarray) -> tuple["Readings", np.ndarray]:
        """Those rows, with the text as read at the sites that keep a rival; and which they were."""
        kept = kept.copy()
        kept[self.firsts] = False
        kept[self.firsts] = np.add.reduceat(kept, self.firsts) > 0
        flags = kept.tolist()
        sites = [
            Site(
                *site[:4], list(compress(site.readings, flags[first : first + len(site.readings)]))
            )
            for site, first in zip(self.sites, self.firsts.tolist(), strict=True)
            if flags[first]
        ]
        fewer = Readings(self.draft, sites)
        faults, rows = self.faults
        fewer.faults = Faults(
            list(compress(faults, kept[rows])), kept.cumsum()[rows[kept[rows]]] - 1
        )
        return fewer, kept

    @cached_property
    def faults(self) -> Faults:
        faults, rows = [], []
        for site, first in zip(self.sites, self.firsts.tolist(), strict=True):
            read = site.readings[0]
            padded = self.draft.read[site.start - 1] + read + self.draft.read[site.end]
            for row, reading in enumerate(site.readings[1:], first + 1):
                for start, end, text in differences(read, reading):
                    faults.append(Fault(text, read[start:end], padded[start], padded[end + 1]))
                    rows.append(row)
        return Faults(faults, np.array(rows, np.int64))

    def summed(self, values: np.ndarray | list[float]) -> np.ndarray:
        """Over each reading's faults."""
        return np.bincount(self.faults.rows, values, len(self))

    def in_words(self) -> Rivals:
        """Whole, with the draft on either side."""
        draft = self.draft.text
        before = [draft[max(site.first - _CONTEXT, 0) : site.first] for site in self.sites]
        after = [draft[site.last : site.last + _CONTEXT] for site in self.sites]
        return Rivals(before, after, self.owners, self.texts)

    @cached_property
    def trimmed(self) -> Rivals:
        """What a site's readings have in common is taken for context."""
        rivals = self.in_words()._replace(readings=[])
        for number, site in enumerate(self.sites):
            head = commonprefix(site.readings)  # noqa: RUF071
            tails = [reading[len(head) :][::-1] for reading in site.readings]
            tail = commonprefix(tails)  # noqa: RUF071
            rivals.before[number] += head
            rivals.after[number] = tail[::-1] + rivals.after[number]
            rivals.readings.extend(text[len(tail) :][::-1] for text in tails)
        return rivals
