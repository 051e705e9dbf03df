"""The character network, which scores any reading and steers the counts' search of long gaps."""

from birnn.language.sources.characters.source import Characters

__all__ = ["Characters"]
