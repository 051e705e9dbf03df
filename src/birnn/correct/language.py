"""What correcting asks of a model."""

import re
import unicodedata
from collections.abc import Sequence, Sized
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d

from birnn.language import Model
from birnn.language.bare import ACCENTS
from birnn.language.sources.characters import Characters
from birnn.language.sources.counts import Counts
from birnn.language.sources.counts.reading import score_rows, states_after
from birnn.language.sources.counts.smoothing import Automaton
from birnn.language.sources.reader import Reader
from birnn.language.sources.words import Words
from birnn.text.alphabet import RESERVED, UNKNOWN
from birnn.text.folding import EXPANSION_END, EXPANSION_START

_CONTEXT, _BEYOND, _TOKENS_BEYOND = 16, 8, 3  # read before a reading, and scored after it
_STRETCH = 101  # characters over which familiarity is taken
FOREIGN = 0.6  # a lower familiarity is that of another language, or of none
_SITES_AT_ONCE = 512
_RARE_SHARE = 2e-4  # of the corpus's characters
_ACCENTED = re.compile(rf"(\w)[{ACCENTS}]+")


class Rivals(NamedTuple):
    """Readings of many places. Reading `i` stands between `before` and `after` of `owners[i]`."""

    before: list[str]
    after: list[str]
    owners: np.ndarray  # in order
    readings: list[str]


class _Side(NamedTuple):
    """Rivals as padded symbols, in the order in which one direction reads them."""

    contexts: np.ndarray
    context_lengths: np.ndarray
    rows: np.ndarray  # a reading, and the text beyond it
    row_lengths: np.ndarray
    lengths: np.ndarray  # of the readings alone


class Language:
    def __init__(self, model: Model) -> None:
        self.script, self.alphabet = model.script, model.script.alphabet
        counts = model.source(Counts)
        self.automata = counts.automata
        self._network = model.source(Characters).reader
        self._words = next((source for source in model.sources if isinstance(source, Words)), None)
        seen = counts.trie.counts[1 : len(self.alphabet) + 1]
        self._unigrams = np.log((seen + 1) / seen.sum())
        unwritten = RESERVED + EXPANSION_START + EXPANSION_END
        self.writable = np.array([c not in unwritten for c in self.alphabet.symbols]) & (seen > 1)
        rare = compress(self.alphabet.symbols, seen < _RARE_SHARE * seen.sum())
        decomposed = {c: _ACCENTED.fullmatch(unicodedata.normalize("NFD", c)) for c in rare}
        self.rare_accents = {c: parts[1] for c, parts in decomposed.items() if parts}  # to bare

    def totals(self, texts: Sequence[str], before: str = " ") -> np.ndarray:
        """The counts' log-probability of each short text.

        After a space alone, that is as something new; after lost text and a space, by frequency.
        """
        if not texts:
            return np.zeros(0)
        starts = np.repeat(self.states_after([before]), len(texts))
        return score_rows(*self.automata[0], starts, self.alphabet.encode(texts)).sum(1)

    def states_after(self, texts: Sequence[str]) -> np.ndarray:
        return states_after(*self.automata[0], self.alphabet.encode([t[::-1] for t in texts]))

    def familiarity(self, text: str) -> np.ndarray:
        """Around each character, how much better the counts do than letter frequencies, in nats."""
        symbols = self.alphabet.ids(text)
        [log_probs] = score_rows(*self.automata[0], np.zeros(1, np.int64), symbols[None])
        # The floor keeps a few faults from making a line look foreign.
        gains = (log_probs - self._unigrams[symbols]).clip(min=-1) * (symbols != UNKNOWN)
        return uniform_filter1d(gains, _STRETCH, mode="constant", cval=FOREIGN + 0.2)

    def automata_of(self, text: str) -> list[Automaton]:
        """Counts of a text itself. They keep no longer n-gram that it has only once."""
        symbols = self.alphabet.ids(text).astype(np.uint16)
        return Counts.of(symbols, len(self.alphabet), 1 << 30).automata

    def by_counts(
        self, rivals: Rivals, automata: list[Automaton] | None = None
    ) -> list[np.ndarray]:
        """For each direction, the log-probabilities of each reading and the text beyond it."""
        steps = []
        for automaton, side in zip(automata or self.automata, self._sides(rivals), strict=True):
            states = states_after(*automaton, side.contexts[:, ::-1].copy())
            steps.append(score_rows(*automaton, states[rivals.owners], side.rows))
        return steps

    def by_network(self, rivals: Rivals) -> list[np.ndarray]:
        sides = enumerate(self._sides(rivals))
        return [_heard(self._network, direction, side, rivals.owners) for direction, side in sides]

    def by_words(self, rivals: Rivals) -> np.ndarray | None:
        """The word network's mean of both directions, with the counts spelling what it lacks."""
        if self._words is None:
            return None
        vocabulary = self._words.vocabulary
        tokens = list(map(vocabulary.pattern.findall, rivals.readings))
        unlisted = list({t for own in tokens for t in own} - vocabulary.classes.keys())
        spellings = dict(zip(unlisted, self.totals([f"{t} " for t in unlisted]), strict=True))
        totals = np.array([sum(spellings.get(t, 0.0) for t in own) for own in tokens])
        ids = [list(map(vocabulary.number, own)) for own in tokens]
        around = [
            [vocabulary.ids(text) or [0] for text in texts]
            for texts in (rivals.before, rivals.after)
        ]
        for direction, way in enumerate((1, -1)):
            contexts = [context[::way] for context in around[direction]]
            beyond = [context[::way][:_TOKENS_BEYOND] for context in around[1 - direction]]
            rows = [own[::way] + beyond[n] for own, n in zip(ids, rivals.owners, strict=True)]
            side = _Side(
                _padded(contexts), _lengths(contexts), _padded(rows), _lengths(rows), _lengths(ids)
            )
            totals += _heard(self._words.reader, direction, side, rivals.owners).sum(1) / 2
        return totals

    def _sides(self, rivals: Rivals) -> list[_Side]:
        encode, lengths = self.alphabet.encode, _lengths(rivals.readings)
        sides = []
        for way, near, far in ((1, rivals.before, rivals.after), (-1, rivals.after, rivals.before)):
            contexts = [text[::way][-_CONTEXT:] for text in near]
            beyond = [text[::way][:_BEYOND] for text in far]
            pairs = zip(rivals.readings, rivals.owners.tolist(), strict=True)
            rows = [reading[::way] + beyond[owner] for reading, owner in pairs]
            sides.append(
                _Side(encode(contexts), _lengths(contexts), encode(rows), _lengths(rows), lengths)
            )
        return sides


@torch.inference_mode()
def _heard(reader: Reader, direction: int, side: _Side, owners: np.ndarray) -> np.ndarray:
    steps = []
    for first in range(0, len(side.contexts), _SITES_AT_ONCE):
        sites = slice(first, first + _SITES_AT_ONCE)
        position = reader.start(direction, side.contexts[sites], side.context_lengths[sites])
        own = slice(*owners.searchsorted([sites.start, sites.stop]))
        rows = side.rows[own], side.row_lengths[own], side.lengths[own]
        steps.append(reader.log_probs(direction, position, owners[own] - first, *rows))
    return np.concatenate(steps)


def _lengths(rows: Sequence[Sized]) -> np.ndarray:
    return np.array(list(map(len, rows)))


def _padded(rows: list[list[int]]) -> np.ndarray:
    longest = max(map(len, rows))
    return np.array([row + [0] * (longest - len(row)) for row in rows])
