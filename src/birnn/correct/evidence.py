"""All that speaks for each reading of a text's doubtful places."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from birnn.correct.channel import USUAL_RATE, Channel
from birnn.correct.decoder import UNKNOWN_LOG_PROB
from birnn.correct.language import FOREIGN, Language
from birnn.correct.neighbourhood import neighbourhood
from birnn.correct.numbers import alters_numbers
from birnn.correct.readings import Readings
from birnn.correct.sites import draft_of
from birnn.correct.view import View
from birnn.correct.vocabulary import Vocabulary

Columns = dict[str, np.ndarray]
_MARGIN = 5.0  # in nats behind a site's best, past which the networks are not asked
_FOREIGN_REACH = 61
_USUAL_FAMILIARITY = 1.7
_ENOUGH_FOR_HABITS = 10_000  # characters
_OWN_SHARE = 0.3  # of the document's own counts, in a mixture with the model


@dataclass(frozen=True)
class Evidence:
    readings: Readings
    columns: Columns  # a row for each reading. The text as read has zeros
    words: Mapping[str, float]  # of the text, as it would be corrected


def gather(
    view: View, channel: Channel, learned: Mapping[str, float], *, networks: bool = True
) -> Evidence:
    """Without `networks`, the counts speak for them."""
    language = view.language
    draft = draft_of(language, channel, view.text, view.locked)
    vocabulary = Vocabulary(language, draft, learned)
    # Badly read text is familiar once it is drafted. Another language is not.
    familiarity = language.familiarity(draft.text)
    foreign = maximum_filter1d(familiarity < FOREIGN, _FOREIGN_REACH)
    sites = [site for site in draft.sites if not foreign[site.first]]
    if not sites:
        return Evidence(Readings(draft, []), {}, vocabulary.read)

    readings = Readings(draft, vocabulary.with_names(sites))
    columns = _of_channel(readings, channel)
    rough = _rough(columns, _mean(language.by_counts(readings.trimmed)))
    rough[_alter_numbers(readings)] = -np.inf
    gains, words = vocabulary.weigh(readings, rough)
    readings, kept = readings.only(readings.behind(rough + gains / 2) > -_MARGIN)
    if not readings:
        return Evidence(readings, {}, words)

    columns = {name: column[kept] for name, column in columns.items()}
    columns |= _of_models(readings, language, networks)
    rough = _rough(columns, columns["blend"])
    columns["recurring"], words = vocabulary.weigh(readings, rough)
    shares = readings.shares(rough + columns["recurring"] / 2)
    overall = familiarity.mean() - _USUAL_FAMILIARITY
    by_site = [(familiarity[s.first], s.readings[0][:1].isupper()) for s in readings.sites]
    circumstances = neighbourhood(readings, shares, channel.rate) | {
        "likelihood": columns["blend"] / 10 + 1,
        "word_length": np.log1p([len(text) for text in readings.texts]),
        **dict(zip(("familiarity", "name"), np.array(by_site)[readings.owners].T, strict=True)),
        "overall_familiarity": np.full(len(readings), overall),
        "rate": np.full(len(readings), np.log(channel.rate / USUAL_RATE)),
        "change": np.ones(len(readings)),
    }
    for column in circumstances.values():
        column[readings.firsts] = 0
    columns = {name: readings.relative(column) for name, column in columns.items()}
    columns["familiar_blend"] = overall * columns["blend"]
    return Evidence(readings, columns | circumstances, words)


def weighed(columns: Columns, weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weight * columns[name] for name, weight in weights.items()], axis=0)


def _of_channel(readings: Readings, channel: Channel) -> Columns:
    faults, alphabet = readings.faults.faults, channel.alphabet
    pairs = {fault[:2] for fault in faults}
    traits = {
        (true, read): (
            channel.score(true, read),
            1,
            max(len(true), len(read)),
            len(true) - len(read),
            sum(c not in alphabet for c in true) - sum(c not in alphabet for c in read),
            not (true + read).strip(),
            not any(map(str.isalnum, true + read)),
        )
        for true, read in pairs
    }
    table = np.array([traits[fault[:2]] for fault in faults], float)
    names = "channel", "faults", "size", "length", "unknown", "spacing", "punctuation"
    columns = dict(zip(names, map(readings.summed, table.T), strict=True))
    # A capital that the model does not expect is more often the writer's than the scanner's.
    columns["capital"] = readings.summed(
        [not f.before.isalpha() and f.printed.lower() == f.read.lower() for f in faults]
    )
    return columns | {"setting": readings.summed([channel.setting(*fault) for fault in faults])}


def _of_models(readings: Readings, language: Language, networks: bool) -> Columns:
    counts = language.by_counts(readings.trimmed)
    network = language.by_network(readings.trimmed) if networks else counts
    blend = [np.logaddexp(*pair) - np.log(2) for pair in zip(counts, network, strict=True)]
    columns = {"counts": _mean(counts), "network": _mean(network), "blend": _mean(blend)}
    own = language.by_counts(readings.trimmed, language.automata_of(readings.draft.read))
    # In a short text, a fault that was made twice would pass for a habit.
    trust = min(len(readings.draft.read) / _ENOUGH_FOR_HABITS, 1)
    columns["own"] = trust * _mean(own)
    columns["habits"] = trust * _mean(
        [np.log1p(_OWN_SHARE * np.expm1(b - a)) for a, b in zip(blend, own, strict=True)]
    )
    words = language.by_words(readings.in_words()) if networks else None
    # What the word network adds is nothing in a model that has none.
    added = (
        np.zeros(len(readings)) if words is None else readings.relative(words - columns["blend"])
    )
    return columns | {"words": added.clip(-10, 10)}


def _alter_numbers(readings: Readings) -> np.ndarray:
    read, sites = readings.draft.read, readings.sites
    return np.concatenate([alters_numbers(read, s.start, s.end, s.readings) for s in sites])


def _mean(directions: list[np.ndarray]) -> np.ndarray:
    return (directions[0].sum(1, float) + directions[1].sum(1, float)) / 2


def _rough(columns: Columns, log_probs: np.ndarray) -> np.ndarray:
    """Bayes's rule, a little tempered."""
    language = log_probs + UNKNOWN_LOG_PROB * columns["unknown"]
    return columns["channel"] + 0.7 * columns["setting"] + 0.85 * language - 0.5 * columns["faults"]
