"""The user's own texts, which propose readings and show parallels. No model folder holds them."""

from birnn.language.sources.corpus.index import Index
from birnn.language.sources.corpus.parallels import Library, Parallel
from birnn.language.sources.corpus.source import CorpusSource

__all__ = ["CorpusSource", "Index", "Library", "Parallel"]
