"""Label each word of a sentence with the notebook's network."""

from birnn.tagger.scores import Scores
from birnn.tagger.spans import find_spans
from birnn.tagger.tagger import Tagger
from birnn.tagger.trainer import train

__all__ = ["Scores", "Tagger", "find_spans", "train"]
