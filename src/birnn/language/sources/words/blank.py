"""One blank among tokens."""

from birnn.language.sites import Site
from birnn.language.sources.words.vocabulary import Vocabulary
from birnn.text.folding import LOST


class Blank:
    """In `l'____` or `____'s`, a blank is only a part of its token."""

    def __init__(self, vocabulary: Vocabulary, site: Site) -> None:
        self.vocabulary = vocabulary
        self.start = vocabulary.joined(site.before[::-1])[::-1]
        self.end = vocabulary.joined(site.after)
        # Where the text is lost, reading starts afresh, as it did at each window in training.
        before = vocabulary.ids(site.before.removesuffix(self.start).lstrip(LOST))
        after = vocabulary.ids(site.after.removeprefix(self.end).rstrip(LOST))
        self.contexts = before or [0], after[::-1] or [0]  # in each direction's order

    def reading(self, number: int) -> str:
        return self.vocabulary.tokens[number].removeprefix(self.start).removesuffix(self.end)

    def ids(self, reading: str) -> list[int]:
        whole = self.start + reading + self.end
        number = self.vocabulary.classes.get(whole)
        return [number] if number else self.vocabulary.ids(whole) or [0]

    def is_listed(self, reading: str) -> bool:
        return self.start + reading + self.end in self.vocabulary.classes
