"""Filling the gaps in a text, with a model trained on the user's own corpus."""

from birnn.fill.evaluation import Evaluation, evaluate
from birnn.fill.filler import Filler
from birnn.fill.results import Candidate, FilledGap, Result
from birnn.fill.trainer import train

__all__ = ["Candidate", "Evaluation", "FilledGap", "Filler", "Result", "evaluate", "train"]
