"""`birnn.Corrector`: the user's text in, its corrections out."""

import copy
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, groupby
from operator import itemgetter

from birnn.correct import learning
from birnn.correct.batches import Batch, batches
from birnn.correct.channel import Channel
from birnn.correct.confusions import Confusions
from birnn.correct.evidence import gather
from birnn.correct.language import FOREIGN, Language
from birnn.correct.numbers import alters_numbers
from birnn.correct.profile import Profile
from birnn.correct.results import Change, Correction
from birnn.correct.scoring import scored_changes
from birnn.correct.view import View
from birnn.correct.writing import quote_forms
from birnn.documents import passage
from birnn.errors import InputError
from birnn.language import Model
from birnn.text import StrPath
from birnn.text.folding import fold
from birnn.text.streams import in_parts

MIN_SCORE = 0.4  # a change that is not right often leaves a fault no worse
SAMPLE = 300_000  # the most characters to learn from


class Corrector:
    """Mends the faults of OCR and handwriting recognition, which nobody has marked.

    >>> Corrector.from_pretrained().correct("She opened tbe door.").corrected
    'She opened the door.'

    It never changes, so threads can share it. Without a profile, each call learns one from the
    text that it is given.
    """

    def __init__(self, model: Model, profile: Profile | None = None) -> None:
        self.model, self._language = model, Language(model)
        self._adopt(profile)

    @classmethod
    def from_pretrained(
        cls, path: StrPath | None = None, *, profile: StrPath | None = None
    ) -> "Corrector":
        """Open a folder that `birnn train` made, or the bundled English model."""
        return cls(Model.load(path), None if profile is None else Profile.load(profile))

    def learn(
        self,
        texts: Iterable[str] = (),
        *,
        examples: Iterable[tuple[str, str]] = (),
        continuous: bool = True,
    ) -> "Corrector":
        """A corrector with the profile of these texts, and of pairs of read and true text."""
        texts = [texts] if isinstance(texts, str) else texts
        sample = [text[:SAMPLE] for text in sample_of(iter(texts))]
        examples, adapt = list(examples), self.model.script.adapt
        pairs = [(adapt(fold(read)), adapt(fold(true))) for read, true in examples]
        taught = Confusions.between(pairs) if any(true for _, true in pairs) else None
        views = [View(self._language, b.source) for b in batches(sample, continuous=continuous)]
        profile = learning.learn(self._language, views, taught)
        quotes = quote_forms("\n".join(["", *sample, *(true for _, true in examples)]))
        learned = copy.copy(self)
        learned._adopt(replace(profile, quotes=quotes))
        return learned

    def correct(self, text: str, *, min_score: float = MIN_SCORE) -> Correction:
        """Make the changes that are at least that likely to be right."""
        [correction] = self.correct_many([text], min_score=min_score)
        return correction

    def correct_many(
        self, texts: Iterable[str], *, min_score: float = MIN_SCORE, continuous: bool = True
    ) -> Iterator[Correction]:
        """Yield a correction for each text, reading ahead in batches.

        `continuous` texts are the lines of one document, and sentences run on through them.
        """
        check_min_score(min_score)
        corrector, rest = self, iter(texts)
        if self.profile is None:
            sample = sample_of(rest)
            corrector, rest = self.learn(sample, continuous=continuous), chain(sample, rest)
        changes: list[Change] = []
        for batch in batches(rest, continuous=continuous):
            for piece, own in zip(batch.pieces, corrector._by_piece(batch, min_score), strict=True):
                changes += own
                if piece.joint:
                    yield Correction(piece.text, changes)
                    changes = []

    def can_read(self, text: str) -> bool:
        """Whether most of the text is in the model's language. What is not is left alone."""
        view = View(self._language, text[:SAMPLE])
        foreign = self._language.familiarity(view.text) < FOREIGN
        return not self.model.script.is_foreign(view.text) and foreign.mean() < 0.5

    def _adopt(self, profile: Profile | None) -> None:
        self.profile, self.known = profile, profile or Profile()
        language = self._language
        self._channel = Channel(self.known.confusions, language.alphabet, language.writable)

    def _by_piece(self, batch: Batch, min_score: float) -> list[list[Change]]:
        starts = list(
            accumulate((len(piece.source) for piece in batch.pieces), initial=batch.start)
        )
        found: list[list[Change]] = [[] for _ in batch.pieces]
        for start, end, text, score in self._changes(batch.source, min_score):
            if 0 <= (number := bisect_right(starts, start) - 1) < len(found):
                piece = batch.pieces[number]
                shift = piece.start - starts[number]
                if end + shift <= piece.end:
                    found[number].append(Change(start + shift, end + shift, text, score))
        return found

    def _changes(self, source: str, min_score: float) -> Iterator[Change]:
        view, quotes = View(self._language, source), self.known.quotes
        evidence = gather(view, self._channel, self.known.words)
        for number, scored in groupby(scored_changes(evidence), itemgetter(0)):
            site = evidence.readings.sites[number]
            made = [
                (passage.Change(start - site.start, end - site.start, text), Change(*typed, score))
                for _, (start, end, text, score) in scored
                if score >= min_score
                and (typed := view.to_source(passage.Change(start, end, text), quotes))
            ]
            # Some of a reading's changes can alter a number that all of them would keep.
            reading = passage.apply(site.readings[0], [edit for edit, _ in made])
            if not any(alters_numbers(view.text, site.start, site.end, [reading])):
                yield from (change for _, change in made)


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise InputError(f"min-score must be 0 to 1, not {min_score}")


def sample_of(texts: Iterator[str]) -> list[str]:
    """Take the first texts, as many as are learned from."""
    return next(in_parts(texts, lambda text: len(text) + 1, SAMPLE), [])
