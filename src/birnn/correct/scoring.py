"""From the evidence to changes, each with the probability that it is right.

A site's readings share their probability by a weighted sum of the evidence and one hidden layer.
A change has the share of all the readings that it leads to. A logistic model then allows for the
right reading not being among them.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.special import expit, logit

from birnn.correct.edits import differences, leads_to
from birnn.correct.evidence import Columns, Evidence, weighed
from birnn.correct.results import Change

WEIGHTS = Path(__file__).with_name("weights.json")  # from benchmarks/correcting_weights.py
_LEAST_SCORE = 0.02


@dataclass(frozen=True)
class Weights:
    of_readings: dict[str, list[float]]  # by column: its own weight, then one for each hidden unit
    of_units: list[float]
    of_changes: dict[str, float]

    def shares(self, evidence: Evidence) -> np.ndarray:
        rows = np.stack([evidence.columns[name] for name in self.of_readings], 1)
        sums = rows @ np.array(list(self.of_readings.values()))
        return evidence.readings.shares(sums[:, 0] + np.tanh(sums[:, 1:]) @ self.of_units)


@cache
def fitted() -> Weights:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights)


class Candidates(NamedTuple):
    """The changes of each site's best rival to the text as read."""

    changes: list[Change]  # in the view's text, each with its share
    rows: np.ndarray  # of that rival
    signs: Columns  # a row for each change


def candidates(evidence: Evidence, shares: np.ndarray) -> Candidates:
    readings, changes, rows = evidence.readings, [], list[int]()
    for number in np.flatnonzero(shares[readings.firsts] < 1 - _LEAST_SCORE).tolist():
        site, first = readings.sites[number], int(readings.firsts[number])
        read, *rivals = site.readings
        own = shares[first + 1 : first + len(site.readings)].tolist()
        best = own.index(max(own))
        for edit in differences(read, rivals[best]):
            pairs = zip(own, rivals, strict=True)
            share = sum(s for s, rival in pairs if s > 1e-3 and leads_to(read, edit, rival))
            changes.append(Change(site.start + edit.start, site.start + edit.end, edit.text, share))
            rows.append(first + 1 + best)
    odds = logit(np.clip([change.score for change in changes], 1e-3, 1 - 1e-3))
    signs = {name: column[rows] for name, column in evidence.columns.items()} | {
        "odds": odds,
        "high_odds": odds.clip(min=0),
        "own_size": np.array([max(c.end - c.start, len(c.text)) - 1 for c in changes]),
    }
    return Candidates(changes, np.array(rows, np.int64), signs)


def scored_changes(evidence: Evidence) -> list[tuple[int, Change]]:
    """Each after the number of its site."""
    if not evidence.readings:
        return []
    changes, rows, signs = candidates(evidence, fitted().shares(evidence))
    scores = expit(weighed(signs, fitted().of_changes)).tolist()
    sites = evidence.readings.owners[rows].tolist()
    return [
        (site, change._replace(score=round(score, 4)))
        for site, change, score in zip(sites, changes, scores, strict=True)
    ]
