"""One blank as the word network sees it."""

from collections.abc import Sequence

import numpy as np

from birnn.fill.heads import largest
from birnn.fill.sites import Site
from birnn.fill.words.trained import Words
from birnn.text.folding import LOST

_UNLISTED = -6.0  # a word's log-share of its shape


class Blank:
    """A blank among tokens. In `l'____` or `____'s`, it is only a part of its own."""

    def __init__(self, words: Words, site: Site) -> None:
        self.words = words
        joined = [next(words.joined.finditer(side.after))[0] for side in site.sides]
        self.end, self.start = joined[0], joined[1][::-1]
        # Where the text is lost, reading starts afresh, as it did at each window in training.
        before = words.vocabulary.ids(site.before.removesuffix(self.start).lstrip(LOST))
        after = words.vocabulary.ids(site.after.removeprefix(self.end).rstrip(LOST))
        self.contexts = before or [0], after[::-1] or [0]  # in each direction's order

    def hear(self, head: np.ndarray) -> None:
        """Take each token's log-probability from both sides, given what is known of this one."""
        fitting = self.words.fitting(self.start, self.end)
        is_partial = (self.start or self.end) and len(fitting)
        self.head = head - np.logaddexp.reduce(head[fitting]) if is_partial else head

    def best(self, count: int) -> list[str]:
        fitting, tokens = self.words.fitting(self.start, self.end), self.words.vocabulary.tokens
        best = fitting[largest(self.head[fitting], count)].tolist()
        return [tokens[number].removeprefix(self.start).removesuffix(self.end) for number in best]

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        firsts = [self.ids(text)[0] for text in texts]
        return self.head[firsts] + _UNLISTED * self.unlisted(texts)

    def ids(self, text: str) -> list[int]:
        vocabulary, whole = self.words.vocabulary, self.start + text + self.end
        number = vocabulary.classes.get(whole)
        return [number] if number else vocabulary.ids(whole) or [0]

    def unlisted(self, texts: Sequence[str]) -> np.ndarray:
        classes = self.words.vocabulary.classes
        return np.array([self.start + text + self.end not in classes for text in texts])
