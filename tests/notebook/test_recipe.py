"""The recipe and the evaluation, against plain versions on torch.nn."""

import math
import random
from itertools import islice

import pytest
import torch
from torch import nn

from birnn.notebook import Corpus, Settings
from birnn.notebook.evaluation import held_out_perplexities, samples
from birnn.notebook.model import CharacterModel
from birnn.notebook.recipe import train, windows

IDS = torch.randint(5, (2400,), generator=torch.Generator().manual_seed(0))


def small_model(cell="lstm", *, layer=None):
    settings = Settings(cell=cell, hidden=8, device="cpu")
    return CharacterModel(5, settings, bidirectional=True, layer=layer)


@pytest.mark.parametrize(("cell", "mode"), [("lstm", "LSTM"), ("gru", "GRU"), ("rnn", "RNN_TANH")])
def test_cell_is_the_one_asked_for(cell, mode):
    assert small_model(cell).rnn.mode == mode


@pytest.mark.parametrize("dropped", [0, 34])
def test_rows_are_read_in_eight_consecutive_windows(dropped):
    inputs, targets = zip(*windows(torch.arange(dropped, 10_000)), strict=True)
    row_starts = dropped + torch.arange(32) * ((10_000 - dropped) // 32)
    assert [window.shape for window in inputs] == [(35, 32)] * 8
    assert torch.cat(inputs).equal(row_starts + torch.arange(8 * 35)[:, None])
    assert torch.cat(targets).equal(torch.cat(inputs) + 1)


def test_default_model_starts_as_the_notebooks():
    model = CharacterModel(43, Settings(device="cpu"), bidirectional=True)
    assert model.rnn.weight_ih_l1_reverse.shape == (4 * 256, 2 * 256)
    for name, parameter in model.state_dict().items():
        expected = 0 if "bias" in name else 0.01
        assert float(parameter.square().mean().sqrt()) == pytest.approx(expected, rel=0.03)


def test_training_is_clipped_sgd_with_the_state_carried():
    reference, drops = small_model(layer=nn.LSTM), random.Random(3)
    optimiser = torch.optim.SGD(reference.parameters(), lr=100)
    expected = []
    for _ in range(2):
        state, losses = None, []
        for inputs, targets in windows(IDS[drops.randint(0, 34) :]):
            scores, (hidden, memory) = reference(inputs, state)
            state = (hidden.detach(), memory.detach())
            loss = nn.functional.cross_entropy(scores.mT, targets)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(reference.parameters(), 0.01)
            optimiser.step()
            losses.append(loss.item())
        expected.append(math.exp(sum(losses) / len(losses)))

    model = small_model()
    assert list(islice(train(model, IDS, seed=3), 2)) == pytest.approx(expected, rel=1e-4)
    torch.testing.assert_close(model.state_dict(), reference.state_dict(), rtol=0, atol=1e-3)


class Peeker(nn.Module):
    """Sure of the next character when it is in the input, and clueless otherwise."""

    def forward(self, ids, state):
        scores = 100.0 * nn.functional.one_hot(ids.roll(-1, 0), 5)
        scores[-1] = 0
        return scores, state


def test_peeking_is_worth_nothing_without_the_future():
    assert held_out_perplexities(Peeker(), IDS) == pytest.approx((5 ** (1 / 35), 5))


class Counter(nn.Module):
    """Names the symbol whose index is the number of calls so far."""

    dense = nn.Linear(1, 1)

    def forward(self, ids, state):
        assert ids.shape == (1, 1)
        calls = (state or 0) + 1
        return nn.functional.one_hot(torch.tensor(calls % 3), 3), calls


def test_samples_pass_the_state_on_and_open_with_the_corpus_if_need_be():
    corpus = Corpus("greek", train="γ" * 20, held_out="", symbols="αβγ")
    assert samples(Counter(), corpus) == [
        "γ" * 9 + ("αβγ" * 17)[:50],
        "γ" * 14 + ("γαβ" * 17)[:50],
    ]
