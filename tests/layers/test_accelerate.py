import copy
from types import SimpleNamespace

import pytest
import torch
from reference import assert_matches, assert_same_function
from torch import nn
from torch.nn.utils import parametrizations, parametrize

import birnn


def test_converts_in_place_and_everything_carries_on():
    model = nn.ModuleDict({"a": nn.LSTM(3, 4), "b": nn.Sequential(nn.GRU(3, 4), nn.RNN(3, 4))})
    parameters, keys, calls = list(model.parameters()), list(model.state_dict()), []
    optimizer = torch.optim.SGD(parameters, 0.1)
    model["a"].register_forward_hook(lambda *_: calls.append(1))

    assert birnn.accelerate(birnn.accelerate(model)) is model
    assert [type(m) for m in (model["a"], *model["b"])] == [birnn.LSTM, birnn.GRU, birnn.RNN]
    assert all(a is b for a, b in zip(parameters, model.parameters(), strict=True))
    assert list(model.state_dict()) == keys
    x = torch.randn(5, 2, 3)
    before = model["a"](x)[0].square().sum()
    before.backward()
    optimizer.step()
    assert model["a"](x)[0].square().sum() < before
    assert calls == [1, 1]


def test_says_when_it_converted_nothing():
    with pytest.warns(UserWarning, match="converted nothing: Linear has no recurrent"):
        birnn.accelerate(nn.Linear(3, 4))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_says_when_it_passed_over_torchscript():
    with pytest.warns(UserWarning, match="left 0 alone: it is TorchScript"):
        birnn.accelerate(nn.Sequential(torch.jit.script(nn.GRU(3, 4)), nn.GRU(4, 4)))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (None, "not NoneType$"),
        (nn.LSTM, "not the class LSTM$"),
        (SimpleNamespace(recognizer=nn.GRU(3, 4)), "try its .recognizer$"),
    ],
)
def test_says_plainly_when_given_no_module(given, words):
    with pytest.raises(TypeError, match=words):
        birnn.accelerate(given)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize("dtype", [torch.qint8, torch.float16])
@pytest.mark.parametrize("name", ["LSTM", "GRU", "LSTMCell", "GRUCell", "RNNCell"])
def test_takes_back_what_quantize_dynamic_replaced(name, dtype, no_stock_operator):
    options = {"num_layers": 2, "bidirectional": True, "batch_first": True}
    options = {} if "Cell" in name else options
    stock = getattr(nn, name)(
        20, 24, **options | {"nonlinearity": "relu"} if "RNN" in name else options
    )
    model = torch.ao.quantization.quantize_dynamic(nn.Sequential(stock), dtype=dtype)
    x, calls = torch.randn(3, 20), []
    model[0].register_forward_hook(lambda *_: calls.append(1))
    expected = stock(x)
    no_stock_operator()
    assert_matches(birnn.accelerate(model)(x), expected, 0.03)
    assert type(model[0]) is getattr(birnn, name)
    assert "int8" in repr(model)
    assert calls == [1]


def test_refuses_an_unknown_precision():
    with pytest.raises(ValueError, match="autocast"):
        birnn.accelerate(nn.LSTM(3, 4), precision="bf16")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("norm_first", [True, False])
@pytest.mark.parametrize(
    "norm",
    [
        parametrizations.weight_norm,
        parametrizations.spectral_norm,
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
    ],
)
def test_weight_and_spectral_norm(norm, norm_first, no_stock_operator):
    def build(convert):
        torch.manual_seed(0)
        layer = nn.LSTM(3, 4, bidirectional=True)
        if norm_first:
            return convert(norm(layer, "weight_hh_l0"))
        return norm(convert(layer), "weight_hh_l0")

    def train(layer):
        torch.manual_seed(1)
        x, optimizer = torch.randn(5, 2, 3), torch.optim.SGD(layer.parameters(), 0.1)
        for _ in range(3):
            optimizer.zero_grad()
            layer(x)[0].square().sum().backward()
            optimizer.step()
        return [layer(x), *layer.parameters()]

    expected = train(build(lambda layer: layer))
    no_stock_operator()
    assert_matches(train(build(birnn.accelerate)), expected)


def test_a_parametrization_can_still_be_removed_and_copies_are_untouched():
    ours = parametrizations.weight_norm(nn.LSTM(3, 4), "weight_hh_l0")
    theirs = copy.deepcopy(ours)
    birnn.accelerate(ours)
    assert not isinstance(theirs, birnn.LSTM)
    for layer in (ours, theirs):
        parametrize.remove_parametrizations(layer, "weight_hh_l0")
    assert type(ours) is birnn.LSTM
    assert_same_function(ours, theirs, torch.randn(5, 2, 3))
