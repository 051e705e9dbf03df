"""Filling the gaps in a text, with a model trained on the user's own corpus."""

from birnn.fill.filler import Filler
from birnn.fill.results import Candidate, FilledGap, Result

__all__ = ["Candidate", "FilledGap", "Filler", "Result"]
