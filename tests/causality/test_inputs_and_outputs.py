"""The forms that models, inputs and outputs take."""

from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional

from birnn import InputError, assert_causal, check_causal


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def ahead(x, by=1, dim=1):
    """Step t holds step t + by, or zeros at the end."""
    kept = x.narrow(dim, by, x.shape[dim] - by)
    return torch.cat([kept, torch.zeros_like(x.narrow(dim, 0, by))], dim)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    shape=st.lists(st.integers(4, 6), min_size=3, max_size=3),
    time_dim=st.integers(-3, 2),
    order=st.permutations(range(3)),
    by=st.integers(0, 3),
)
def test_lookahead_along_any_axis_however_the_output_is_laid_out(shape, time_dim, order, by):
    def model(x):
        return ahead(x, by, time_dim).cumsum(time_dim).permute(order)

    report = check_causal(model, torch.randn(shape), time_dim, probes=6)
    assert (report.causal, report.lookahead) == (by == 0, by)


@pytest.mark.parametrize("ids", [torch.arange(12)[None] % 5, torch.zeros(1, 12, dtype=torch.int32)])
def test_token_ids_stay_within_the_vocabulary(ids):
    embedding = nn.Embedding(5, 3)
    assert check_causal(embedding, ids)
    assert check_causal(lambda ids: embedding(ahead(ids, 2)), ids).lookahead == 2


@pytest.mark.parametrize("dtype", [torch.complex64, torch.bool, torch.uint8])
def test_other_kinds_of_values(dtype):
    example = (torch.rand(2, 12) > 0.5).to(dtype)
    assert check_causal(torch.clone, example)
    assert check_causal(ahead, example).lookahead == 1


def test_model_that_takes_positive_values_only():
    def model(x):  # one NaN in the future would spread to the past through 0 * NaN
        return x.log() @ torch.ones(x.shape[1], x.shape[1]).triu()

    assert check_causal(model, torch.rand(2, 12) + 0.1)


def test_extra_arguments_reach_the_model():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    example, mask = torch.randn(2, 8, 8), nn.Transformer.generate_square_subsequent_mask(8)
    assert check_causal(layer, example, args=(mask,))
    assert check_causal(layer, example, kwargs={"src_mask": mask})
    assert check_causal(layer, example).module == "self_attn"


@dataclass
class Forecast:
    mean: torch.Tensor
    spread: torch.Tensor


class ModelOutput(OrderedDict):
    """As in Hugging Face's libraries: a mapping that also holds things other than tensors."""


@pytest.mark.parametrize(
    ("pack", "name"),
    [
        (lambda a, b: (a, None, [b]), "output[2][0]"),
        (lambda a, b: {"a": a, "b": b}, "output['b']"),
        (lambda a, b: ModelOutput(loss=a.sum(), logits=b, cache=object()), "output['logits']"),
        (Forecast, "output.spread"),
        (lambda a, b: SimpleNamespace(a=a, b=b.numpy()), "output.b"),
        (lambda a, b: torch.distributions.Normal(a, b.exp()), "output.scale"),
    ],
)
def test_every_sequence_in_a_nested_output_is_checked(pack, name):
    example = torch.randn(2, 12)
    assert name in check_causal(lambda x: pack(x, x), example).checked
    assert f"the past of {name} " in str(check_causal(lambda x: pack(x, ahead(x)), example))


@pytest.mark.parametrize("fixed_length", [False, True])
def test_final_state_as_wide_as_the_sequence_is_long_is_no_sequence(fixed_length):
    lstm, position = nn.LSTM(3, 8, batch_first=True), torch.randn(8 if fixed_length else 1, 3)
    report = check_causal(lambda x: lstm(x + position), torch.randn(2, 8, 3))
    assert report.causal
    assert report.unchecked == ("output[1][0]", "output[1][1]")
    assert "Not checked" in str(report)


@pytest.mark.parametrize("fill", [-torch.inf, -1e30])
def test_masked_logits_neither_accuse_nor_hide(fill):
    def masked(x):
        return x.masked_fill(torch.tensor([True, False, False]), fill)

    example = torch.randn(2, 12, 3)
    assert check_causal(masked, example)
    assert not check_causal(lambda x: masked(x + 1e-4 * ahead(x)), example)


@pytest.mark.parametrize("length", [40, 43])
@pytest.mark.parametrize(("kernel", "lookahead"), [(4, 0), (5, 1), (9, 5)])
def test_downsampled_frame_may_see_to_its_own_end(length, kernel, lookahead):
    model = nn.Conv1d(1, 2, kernel, stride=4)
    report = check_causal(model, torch.randn(1, 1, length), time_dim=2)
    assert report.lookahead == lookahead
    assert "at a stride of 4." in str(report)


@pytest.mark.parametrize(("mode", "lookahead"), [("nearest", 0), ("linear", 1)])
def test_upsampled_output(mode, lookahead):
    model = nn.Upsample(scale_factor=3, mode=mode)
    assert check_causal(model, torch.randn(1, 2, 12), time_dim=-1).lookahead == lookahead


def test_streaming_model_may_be_allowed_its_latency():
    def spectrogram(x):
        return torch.stft(x, 32, 8, window=torch.ones(32), center=False, return_complex=True)

    example = torch.randn(1, 200)
    report = assert_causal(spectrogram, example, max_lookahead=24)
    assert "sees 24 steps ahead, within the 24 allowed" in str(report)
    with pytest.raises(AssertionError, match="sees 24 steps ahead, more than the 23 allowed"):
        assert_causal(spectrogram, example, max_lookahead=23)


def test_axis_and_stride_of_a_fixed_length_model_can_be_given():
    def model(x):
        return functional.avg_pool1d(x.view(2, 20), 3)

    example = torch.randn(2, 20)
    with pytest.raises(InputError, match="pass output_time_dim="):
        check_causal(model, example)
    with pytest.raises(InputError, match="Pass stride="):
        check_causal(model, example, output_time_dim=-1)
    assert check_causal(model, example, output_time_dim=-1, stride=3)
    assert not check_causal(model, example, output_time_dim=-1, stride=2)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Tanh(), nn.Conv1d(2, 2, 3, padding=1))

    def forward(self, x, gain=1):
        return gain * self.encoder(x)


class Pipeline:
    def __init__(self, network):
        self.network, self.calls = network, 0

    def run(self, x):
        self.calls += 1
        return self.calls * self.network(x)


def test_modules_are_named_behind_any_callable():
    first, second = nn.Conv1d(2, 2, 1), Network()
    callables = [
        (second.forward, "encoder.1"),
        (Pipeline(second).run, "encoder.1"),
        (lambda x: second(x), "encoder.1"),
        (partial(second, gain=2), "encoder.1"),
        (lambda x: second(first(x)), "second.encoder.1"),
        (lambda x: ahead(first(x), dim=2), ""),
    ]
    for model, name in callables:
        assert check_causal(model, torch.randn(1, 2, 12), time_dim=2).module == name


@pytest.mark.filterwarnings("ignore:.*torch.jit:DeprecationWarning", "ignore::FutureWarning")
def test_scripted_part_is_blamed_on_the_module_around_it():
    scripted = torch.jit.script(nn.Conv1d(2, 2, 3, padding=1))
    model = nn.Sequential(nn.Tanh(), nn.Sequential(scripted))
    report = check_causal(model, torch.randn(1, 2, 12), time_dim=2)
    assert (report.module, report.lookahead) == ("1", 1)
