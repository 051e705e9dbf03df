"""The check leaves everything as it was."""

import random
from contextlib import suppress
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from birnn import check_causal


class Cache:
    def __init__(self):
        self.last = torch.zeros(2, 1, 4)


class Stateful(nn.Module):
    """Changes itself in each of the ways that streaming and self-normalising models do."""

    def __init__(self, leak):
        super().__init__()
        self.norm = nn.BatchNorm1d(4).train(leak)
        self.linear = nn.utils.spectral_norm(nn.Linear(4, 4))
        self.average = nn.Parameter(torch.zeros(4))
        self.register_buffer("steps", torch.tensor(0))
        self.generator = torch.Generator().manual_seed(0)
        self.cache, self.history, self.calls = Cache(), [], 0

    def forward(self, x):
        y = self.norm(x.mul_(2).mT).mT + self.cache.last + self.average + self.steps + self.calls
        self.cache.last = x[:, -1:]
        self.average.data.add_(x.mean((0, 1)))
        self.steps = self.steps + x.shape[1]
        self.calls += 1
        self.history.append(y)
        noise = random.random() + np.random.rand() + torch.rand(1, generator=self.generator)
        return nn.functional.dropout(self.linear(y)) + noise


def next_random_numbers():
    return random.random(), np.random.rand(), float(torch.rand(1))


def seed_everything():
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(7)


@pytest.mark.parametrize("leak", [False, True])
@pytest.mark.parametrize("wrap", [lambda model: model, partial], ids=["module", "function"])
def test_model_example_and_random_state_are_untouched(leak, wrap):
    model, example = Stateful(leak), torch.randn(2, 10, 4)
    state, original = deepcopy(model.state_dict()), example.clone()
    modes = [module.training for module in model.modules()]
    generator = model.generator.get_state()
    seed_everything()
    expected = next_random_numbers()

    seed_everything()
    report = check_causal(wrap(model), example)
    assert report.module == ("norm" if leak else None)
    assert report.dependence.strength.any()

    assert next_random_numbers() == expected
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert example.equal(original)
    assert [module.training for module in model.modules()] == modes
    assert (model.calls, model.history, bool(model.cache.last.any())) == (0, [], False)
    assert model.generator.get_state().equal(generator)
    assert all(parameter.grad is None for parameter in model.parameters())
    assert not any(module._forward_hooks for module in model.modules())


def test_rows_that_an_embedding_renormalises_are_put_back():
    embedding = nn.Embedding(50, 8, max_norm=0.1)
    weight = embedding.weight.detach().clone()
    assert check_causal(embedding, torch.tensor([[0, 49, 3, 7]]))
    assert embedding.weight.equal(weight)


def test_cache_passed_as_an_argument_is_untouched():
    def model(x, cache):
        cache["steps"].append(x)
        return x + cache["total"].add_(1) + len(cache["steps"])

    cache = {"steps": [], "total": torch.zeros(1)}
    assert check_causal(model, torch.randn(2, 10), args=(cache,))
    assert cache == {"steps": [], "total": 0}


def test_interrupted_check_restores_the_model():
    norm, calls = nn.BatchNorm1d(4), iter(range(5))

    def interrupted(x):
        y = norm(x)
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return y

    with suppress(KeyboardInterrupt):
        check_causal(interrupted, torch.randn(2, 4, 10), time_dim=2)
        pytest.fail("the interruption was swallowed")
    assert norm.num_batches_tracked == 0
    assert not norm.running_mean.any()


def test_graph_built_before_the_check_can_still_be_differentiated():
    model, example = nn.Sequential(nn.Conv1d(2, 2, 1), nn.BatchNorm1d(2)), torch.randn(3, 2, 8)
    loss = model(example).pow(3).sum()
    (expected,) = torch.autograd.grad(loss, model[0].weight, retain_graph=True)
    check_causal(model, example, time_dim=2)
    assert torch.autograd.grad(loss, model[0].weight)[0].equal(expected)
