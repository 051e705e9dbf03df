"""Other people's subclasses, of the layers and of tensors."""

import copy
import pickle
from abc import ABC

import pytest
import torch
from reference import assert_matches, call, twins, with_gradients
from torch import nn

import birnn


class Doubling(ABC, nn.RNNBase):
    def forward(self, x, hx=None):
        output, state = super().forward(x, hx=hx)
        return output * 2, state


class Mixed(Doubling, nn.LSTM):
    pass


class Initialised(nn.GRU):
    def reset_parameters(self):
        for weight in self.parameters():
            nn.init.normal_(weight, std=0.3)


class Clipped(nn.GRUCell):
    def forward(self, x, hx=None):
        return super().forward(x, hx).clamp(max=0.1)


class Bypassing(nn.LSTM):
    def forward(self, x):
        return nn.LSTM.forward(self, x)


class Reordering(nn.GRU):
    def permute_hidden(self, hx, permutation):
        return hx.flip(1)


class Colliding(nn.GRU):
    def _operator(self):
        return "my own"


@pytest.mark.parametrize("kind", [Mixed, Initialised, Clipped])
def test_a_subclass_keeps_its_code_and_gains_the_kernels(kind, no_stock_operator):
    theirs, x = kind(5, 7), torch.randn(4, 5)
    ours = birnn.accelerate(birnn.accelerate(copy.deepcopy(theirs)))
    expected = with_gradients(call, theirs, x)
    no_stock_operator()
    for layer in (ours, copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert isinstance(layer, kind)
        assert_matches(with_gradients(call, layer, x), expected)
    assert repr(ours).startswith(f"{kind.__name__} on birnn.")
    assert type(theirs) is kind


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        (Bypassing, "Bypassing.forward does not call super"),
        (Reordering, "Reordering has a permute_hidden"),
        (Colliding, "Colliding has a _operator"),
    ],
)
def test_a_subclass_that_would_change_or_not_gain_is_left_with_a_reason(kind, why):
    model = nn.ModuleDict({"encoder": kind(3, 4)})
    with pytest.warns(UserWarning, match=f"left encoder alone: {why}"):
        birnn.accelerate(model)
    assert type(model["encoder"]) is kind


class Labelled(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, arguments=(), options=None):
        result = super().__torch_function__(function, types, arguments, options)
        for tensor in result if isinstance(result, tuple) else [result]:
            if isinstance(tensor, cls):
                tensor.label = "text"
        return result


class Silent(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl


@pytest.mark.parametrize("kind", [Labelled, Silent])
def test_a_tensor_subclass_runs_on_the_kernels_and_comes_back_as_from_pytorch(
    kind, no_stock_operator
):
    ours, theirs = twins()
    x = torch.randn(4, 3, 5)

    def run(layer, x, _):
        output, _ = layer(x.as_subclass(kind))
        seen.append((type(output), vars(output)))
        return output.as_subclass(torch.Tensor)

    seen = []
    expected = with_gradients(run, theirs, x)
    no_stock_operator()
    assert_matches(with_gradients(run, ours, x), expected)
    assert seen[0] == seen[1]


def test_a_tensor_subclass_that_the_kernels_cannot_take_goes_to_pytorch():
    ours, theirs = twins()
    x = torch.randn(4, 3, 5).as_subclass(Labelled)
    with torch.autocast("cpu", torch.float16), torch.backends.mkldnn.flags(False, allow_tf32=None):
        assert torch.equal(ours(x)[0], theirs(x)[0])
