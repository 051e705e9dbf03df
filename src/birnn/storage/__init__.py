"""One model folder for every kind of model."""

from birnn.storage.arrays import Arrays, prefixed, section
from birnn.storage.folder import ModelFolder
from birnn.storage.saved import DamageError, Saved

__all__ = ["Arrays", "DamageError", "ModelFolder", "Saved", "prefixed", "section"]
