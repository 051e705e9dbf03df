"""What real programs do to their layers."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from reference import CELLS, assert_matches, assert_same_function, flat, twins
from torch.utils.checkpoint import checkpoint

from birnn.layers import memory


@pytest.mark.parametrize(
    "edit",
    [
        lambda layer: layer.weight_hh_l0.data.mul_(2),
        lambda layer: setattr(layer.weight_ih_l0, "data", layer.weight_ih_l0.data.flip(0)),
        lambda layer: setattr(layer, "bias_hh_l0", torch.nn.Parameter(torch.ones(28))),
        lambda layer: setattr(layer.weight_hh_l0, "data", layer.weight_hh_l0.data.view(7, 28).T),
        lambda layer: setattr(layer, "weight_hh_l0_reverse", layer.weight_hh_l0),
        lambda layer: layer.flatten_parameters(),
    ],
    ids=["in place", "new data", "new parameter", "strided", "tied", "flatten"],
)
def test_weights_changed_between_calls(edit):
    layers, x = twins(), torch.randn(4, 3, 5)
    for layer in layers:
        layer(x)
        edit(layer)
    assert_same_function(*layers, x)


def test_a_weight_of_the_wrong_size_never_reaches_a_kernel():
    ours, _ = twins("gru")
    ours.weight_hh_l0.data = torch.zeros(2, 2)
    with pytest.raises(RuntimeError):
        ours(torch.randn(4, 3, 5))


def test_two_forward_passes_before_one_backward():
    def run(layer, x, _):
        first, state = layer(x)
        return first, layer(x.flip(0)[:3], state)

    assert_same_function(*twins(), torch.randn(6, 3, 5), run=run)


def test_retain_graph():
    ours, _ = twins()
    loss = ours(torch.randn(6, 3, 5))[0].square().sum()
    first = torch.autograd.grad(loss, list(ours.parameters()), retain_graph=True)
    second = torch.autograd.grad(loss, list(ours.parameters()))
    assert all(map(torch.equal, first, second))
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


def test_the_results_may_be_changed_in_place():
    def run(layer, x, _):
        results = flat(layer(x))
        return [r.relu_() if x.dtype == torch.float32 else r.relu() for r in results]

    assert_same_function(*twins(), torch.randn(6, 3, 5), run=run)


@pytest.mark.parametrize("changed", ["input", "weight"])
def test_changing_what_the_gradient_needs_is_autograds_error(changed):
    ours, _ = twins()
    x = torch.randn(6, 3, 5)
    loss = ours(x)[0].sum()
    with torch.no_grad():
        (x if changed == "input" else ours.weight_hh_l0).add_(1)
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()


def test_activation_checkpointing():
    def run(layer, x, _):
        return checkpoint(layer, x, use_reentrant=False)

    assert_same_function(*twins(num_layers=2), torch.randn(6, 3, 5), run=run)


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer))])
@torch.no_grad()
def test_pickle_and_deepcopy(clone, precision):
    ours, _ = twins(precision=precision)
    x = torch.randn(6, 3, 5)
    expected, twin = ours(x)[0], clone(ours)
    ours.weight_ih_l0.zero_()
    assert type(twin) is type(ours)
    assert torch.equal(twin(x)[0], expected)


def test_int8_calls_from_several_python_threads():
    ours, _ = twins("lstm", 30, 40, "int8")
    inputs = [torch.randn(1 + index // 20, 9, 30) for index in range(100)]

    @torch.inference_mode()
    def run(x):
        return ours(x, lengths=[len(x)] * 8 + [1])[0]

    with ThreadPoolExecutor(4) as pool:
        assert all(map(torch.equal, list(pool.map(run, inputs)), map(run, inputs)))


def test_calls_from_several_python_threads():
    ours, _ = twins("lstm", 30, 40)
    inputs = [torch.randn(5 + index, 9, 30) for index in range(24)]

    def run(x):
        output = ours(x)[0]
        return output, torch.autograd.grad(output.square().sum(), ours.weight_hh_l0)

    with ThreadPoolExecutor(4) as pool:
        assert_matches(list(pool.map(run, inputs)), list(map(run, inputs)), 1e-6)


@pytest.mark.parametrize("value", [torch.nan, torch.inf, -1e30, 3e38])
@pytest.mark.parametrize("cell", CELLS)
def test_wild_values_spread_as_in_pytorch_and_stay_in_their_sequence(cell, value):
    ours, theirs = twins(cell)
    x = torch.randn(6, 3, 5)
    clean = ours(x)[0]
    x[2, 1, 3] = value
    x.requires_grad_()
    output = ours(x)[0]
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        torch.testing.assert_close(output, theirs(x)[0], equal_nan=True, rtol=1e-4, atol=1e-5)
    assert torch.equal(output[:, ::2], clean[:, ::2])
    output.sum().backward()
    assert x.grad[:, ::2].isfinite().all()


def test_the_callers_float_mode_and_defaults_are_respected():
    ours, theirs = twins()
    x = torch.randn(6, 3, 5)
    torch.set_default_dtype(torch.float64)
    try:
        assert_matches(ours(x), theirs(x))
    finally:
        torch.set_default_dtype(torch.float32)
    assert torch.tensor(1e-38) / 100 > 0  # denormals are not being flushed


def test_large_buffers_are_recycled_only_when_nothing_views_them():
    first = memory.empty(1 << 21)
    address, view = first.data_ptr(), first[5:].fill_(1)
    del first
    second = memory.empty(1 << 21).zero_()
    assert view.all()
    del view
    assert memory.empty(1 << 21).data_ptr() == address != second.data_ptr()


def test_spare_buffers_do_not_pile_up():
    for step in range(1, 200):
        memory.empty((1 << 20) + step * 10_000)
    held = [memory.empty(1 << 24) for _ in range(8)]
    held.clear()
    assert sum(block.nbytes for block in memory._spares) <= 256 << 20
