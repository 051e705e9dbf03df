"""Filling the gaps in a text, with a model trained on the user's own corpus."""

from birnn.fill.evaluation import Evaluation, evaluate
from birnn.fill.filler import Filler, train
from birnn.fill.options import FillOptions
from birnn.fill.results import Candidate, FilledGap, Parallel, Result, Review

__all__ = [
    "Candidate",
    "Evaluation",
    "FillOptions",
    "FilledGap",
    "Filler",
    "Parallel",
    "Result",
    "Review",
    "evaluate",
    "train",
]
