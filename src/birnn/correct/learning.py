"""Learning a scanner's confusions by correcting its text and counting the changes, in rounds."""

from collections.abc import Sequence

from birnn.correct.channel import Channel
from birnn.correct.confusions import Confusions, Tally
from birnn.correct.evidence import gather, weighed
from birnn.correct.language import Language
from birnn.correct.profile import Profile
from birnn.correct.view import View

# Whether each round asks the networks, without examples and with them.
_ROUNDS, _TAUGHT_ROUNDS = (False, False, False, True), (False, False)
# A change that is counted makes its like likelier in the next round. With the fitted weights, the
# model's dislike of a text would so grow into confusions; these are more doubting.
_WEIGHTS = {
    "channel": 0.6,
    "setting": 0.2,
    "unknown": -5.0,
    "blend": 0.6,
    "familiar_blend": 0.8,
    "habits": 0.3,
    "words": 0.2,
    "recurring": 0.2,
    "capital": -3.0,
    "familiarity": 0.5,
    "local_rate": 0.5,
    "change": -1.7,
}
_LEAST_SHARE = 0.02
_FOUND = 0.3  # the least share of a text's faults that a round finds
_RECURRING = 1.9


def learn(language: Language, views: Sequence[View], taught: Confusions | None) -> Profile:
    """`taught` comes from corrected examples. The text may be much cleaner than they were."""
    profile = Profile(taught or Confusions())
    for networks in _TAUGHT_ROUNDS if taught else _ROUNDS:
        own, words = _round(language, views, profile, networks)
        if taught:
            expected = _FOUND * taught.rate * own.printed[""]
            own.include(taught, min((own.seen.total() + 5) / (expected + 5), 1))
        recurring = {word: round(count, 1) for word, count in words.items() if count >= _RECURRING}
        profile = Profile(own, recurring | {"": round(words.total())})
    return profile


def _round(
    language: Language, views: Sequence[View], profile: Profile, networks: bool
) -> tuple[Confusions, Tally[str]]:
    channel = Channel(profile.confusions, language.alphabet, language.writable)
    confusions, words, printed = Confusions(), Tally[str](), []
    for view in views:
        evidence = gather(view, channel, profile.words, networks=networks)
        words.add(evidence.words)
        printed.append(evidence.readings.draft.text)
        if readings := evidence.readings:
            faults, rows = readings.faults
            shares = readings.shares(weighed(evidence.columns, _WEIGHTS))
            for fault, share in zip(faults, shares[rows].tolist(), strict=True):
                if share > _LEAST_SHARE:
                    confusions.add(*fault, share)
    confusions.add_printed("".join(printed))
    return confusions, words
