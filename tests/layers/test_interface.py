"""torch.nn's arguments and errors, and `lengths=`."""

import pytest
import torch
from reference import assert_matches, assert_same_function, flat, random_state, twins
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

import birnn

cells = pytest.mark.parametrize("cell", ["lstm", "gru"])


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
def test_same_class_weights_and_state_dict(name):
    layers = []
    for library in (birnn, nn):
        torch.manual_seed(0)
        layers.append(getattr(library, name)(3, 4, 2, bidirectional=True))
    ours, theirs = layers
    assert isinstance(ours, type(theirs))
    assert repr(ours) == f"birnn.{theirs}"
    assert repr(birnn.accelerate(ours, precision="int8")).endswith(", precision=int8)")
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)


@cells
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("batch", [(), (3,)], ids=["unbatched", "batched"])
def test_batch_axes(cell, batch_first, batch):
    ours, theirs = twins(cell, batch_first=batch_first, num_layers=2)
    x = torch.randn((*batch, 6, 5) if batch_first else (6, *batch, 5))
    assert_same_function(ours, theirs, x, random_state(ours, *batch))


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[::2, :, :5],
        lambda x: x[..., ::2],
        lambda x: x.permute(2, 1, 0)[..., 3:8],
        lambda x: x[:1, :, 1:6].expand(4, -1, -1),
    ],
)
def test_input_that_is_not_contiguous(view):
    def run(layer, x, state):
        return layer(view(x), tuple(part.transpose(0, 1) for part in state))

    state = torch.randn(3, 2, 7), torch.randn(3, 2, 7)
    assert_same_function(*twins(), torch.randn(10, 3, 10), state, run)


@cells
@pytest.mark.parametrize("lengths", [[6, 4, 1], [2, 6, 4]], ids=["sorted", "unsorted"])
def test_packed_sequences(cell, lengths):
    def run(layer, x, state):
        packed = pack_padded_sequence(x, lengths, enforce_sorted=lengths[0] == 6)
        output, final = layer(packed, state)
        return nn.utils.rnn.pad_packed_sequence(output)[0], final

    ours, theirs = twins(cell, num_layers=2)
    assert_same_function(ours, theirs, torch.randn(6, 3, 5), random_state(ours, 3), run)


@cells
@pytest.mark.parametrize("batch_first", [False, True])
def test_dropout_draws_pytorchs_masks_between_layers_only_in_training(cell, batch_first):
    def run(layer, x, state):
        torch.manual_seed(3)
        return layer(x, state)

    ours, theirs = twins(cell, num_layers=3, dropout=0.5, batch_first=batch_first)
    x, state = torch.randn(3, 3, 5), random_state(ours, 3)
    dropped = ours(x)[0]
    assert_same_function(ours, theirs, x, state, run)
    assert_same_function(ours.eval(), theirs.eval(), x, state)
    assert not torch.allclose(dropped, ours(x)[0])


@pytest.mark.parametrize("used", [0, 1, 2], ids=["output", "hidden", "memory"])
def test_a_loss_on_one_result(used):
    def run(layer, x, state):
        return flat(layer(x))[used].sum()

    assert_same_function(*twins(num_layers=2), torch.randn(4, 3, 5), run=run)


def test_frozen_weights_and_constant_input():
    ours, theirs = twins(num_layers=2)
    x = torch.randn(4, 3, 5)
    for layer in (ours, theirs):
        layer.weight_hh_l0.requires_grad_(False)
        layer(x)[0].square().sum().backward()
    assert ours.weight_hh_l0.grad is None
    assert_matches(ours.weight_ih_l0.grad, theirs.weight_ih_l0.grad)
    x.requires_grad_()
    gradients = [
        torch.autograd.grad(layer.requires_grad_(False)(x)[0].sum(), x) for layer in (ours, theirs)
    ]
    assert_matches(*gradients)


WRONG = {
    "features": lambda: (torch.zeros(4, 3, 6),),
    "axes": lambda: (torch.zeros(4, 3, 2, 5),),
    "dtype": lambda: (torch.zeros(4, 3, 5).double(),),
    "no steps": lambda: (torch.zeros(0, 3, 5),),
    "state batch": lambda: (torch.zeros(4, 3, 5), (torch.zeros(2, 2, 7),) * 2),
    "state axes": lambda: (torch.zeros(4, 5), (torch.zeros(2, 1, 7),) * 2),
    "lone state": lambda: (torch.zeros(4, 3, 5), torch.zeros(2, 3, 7)),
    "state dtype": lambda: (torch.zeros(4, 3, 5), (torch.zeros(2, 3, 7).double(),) * 2),
    "packed features": lambda: (pack_padded_sequence(torch.zeros(4, 2, 6), [4, 2]),),
    "packed rows": lambda: (PackedSequence(torch.zeros(3, 5), torch.tensor([2, 2, 2])),),
}


@pytest.mark.parametrize("mistake", WRONG)
def test_wrong_shapes_raise_pytorchs_error(mistake):
    raised = []
    for layer in twins():
        with pytest.raises((RuntimeError, ValueError, IndexError, AssertionError)) as caught:
            layer(*WRONG[mistake]())
        raised.append((caught.type, str(caught.value)))
    assert raised[0] == raised[1]


def test_an_empty_batch():
    ours, theirs = twins()
    x = torch.zeros(4, 0, 5)
    for result in (ours(x), ours(x, lengths=[])):
        assert [t.shape for t in flat(result)] == [t.shape for t in flat(theirs(x))]


@pytest.mark.parametrize("steps", [0, 3])
def test_a_length_of_zero_returns_the_initial_state(steps):
    ours, _ = twins()
    state = random_state(ours, 2)
    output, final = ours(torch.randn(steps, 2, 5), state, lengths=[0, 0])
    assert output.shape == (steps, 2, 14)
    assert not output.any()
    assert all(map(torch.equal, final, state))


def test_padding_is_never_read():
    ours, _ = twins(batch_first=True)
    x = torch.randn(2, 6, 5)
    clean = ours(x, lengths=[6, 2])
    x[1, 2:] = torch.nan
    x.requires_grad_()
    result = ours(x, lengths=torch.tensor([6, 2], dtype=torch.int32))
    assert all(map(torch.equal, flat(result), flat(clean)))
    result[0].sum().backward()
    assert not x.grad[1, 2:].any()
    assert all(weight.grad.isfinite().all() for weight in ours.parameters())


@pytest.mark.parametrize(
    ("lengths", "cause"),
    [
        ([5, 1], "got 5"),
        ([-1, 1], "got -1"),
        ([1], "holds 2 sequences"),
        ([[1, 1]], "has shape"),
        ([1.5, 1], "integers"),
        ([True, True], "integers"),
    ],
)
def test_bad_lengths_raise_before_any_kernel(lengths, cause, monkeypatch):
    monkeypatch.setattr("birnn.layers.calls.Call.forward", None)
    with pytest.raises((TypeError, ValueError), match=cause):
        birnn.LSTM(5, 7)(torch.zeros(4, 2, 5), lengths=lengths)


def test_a_packed_sequence_takes_no_lengths():
    with pytest.raises(ValueError, match="has its own"):
        birnn.LSTM(5, 7)(pack_padded_sequence(torch.zeros(4, 1, 5), [4]), lengths=[4])


def test_a_packed_sequence_with_too_few_indices_never_reaches_a_kernel():
    packed = PackedSequence(torch.zeros(4, 5), torch.tensor([2, 2]), torch.tensor([0]))
    with pytest.raises(ValueError, match="2 sequences"):
        birnn.GRU(5, 7)(packed, torch.zeros(1, 2, 7))
