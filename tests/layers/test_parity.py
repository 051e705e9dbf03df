"""Outputs, final states and every gradient, against float64."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import (
    CELLS,
    assert_matches,
    error,
    flat,
    one_by_one,
    random_state,
    twins,
    with_gradients,
)

import birnn

pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections is not supported with oneDNN")
WIDTHS = [(cell, name) for cell in CELLS for name in ("", "avx2")] + [("lstm", "sse")]
sizes = st.sampled_from([1, 2, 3, 7, 15, 16, 17, 31, 32, 43, 64, 70])


def assert_ragged_parity(ours, theirs, x, state, lengths):
    def alone(layer, x, state):
        return one_by_one(layer, x, state, lengths)

    actual = with_gradients(lambda layer, *inputs: layer(*inputs, lengths=lengths), ours, x, state)
    single = with_gradients(alone, theirs, x, state)
    exact = with_gradients(alone, theirs.double(), x, state)
    for index, (mine, stock, truth) in enumerate(zip(actual, single, exact, strict=True)):
        if truth.count_nonzero() < 4:  # a lone sum can cancel, and its relative error is luck
            torch.testing.assert_close(mine.double(), truth, rtol=1e-5, atol=1e-5)
        else:
            assert error(mine, truth) <= max(1e-5, 2 * error(stock, truth)), f"tensor {index}"


@pytest.mark.parametrize(("cell", "instruction_set"), WIDTHS, indirect=["instruction_set"])
@settings(max_examples=25)
@given(
    input_size=sizes,
    hidden_size=sizes,
    layers=st.integers(1, 3),
    lengths=st.lists(st.integers(0, 9), min_size=1, max_size=9),
    flags=st.tuples(*[st.booleans()] * 4),
)
def test_any_layer_on_a_ragged_batch(
    cell, instruction_set, input_size, hidden_size, layers, lengths, flags
):
    torch.manual_seed(0)
    bidirectional, bias, has_state, projects = flags
    options = {"num_layers": layers, "bidirectional": bidirectional, "bias": bias}
    if projects and cell == "lstm":
        options["proj_size"] = hidden_size * 2 // 3
    ours, theirs = twins(cell, input_size, hidden_size, **options)
    x = torch.randn(max(lengths) + 1, len(lengths), input_size)
    state = random_state(ours, len(lengths)) if has_state else None
    assert_ragged_parity(ours, theirs, x, state, lengths)


# (input, hidden, batch, steps): several blocks; several chunks; crews; deep products; one step.
LARGE = [
    (300, 250, 3, 1),
    (9, 20, 3, 300),
    (12, 24, 230, 5),
    (70, 200, 1, 12),
    (600, 150, 26, 14),
    (90, 130, 40, 1),
]


@pytest.mark.parametrize("count", [1, 2, 3, 8])
@pytest.mark.parametrize(("cell", "projects"), [("lstm", False), ("lstm", True), ("gru", False)])
@pytest.mark.parametrize("shape", LARGE, ids=str)
def test_every_way_of_dividing_the_work(shape, cell, projects, count):
    torch.set_num_threads(count)
    input_size, hidden_size, batch, steps = shape
    options = {"proj_size": hidden_size // 3} if projects else {}
    ours, theirs = twins(cell, input_size, hidden_size, bidirectional=count != 3, **options)
    x, state = torch.randn(steps, batch, input_size), random_state(ours, batch)
    lengths = torch.randint(1, steps + 1, (batch,))

    def run(layer, x, state):
        packed = torch.nn.utils.rnn.pack_padded_sequence(x, lengths, enforce_sorted=False)
        return layer(packed, state), layer(x)

    first, second = (with_gradients(run, ours, x, state) for _ in range(2))
    assert all(map(torch.equal, first, second))
    assert torch.get_num_threads() == count
    torch.set_num_threads(1)
    assert_matches(first, with_gradients(run, theirs.double(), x, state))


@pytest.mark.parametrize("cell", CELLS)
def test_no_stock_operator_runs(cell, no_stock_operator):
    ours, theirs = twins(cell)
    x = torch.randn(4, 2, 5)
    expected = with_gradients(lambda layer, x, _: layer(x), theirs, x)
    no_stock_operator()
    assert_matches(with_gradients(lambda layer, x, _: layer(x), ours, x), expected)


@pytest.mark.parametrize("scale", [1e-20, 1e-6, 1e-2, 1, 30, 1e30])
def test_activations_keep_their_digits_at_any_scale(scale):
    layer = birnn.RNN(1, 1, bias=False)
    torch.nn.init.ones_(layer.weight_ih_l0)
    x = torch.linspace(-scale, scale, 1000).reshape(1, -1, 1)
    torch.testing.assert_close(layer(x)[0], x.tanh(), rtol=1e-6, atol=0)


def test_inference_equals_training():
    ours, _ = twins(num_layers=2)
    x = torch.randn(6, 3, 5)
    with torch.inference_mode():
        inferred = ours(x)
    assert all(map(torch.equal, flat(inferred), flat(ours(x))))


def test_training_follows_the_same_loss_curve():
    x = torch.randn(12, 8, 5)
    target = x.cumsum(0).tanh()[..., :1]

    def curve(layer):
        optimizer, losses = torch.optim.Adam(layer.parameters(), 0.005), []
        for _ in range(60):
            optimizer.zero_grad()
            loss = (layer(x)[0].mean(-1, keepdim=True) - target).square().mean()
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
        return torch.stack(losses)

    ours, theirs = map(curve, twins(hidden_size=20, num_layers=2))
    assert ours[-1] < ours[0] / 2
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=0)
