"""`birnn train`: documents in, a model folder out."""

from birnn.language.train.trainer import train

__all__ = ["train"]
