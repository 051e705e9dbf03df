"""How many words the tagger reads at a time."""

from collections.abc import Callable, Iterable, Iterator

from birnn.text.streams import Item, in_parts

CHUNK_WORDS = 8192


def chunks(items: Iterable[Item], words: Callable[[Item], int]) -> Iterator[list[Item]]:
    return in_parts(items, lambda item: words(item) or 1, CHUNK_WORDS)
