"""The word network, which fills whole-word blanks.

It takes one step for each word, so in the same time it learns from several times as much text
as the character network.
"""

from birnn.language.sources.words.source import Words

__all__ = ["Words"]
