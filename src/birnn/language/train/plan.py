"""Sharing a run's time and a model's size on disk among its sources."""

from dataclasses import dataclass

from birnn.documents import Unit
from birnn.errors import InputError
from birnn.language.sources.characters import Characters
from birnn.language.sources.characters.sizing import CharacterPlan, plan_characters, plan_going_on
from birnn.language.sources.sizing import Allowance
from birnn.language.sources.windows import spread_sample
from birnn.language.sources.words.sizing import WordPlan, plan_words
from birnn.language.train.corpus import SAMPLE, Corpus

_WORD_SHARE = 0.3  # of the time, for the word network
_WORDS_PAY_FROM = 2_000_000  # characters
_MOST_DISK_FOR_WORDS = 0.75
_OTHER_FILES_BYTES = 70_000


@dataclass(frozen=True)
class Plan:
    """All that a run decides at its start. A resumed run reads it back."""

    counts_bytes: int
    characters: CharacterPlan
    words: WordPlan | None = None


def make_plan(
    corpus: Corpus, whole: Allowance, word_share: float | None, start: Characters | None
) -> Plan:
    script, length = corpus.script, len(corpus.training)
    rules = sum(len(f"{key}{form}".encode()) + 10 for key, form in script.spelling.rules.items())
    if start:
        if word_share:
            raise InputError("--from keeps the model's word network as it is; drop --word-share")
        return Plan(int(whole.disk) - rules, plan_going_on(start.description, length, whole))
    if word_share is None:  # an edition's gaps are letters
        is_large = script.spaced and length >= _WORDS_PAY_FROM
        word_share = _WORD_SHARE * (is_large and corpus.unit is not Unit.LETTERS)
    if word_share and not script.spaced:
        raise InputError("--word-share needs a corpus with spaces between its words")
    disk_share = min(word_share, _MOST_DISK_FOR_WORDS)
    for_words, rest = whole.part(word_share, disk_share), whole.part(1 - word_share, 1 - disk_share)
    sample = script.alphabet.text(spread_sample(corpus.training, SAMPLE))
    characters = plan_characters(script, corpus.frequencies, sample, length, rest, 1 - word_share)
    words = plan_words(script, corpus.training, for_words, word_share) if word_share else None
    return Plan(int(rest.disk) - characters.bytes() - rules - _OTHER_FILES_BYTES, characters, words)
