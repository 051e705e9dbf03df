"""bf16 and int8."""

import pytest
import torch
from reference import assert_matches, call, error, random_state, twins, with_gradients

import birnn
from birnn.kernels.precisions import BFloat16, Int8, precision_for

cells = pytest.mark.parametrize("cell", ["lstm", "gru", "tanh"])
shapes = pytest.mark.parametrize(("sizes", "count"), [((43, 70), 1), ((3, 17), 2), ((450, 200), 4)])


@cells
@shapes
def test_bf16_is_within_a_hundredth(cell, sizes, count):
    torch.set_num_threads(count)
    ours, _ = twins(cell, *sizes, num_layers=2)
    x, state = torch.randn(40, 7, sizes[0]), random_state(ours, 7)

    def run(layer, x, state):
        return layer(x, state, lengths=[40, 3, 0, 40, 39, 40, 17])

    exact = with_gradients(run, ours, x, state)
    lowered = with_gradients(torch.autocast("cpu")(run), ours, x, state)
    assert_matches(lowered, exact, 0.01)
    assert (error(lowered[0], exact[0]) > 1e-4) == isinstance(precision_for("bf16"), BFloat16)


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@pytest.mark.parametrize("count", [1, 4])
def test_a_projection_in_each_precision(count):
    torch.set_num_threads(count)
    ours, theirs = twins("lstm", 300, 330, "int8", num_layers=2, proj_size=70)
    x, state = torch.randn(9, 5, 300), random_state(ours, 5)
    exact = with_gradients(call, theirs, x, state)
    assert_matches(with_gradients(torch.autocast("cpu")(call), ours, x, state), exact, 0.01)
    with torch.no_grad():
        assert_matches(ours(x, state), exact[:3], 0.03)


def test_bf16_input_from_an_earlier_layer():
    ours, _ = twins()
    linear, x = torch.nn.Linear(5, 5), torch.randn(4, 3, 5)
    with torch.autocast("cpu"):
        output, state = ours(linear(x))
        continued, _ = ours(linear(x), state)
    continued.sum().backward()
    assert output.dtype == torch.bfloat16
    assert_matches(output, ours(linear(x))[0], 0.01)
    assert linear.weight.grad.abs().sum() > 0


@pytest.mark.parametrize(
    ("cell", "instruction_set"),
    [("lstm", ""), ("gru", ""), ("tanh", ""), ("lstm", "avx2"), ("lstm", "avx512")],
    indirect=["instruction_set"],
)
@shapes
@torch.no_grad()
def test_int8_is_within_three_hundredths_whatever_the_batch(cell, instruction_set, sizes, count):
    torch.set_num_threads(count)
    ours, theirs = twins(cell, *sizes, "int8", num_layers=2)
    x = torch.randn(30, 9, sizes[0])
    result, exact = ours(x), theirs(x)
    assert_matches(result, exact, 0.03)
    assert (error(result[0], exact[0]) > 1e-4) == isinstance(precision_for("int8"), Int8)
    x[:, 1:] *= 1000
    x[3, 2, 0] = torch.nan
    assert torch.equal(ours(x)[0][:, 0], result[0][:, 0])
    assert torch.equal(ours(x[:, 0])[0], result[0][:, 0])
    assert ours(x)[0][3, 2].isnan().all()


@torch.no_grad()
def test_int8_keeps_narrow_features_of_very_different_sizes():
    ours, theirs = twins("lstm", 6, 40)
    units = torch.logspace(-3, 3, 6)
    for layer in (ours, theirs):
        layer.weight_ih_l0 /= units
    x = torch.randn(20, 3, 6) * units
    assert_matches(birnn.accelerate(ours, precision="int8")(x), theirs(x), 0.01)


def test_int8_takes_gradients_in_float32():
    ours, theirs = twins(precision="int8")
    x = torch.randn(4, 3, 5)
    results = (with_gradients(lambda layer, x, _: layer(x), m, x) for m in (ours, theirs))
    assert_matches(*results)
