"""A model of a language: its script, its sources of readings, and how they are weighed."""

from birnn.language.model import Model

__all__ = ["Model"]
