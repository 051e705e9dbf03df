"""A cell that PyTorch lacks, in this one file: the minimal gated unit, with its gate after W_hh."""

import copy
from dataclasses import replace

import pytest
import torch
from reference import assert_matches, call, with_gradients

from birnn.kernels.activations import sigmoid, tanh
from birnn.kernels.cells import Cell
from birnn.layers import Recurrent


def step(x, h, previous):
    forget = sigmoid(x[0] + h[0])
    candidate = tanh(x[1] + forget * h[1])
    hidden = previous[0] + forget * (candidate - previous[0])
    return (hidden,), (forget, candidate, h[1])


def derivative(saved, previous, d_state):
    forget, candidate, recurrent = saved
    (d_hidden,) = d_state
    d_candidate = d_hidden * forget * (1 - candidate * candidate)
    d_forget = d_hidden * (candidate - previous[0]) + d_candidate * recurrent
    d_forget = d_forget * forget * (1 - forget)
    return (d_forget, d_candidate), (d_forget, d_candidate * forget), (d_hidden * (1 - forget),)


MGU = Cell(
    "mgu", gates=2, states=1, saved=3, step=step, derivative=derivative, adds_projections=False
)


def in_pytorch(layer, x, state):
    outputs, finals = [], []
    for hidden, order, (w_xh, w_hh, b_xh, b_hh) in zip(
        state, (1, -1), layer.all_weights, strict=True
    ):
        rows = []
        for row in list(x)[::order]:
            of_x, of_h = (row @ w_xh.T + b_xh).chunk(2, 1), (hidden @ w_hh.T + b_hh).chunk(2, 1)
            forget = (of_x[0] + of_h[0]).sigmoid()
            hidden = hidden.lerp((of_x[1] + forget * of_h[1]).tanh(), forget)
            rows.append(hidden)
        outputs.append(torch.stack(rows[::order]))
        finals.append(hidden)
    return torch.cat(outputs, 2), torch.stack(finals)


def test_it_runs_and_trains_on_the_kernels():
    layer = Recurrent(MGU, 5, 20, bidirectional=True)
    x, state = torch.randn(12, 3, 5), torch.randn(2, 3, 20)
    expected = with_gradients(in_pytorch, copy.deepcopy(layer).double(), x, state)
    assert_matches(with_gradients(call, copy.deepcopy(layer), x, state), expected)


def test_it_says_why_it_cannot_take_a_call():
    with pytest.raises(RuntimeError, match="only on birnn's kernels, but the input is float64"):
        Recurrent(MGU, 5, 20)(torch.zeros(2, 5).double())


def test_other_equations_under_the_same_name_are_not_taken_from_the_cache():
    other = replace(MGU, step=lambda x, h, previous: step(h, x, previous))
    assert other.instructions != MGU.instructions == replace(MGU).instructions


def test_a_wrong_count_never_reaches_a_kernel():
    with pytest.raises(ValueError, match=r"gives \[1, 3, 2, 2, 1\] vectors, not \[1, 2,"):
        Recurrent(replace(MGU, saved=2), 5, 20)(torch.zeros(2, 5))
