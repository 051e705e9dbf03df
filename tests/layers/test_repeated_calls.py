"""A call like the last one skips most checks. Whatever has changed since must still count."""

import copy
import pickle

import pytest
import torch
from reference import assert_matches, flat, random_state, twins
from torch.autograd import forward_ad
from torch.nn.utils import prune
from torch.utils.flop_counter import FlopCounterMode

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::UserWarning", "ignore::torch.jit.TracerWarning"
)


@pytest.fixture
def warm():
    """Frozen twins of two layers, and the arguments that ours has just been given thrice."""
    ours, theirs = (
        m.requires_grad_(False).eval() for m in twins("gru", 7, num_layers=2, dropout=1)
    )
    x, state = torch.randn(3, 3, 7), random_state(ours, 3)
    for _ in range(3):
        ours(x, state)
    assert ours._shortcut.run(ours._parameters, x, [state], None)
    return ours, theirs, x, state


CHANGES = {
    "nothing": lambda layer: None,
    "values": lambda layer: layer.weight_hh_l0.data.mul_(2),
    "transposed": lambda layer: setattr(
        layer.weight_hh_l0, "data", layer.weight_hh_l0.view(7, 21).T
    ),
    "moved": lambda layer: layer.share_memory().weight_hh_l0.mul_(2),
    "replaced": lambda layer: layer.register_parameter(
        "bias_hh_l0", torch.nn.Parameter(torch.ones(21))
    ),
    "pruned": lambda layer: prune.l1_unstructured(layer, "weight_ih_l0", 0.5),
    "batch first": lambda layer: setattr(layer, "batch_first", True),
    "dropout": lambda layer: layer.train(),
    "thawed": lambda layer: layer.requires_grad_(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_the_layer(warm, change):
    ours, theirs, x, state = warm
    for layer in (ours, theirs):
        CHANGES[change](layer)
    result, expected = ours(x * 2, state), theirs(x * 2, state)
    assert_matches(result, expected)
    assert result[0].requires_grad == expected[0].requires_grad


def misaligned(x):
    return torch.frombuffer(bytearray(b"." + x.numpy().tobytes()), dtype=x.dtype, offset=1).view(
        x.shape
    )


@pytest.mark.parametrize(
    "other",
    [
        lambda x: x[:2],
        lambda x: x.transpose(0, 1),
        torch._neg_view,
        misaligned,
    ],
    ids=["shorter", "transposed", "negated", "misaligned"],
)
def test_another_kind_of_input(warm, other):
    ours, theirs, x, state = warm
    assert_matches(ours(other(x), state), theirs(other(x), state))
    assert_matches(ours(x), theirs(x))


@pytest.mark.parametrize(
    "wrong",
    [
        torch.Tensor.double,
        torch.Tensor.numpy,
        torch.Tensor.to_sparse,
        lambda x: x.to_sparse_csr(),
        lambda x: torch.nested.nested_tensor([x[0], x[1, :2]]),
    ],
)
def test_input_that_pytorch_refuses(warm, wrong):
    ours, _, x, state = warm
    with pytest.raises((RuntimeError, ValueError, AttributeError)):
        ours(wrong(x), state)


def test_whatever_follows_the_operators_still_sees_them(warm):
    ours, theirs, x, state = warm
    assert_matches(
        torch.jit.trace(ours, (x, state), check_trace=False)(-x, state), theirs(-x, state)
    )

    def observe(layer):
        with FlopCounterMode(display=False) as counter:
            layer(x, state)
        with forward_ad.dual_level():
            tangent = forward_ad.unpack_dual(layer(forward_ad.make_dual(x, x), state)[0]).tangent
        return torch.tensor(float(counter.get_total_flops())), tangent

    assert_matches(observe(ours), observe(theirs))


def test_the_profiler_shows_each_pass(warm):
    ours, _, x, state = warm
    with torch.autograd.profiler.profile() as profile:
        ours(x, state)
        ours(x.requires_grad_(), state)[0].sum().backward()
    names = [event.name for event in profile.function_events if event.name.startswith("birnn")]
    assert names == ["birnn::gru float32"] * 2 + ["birnn::gru float32 backward"]


def test_gradients_once_they_are_switched_on():
    ours, _ = twins()
    x = torch.randn(3, 2, 5)
    with torch.no_grad():
        results = [flat(ours(x, lengths=[3, length])) for length in (3, 2, 1, 0)]
    assert ours(x)[0].requires_grad
    assert_matches(results[2], ours(x, lengths=[3, 1]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer))])
def test_a_copy_reads_its_own_weights(warm, clone):
    ours, theirs, x, state = warm
    twin = clone(ours)
    ours.weight_ih_l0.zero_()
    assert_matches(twin(x, state), theirs(x, state))
