"""A check that would prove nothing raises an error. It never answers "causal"."""

import itertools

import pytest
import torch
from torch import nn

from birnn import InputError, check_causal

EXAMPLE = torch.randn(2, 12, 4, generator=torch.Generator().manual_seed(0))
CALLS = itertools.count()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (torch.zeros_like, "output is constant"),
        (lambda x: torch.rand_like(x), "output is constant"),
        (lambda x: (torch.ones_like(x), x.sum()), "output is constant"),
        (lambda x: x * torch.nan, "holds NaN"),
        (torch.log, "holds NaN"),
        (lambda x: x.mean(1), "no time axis"),
        (lambda x: x[:, -1:], "no time axis"),
        (lambda x: x.mean(1).repeat(1, 3), "no time axis"),
        (lambda x: None, "returned no tensor"),
        (lambda x: x.flatten(0, 1), "merge batch and time"),
        (lambda x: x + next(CALLS), "differs between two calls"),
        (nn.LazyLinear(3), "lazy parameters"),
        ("model.pt", "must be a module or a function"),
    ],
)
def test_model_that_cannot_be_judged(model, cause):
    with pytest.raises(InputError, match=cause):
        check_causal(model, EXAMPLE)


def test_model_that_fails_on_every_variation():
    def model(x):
        if not x.equal(EXAMPLE):
            raise ValueError("out of range")
        return x

    with pytest.raises(InputError, match="fails on variations of the example: out of range"):
        check_causal(model, EXAMPLE)


@pytest.mark.parametrize(
    ("example", "options", "cause"),
    [
        (EXAMPLE[:, :1], {}, "two or more steps"),
        (EXAMPLE[:0], {}, "needs values"),
        (EXAMPLE / 0, {}, "NaN or infinity"),
        ({"input_ids": EXAMPLE}, {}, "must be one tensor, not dict"),
        (EXAMPLE, {"time_dim": 3}, "no axis time_dim=3"),
        (EXAMPLE, {"output_time_dim": 3}, "No output has an axis"),
        (EXAMPLE, {"max_lookahead": 11}, "longer example"),
        (EXAMPLE, {"max_lookahead": -1}, "0 or more"),
        (EXAMPLE, {"probes": 0}, "1 or more"),
        (EXAMPLE, {"stride": 0}, "positive"),
        (EXAMPLE, {"args": EXAMPLE}, "tuple of arguments"),
    ],
)
def test_arguments_that_cannot_be_used(example, options, cause):
    with pytest.raises(InputError, match=cause):
        check_causal(nn.Tanh(), example, **options)


def test_the_models_own_error_on_the_example_comes_through():
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        check_causal(nn.Linear(5, 5), EXAMPLE)
