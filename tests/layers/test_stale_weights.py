"""The int8 copy follows every ordinary change of the weights."""

import copy

import pytest
import torch
from reference import assert_matches, flat, twins
from torch.nn.utils import prune

import birnn


def step(optimizer, **options):
    def edit(layer):
        for weight in layer.parameters():
            weight.grad = torch.randn_like(weight)
        optimizer(layer.parameters(), 0.01, **options).step()

    return edit


def moving_average(layer):
    for weight in layer.parameters():
        weight.data.mul_(0.99).add_(torch.randn_like(weight), alpha=0.01)


def one_weight(layer):
    with torch.no_grad():
        layer.weight_hh_l0[301, 77] = 5


EDITS = {
    "sgd": step(torch.optim.SGD),
    "fused adam": step(torch.optim.Adam, fused=True),
    "fused sgd": step(torch.optim.SGD, fused=True),
    "moving average": moving_average,
    "negation": lambda layer: layer.weight_hh_l0.data.neg_(),
    "one row": lambda layer: layer.weight_hh_l0.data[301].fill_(1),
    "one column": lambda layer: layer.weight_ih_l0.data[:, 77].zero_(),
    "one bias": lambda layer: layer.bias_hh_l0.data[301].fill_(1),
    "one weight": one_weight,
    "clipping": lambda layer: layer.weight_hh_l0.data.clamp_(-0.08, 0.08),
    "numpy": lambda layer: layer.weight_ih_l0.detach().numpy().__imul__(2),
    "new data": lambda layer: setattr(layer.weight_hh_l0, "data", layer.weight_hh_l0.data.flip(0)),
    "reset": lambda layer: layer.reset_parameters(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reaches_the_next_call(edit):
    layer, _ = twins("lstm", 100, 128, "int8")
    x = torch.randn(2, 1, 100)
    with torch.no_grad():
        before = [layer(x) for _ in range(3)][-1]
    EDITS[edit](layer)
    with torch.no_grad():
        after, fresh = layer(x), birnn.accelerate(copy.deepcopy(layer), precision="int8")(x)
    assert not torch.equal(after[0], before[0])
    assert all(map(torch.equal, flat(after), flat(fresh)))


@torch.no_grad()
def test_a_long_call_finds_a_single_edited_weight_for_short_calls_too():
    layer, _ = twins("lstm", 100, 128, "int8")
    short = torch.randn(2, 1, 100)
    before = [layer(short) for _ in range(3)][-1]
    layer.weight_hh_l0.data[301, 77] = 5
    layer(torch.randn(32, 32, 100))
    assert not torch.equal(layer(short)[0], before[0])


@torch.no_grad()
def test_each_pruning_reaches_the_next_call():
    layers, x = twins("lstm", 100, 128, "int8"), torch.randn(4, 3, 100)
    for _ in range(3):
        for layer in layers:
            prune.l1_unstructured(layer, "weight_ih_l0", 0.5)
        assert_matches(*(layer(x) for layer in layers), 0.03)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_load_state_dict_reaches_the_next_call(mode):
    with mode():
        (ours, _), (_, other) = twins(precision="int8"), twins()
        x = torch.randn(4, 3, 5)
        ours(x)
        ours.load_state_dict(other.state_dict())
        assert_matches(ours(x), other(x), 0.03)


def test_training_between_calls_and_going_back_to_float32():
    ours, _ = twins(precision="int8")
    x = torch.randn(4, 3, 5)
    ours(x)[0].sum().backward()
    torch.optim.Adam(ours.parameters(), 0.1, fused=True).step()
    expected = ours(x)
    with torch.no_grad():
        assert_matches(ours(x), expected, 0.03)
        assert all(map(torch.equal, flat(birnn.accelerate(ours)(x)), flat(expected)))
