from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from birnn import Filler
from birnn.documents import Unit
from birnn.fill import evaluate
from birnn.language.mixture import Mixture
from birnn.language.sites import Kind
from birnn.language.sources.corpus import CorpusSource, Index
from birnn.language.train.calibration import Sample, calibrate, fit
from birnn.language.train.examples import examples
from birnn.training.progress import Reporter


def test_a_fit_finds_the_weights_that_made_the_answers():
    random, sites = np.random.default_rng(0), 4000
    features = {name: random.normal(size=5 * sites) for name in ("useful", "noise")}
    signs = {"constant": np.ones(sites), "lost": random.normal(size=sites)}
    noisy = (1.5 * features["useful"] + random.gumbel(size=5 * sites)).reshape(sites, 5)
    covered = random.logistic(size=sites) < 1 - 2 * signs["lost"]
    right = ((noisy == noisy.max(1, keepdims=True)) & covered[:, None]).ravel()
    owners = np.repeat(np.arange(sites), 5)
    found = fit(
        Sample(features, signs, owners, right, 0 * right, np.zeros(sites, bool)), Mixture({}, {})
    )
    assert found.weights == pytest.approx({"useful": 1.5, "noise": 0}, abs=0.1)
    assert found.coverage["lost"] == pytest.approx(-2, abs=0.15)


def test_a_fit_on_some_lines_repairs_overconfident_scores_on_others(filler, sentences, tmp_path):
    """The model knows none of these animals' sounds, so its first guesses are often wrong."""
    strange = [s.replace("purrs", "barks").replace("hoots", "howls") for s in sentences[::2]]
    lines = list(dict.fromkeys(strange + sentences[1::2]))
    (tmp_path / "other.txt").write_text("\n".join(lines[1::2]), "utf-8")

    def error(model):
        return evaluate(Filler(model), tmp_path / "other.txt", gaps=120).overall.calibration_error

    model, script = filler.model, filler.model.script
    corpus = CorpusSource(Index.of(script.alphabet.ids("\nThe owl\n")))
    found = examples(script, lines[::2], [], Unit.CHARACTERS, 120, 1)
    fitted = calibrate(model, corpus, found, Reporter())
    sure = Mixture({"counts_inside": 50, "counts_beyond": 50}, {"constant": 20})
    assert error(fitted) < 0.06 < 0.12 < error(replace(model, mixtures=dict.fromkeys(Kind, sure)))


def test_a_fit_counts_its_work_to_the_end(filler, sentences):
    totals, done, script = [], [], filler.model.script

    class Counting(Reporter):
        def counting(self, total, unit):
            totals.append(total)
            return nullcontext(done.append)

    corpus = CorpusSource(Index.of(script.alphabet.ids("\nThe owl\n")))
    found = examples(script, sentences, [], Unit.CHARACTERS, 5, 0)
    calibrate(filler.model, corpus, found, Counting())
    assert len(done) > 1
    assert totals == [sum(done)]


def test_long_losses_and_ranges_are_among_the_examples(filler, sentences):
    found = examples(filler.model.script, sentences, [], Unit.CHARACTERS, 100, 0)
    assert set(found) == set(Kind)
    assert max(len(example.answer) for example in found[Kind.UNKNOWN]) > 20
    for site, answer, _ in found[Kind.RANGE]:
        assert (
            site.slots[0].shortest <= len(answer) <= site.slots[0].longest > site.slots[0].shortest
        )
