"""Correcting faults that nobody marked, as OCR and handwriting recognition make them."""

from birnn.correct.corrector import Corrector
from birnn.correct.evaluation import Evaluation, evaluate
from birnn.correct.profile import Confusion, Profile
from birnn.correct.results import Change, Correction

__all__ = ["Change", "Confusion", "Correction", "Corrector", "Evaluation", "Profile", "evaluate"]
