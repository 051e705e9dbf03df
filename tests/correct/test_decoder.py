import random
from functools import cache

import numpy as np
import pytest

from birnn.correct.channel import Channel
from birnn.correct.confusions import Confusions
from birnn.correct.decoder import Search, decode, unpack
from birnn.language.sources.counts import Counts
from birnn.language.sources.counts.reading import score_rows
from birnn.text.alphabet import Alphabet

ALPHABET = Alphabet("abc")
EXHAUSTIVE = Search(width=500, beam=1e4, margin=1e4)
RULES = [("ab", "c"), ("a", "bc"), ("cab", "ba"), ("bb", ""), ("", "cc"), ("b", "a"), ("c", "")]


@cache
def parts():
    words = random.Random(0).choices(["abc", "cab", "bb", "aabca"], k=300)
    counts = Counts.of(ALPHABET.ids("".join(words)).astype(np.uint16), len(ALPHABET), 1 << 20)
    confusions = Confusions()
    confusions.add_printed("".join(words))
    for pair in RULES:
        confusions.add(*pair, "a", "a", 250)
    return counts.automata[0], Channel(confusions, ALPHABET, np.arange(len(ALPHABET)) > 2)


def brute_force(text, locked):
    """Every reading's best score, by trying each way to cut the text."""
    automaton, channel = parts()
    singles = [(a, b) for a in ["", *"abc"] for b in ["", *"abc"] if a != b]
    edits = [(true, read, channel._edit(true, read)) for true, read in {*RULES, *singles}]
    ways = [{"": 0.0}] + [{} for _ in text]
    for place, symbol in enumerate(text):
        steps = [(symbol, 1, 0.0)]
        for true, read, score in edits:
            if not read and not (locked[place] and locked[place - 1]):
                steps.append((true + symbol, 1, score))
            elif read and text.startswith(read, place) and not any(locked[place:][: len(read)]):
                steps.append((true, len(read), score))
        for before, total in ways[place].items():
            for written, length, score in steps:
                reached = ways[place + length]
                reached[before + written] = max(reached.get(before + written, -1e9), total + score)
    rows = ALPHABET.encode(list(ways[-1]))
    language = score_rows(*automaton, np.zeros(len(rows), np.int64), rows).sum(1)
    return {
        r: s + EXHAUSTIVE.weight * p for (r, s), p in zip(ways[-1].items(), language, strict=True)
    }


def spelled(path):
    symbols = unpack(path)
    return ALPHABET.text(symbols[symbols > 0])


def search(text, locked, settings):
    automaton, channel = parts()
    return decode(automaton, 0, ALPHABET.ids(text), channel.moves(text, locked), settings, -1)


def cases():
    draw = random.Random(1)
    for _ in range(25):
        text = "".join(draw.choices("abc", k=draw.randint(2, 5)))
        yield text, np.array([draw.random() < 0.2 for _ in text])


@pytest.mark.parametrize(("text", "locked"), list(cases()))
def test_the_best_path_and_its_nearest_rival_are_those_of_brute_force(text, locked):
    scores = brute_force(text, locked)
    path, detours, symbols, trails = search(text, locked, EXHAUSTIVE)
    best, *others = sorted(scores.values(), reverse=True)
    assert scores[spelled(path)] == pytest.approx(best, abs=1e-4)

    pieces = np.split(symbols, detours[:, 2].cumsum())
    rivals = [
        (trail, spelled(path[:start]) + ALPHABET.text(piece) + spelled(path[end:]))
        for (start, end, _), piece, trail in zip(detours, pieces, trails, strict=False)
    ]
    assert all(scores[rival] >= best - trail - 1e-4 for trail, rival in rivals)
    if others:
        nearest = min(trail for trail, rival in rivals if rival != spelled(path))
        assert nearest == pytest.approx(best - others[0], abs=1e-4)


def test_the_cases_need_corrections_which_the_usual_beam_finds_too():
    found = [
        (text, *(spelled(search(text, locked, s)[0]) for s in (EXHAUSTIVE, Search())))
        for text, locked in cases()
    ]
    assert sum(text != exact for text, exact, _ in found) >= 5
    assert sum(exact == quick for _, exact, quick in found) >= 23
