"""The whole search against an enumeration that scores each complete line from scratch."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch

from birnn import Filler
from birnn.language import Model
from birnn.language.mixture import Mixture
from birnn.language.script import Script
from birnn.language.sites import Kind
from birnn.language.sources.characters.network import Network, Sizes
from birnn.language.sources.characters.source import Characters, Description
from birnn.language.sources.counts import Counts
from birnn.language.sources.counts.reading import score_rows
from birnn.language.sources.counts.source import EFFORT, Effort
from birnn.text.alphabet import Alphabet

LETTERS = "abc"
SHARES = {"counts": 0.7, "network": 0.4}
MARK = re.compile("#+|\ufffd")


@pytest.fixture(scope="module")
def model():
    random, alphabet = np.random.default_rng(0), Alphabet(LETTERS)
    words = ["ab", "cab", "bbc", "aca", "c"]
    text = "\n" + "".join("".join(random.choice(words, 4)) + "\n" for _ in range(60))
    torch.manual_seed(0)
    network = Network(Sizes(len(alphabet), len(alphabet), 8, 16, 2, 0, 0)).eval()
    weights = {f"{s}_{part}": w for s, w in SHARES.items() for part in ("inside", "beyond")}
    sources = (
        Counts.of(alphabet.ids(text), len(alphabet), 10**6),
        Characters(Description(network.sizes, [], True), network.requires_grad_(False)),
    )
    mixtures = dict.fromkeys(Kind, Mixture(weights, coverage={"constant": 30}))
    return Model(Script.of(alphabet, text), sources, mixtures)


def line_score(model, line):
    total = 0.0
    for direction, tower in enumerate(model.source(Characters).network.towers):
        ids = model.script.alphabet.ids(f"\n{line[::-1] if direction else line}\n")
        outputs = tower(tower.embed(torch.from_numpy(ids[:-1, None])))
        log_probs = tower.output(outputs[:, 0]).log_softmax(-1).numpy()
        total += SHARES["network"] * log_probs[range(len(ids) - 1), ids[1:]].sum()
        automaton = model.source(Counts).automata[direction]
        total += SHARES["counts"] * score_rows(*automaton, np.zeros(1, int), ids[None]).sum()
    return total / 2


def enumerate_readings(model, text):
    options = [
        ["".join(letters) for n in lengths for letters in product(LETTERS, repeat=n)]
        for lengths in ([len(mark)] if "#" in mark else [1, 2, 3] for mark in MARK.findall(text))
    ]
    template, readings = MARK.sub("{}", text), list(product(*options))
    scores = np.array([line_score(model, template.format(*reading)) for reading in readings])
    probs = np.exp(scores - np.logaddexp.reduce(scores))
    return template.format(*readings[scores.argmax()]), dict(zip(readings, probs, strict=True))


@pytest.fixture(params=[True, False], ids=["exhaustive", "default"])
def tolerance(request, monkeypatch):
    """With no limit on its effort, the search must find every reading."""
    if not request.param:
        return 0.03
    for kind, effort in EFFORT.items():
        monkeypatch.setitem(EFFORT, kind, Effort(100, (100,), np.inf, effort.guided))
    monkeypatch.setattr("birnn.language.sources.characters.reader.CharacterReader.margins", ())
    return 1e-3


@pytest.mark.parametrize(
    "text",
    ["ab#cab", "#", "##ca", "cabb##", "a#b#c", "ab###ca", "c####ab", "ab\ufffdca", "a##bc##"],
)
def test_the_search_agrees_with_brute_force(model, text, tolerance):
    best, probs = enumerate_readings(model, text)
    result = Filler(model).fill(text, gap_char="#", top_k=3)
    assert result.filled == best
    for number, gap in enumerate(result.gaps):
        marginals = Counter()
        for reading, prob in probs.items():
            marginals[reading[number]] += prob
        found = {candidate.text: candidate.score for candidate in gap.candidates}
        assert found == pytest.approx(dict(marginals.most_common(3)), abs=tolerance)
