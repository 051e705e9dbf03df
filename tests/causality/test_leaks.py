"""Each kind of leak is found, measured and located, and its sound twin passes."""

import pytest
import torch
from torch import nn
from torch.nn import functional

import birnn
from birnn import check_causal

STEPS, WIDTH = 24, 4
WHOLE = STEPS - 1


class Apply(nn.Module):
    """`function(x, *layers)` on (batch, time, width) as a module."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def recurrent(cell, bidirectional):
    layer = cell(WIDTH, WIDTH, batch_first=True, bidirectional=bidirectional)
    if cell is not nn.RNN:  # slow forgetting, so that the last step measurably reaches the first
        for name, bias in layer.named_parameters():
            if name.startswith("bias_hh"):
                nn.init.constant_(bias[WIDTH : 2 * WIDTH], 3)
    return Apply(lambda x, layer: layer(x)[0][..., -WIDTH:], layer)


def channels_first(*layers):
    return Apply(lambda x, stack: stack(x.mT).mT, nn.Sequential(*layers))


def padded_convolution(left, right):
    return channels_first(nn.ZeroPad1d((left, right)), nn.Conv1d(WIDTH, WIDTH, 3, dilation=2))


def attention(diagonal):
    mask = torch.ones(STEPS, STEPS, dtype=torch.bool).triu(diagonal)
    layer = nn.MultiheadAttention(WIDTH, 2, batch_first=True)
    return Apply(lambda x, layer: layer(x, x, x, attn_mask=mask)[0], layer)


def running_mean(x):
    return x.cumsum(1) / torch.arange(1, x.shape[1] + 1)[:, None]


def block_average(x):
    return functional.avg_pool1d(x.mT, 4).mT.repeat_interleave(4, dim=1)


def fft_convolution(x, size):
    response = torch.fft.rfft(0.9 ** torch.arange(x.shape[1]), size)[:, None]
    return torch.fft.irfft(torch.fft.rfft(x, size, dim=1) * response, size, dim=1)[:, : x.shape[1]]


def low_pass(x):
    return torch.fft.irfft(torch.fft.rfft(x, dim=1)[:, :5], x.shape[1], dim=1)


def shifted(x, by):
    """Step t holds step t + by."""
    return functional.pad(x, (0, 0, -by, by))


def only_at(steps, x):
    chosen = torch.zeros(x.shape[1], 1)
    chosen[steps] = 1
    return chosen * x


def nudged(by):
    return Apply(lambda x: fft_convolution(x, 2 * STEPS) + 1e-8 * shifted(x, by))


# name: (the leaky and the sound block from one flag, lookahead, where in the block)
TWINS = {
    "bidirectional LSTM": (lambda leak: recurrent(birnn.LSTM, leak), WHOLE, ".layers.0"),
    "bidirectional GRU": (lambda leak: recurrent(nn.GRU, leak), WHOLE, ".layers.0"),
    "same padding": (
        lambda leak: (
            channels_first(nn.Conv1d(WIDTH, WIDTH, 5, padding="same"))
            if leak
            else padded_convolution(4, 0)
        ),
        2,
        ".layers.0.0",
    ),
    "padding one short": (lambda leak: padded_convolution(4 - leak, 0 + leak), 1, ".layers.0.1"),
    "padding and output short": (lambda leak: padded_convolution(4 - leak, 0), 1, ".layers.0.1"),
    "mask off by one": (lambda leak: attention(1 + leak), 1, ".layers.0"),
    "mean over time": (
        lambda leak: Apply(lambda x: x - (x.mean(1, keepdim=True) if leak else running_mean(x))),
        WHOLE,
        "",
    ),
    "peak over time": (
        lambda leak: Apply(lambda x: x / (x.abs().max() if leak else x.abs().cummax(1).values)),
        WHOLE,
        "",
    ),
    "group norm": (
        lambda leak: channels_first(nn.GroupNorm(1, WIDTH)) if leak else nn.LayerNorm(WIDTH),
        WHOLE,
        ".layers.0.0",
    ),
    "batch norm in training": (
        lambda leak: channels_first(nn.BatchNorm1d(WIDTH).train(leak)),
        WHOLE,
        ".layers.0.0",
    ),
    "batch norm over flattened steps": (
        lambda leak: Apply(
            lambda x, norm: norm(x.flatten(0, 1)).view_as(x), nn.BatchNorm1d(WIDTH).train(leak)
        ),
        WHOLE,
        ".layers.0",
    ),
    "block average": (
        lambda leak: Apply(lambda x: shifted(block_average(x), 0 if leak else -3)),
        3,
        "",
    ),
    "FFT filter": (
        lambda leak: Apply(low_pass if leak else lambda x: fft_convolution(x, 2 * STEPS)),
        WHOLE,
        "",
    ),
    "FFT wrapping round": (
        lambda leak: Apply(lambda x: fft_convolution(x, STEPS if leak else 2 * STEPS)),
        WHOLE,
        "",
    ),
    "detached": (lambda leak: Apply(lambda x: x + shifted(x, 2 if leak else -2).detach()), 2, ""),
    "argmax": (
        lambda leak: Apply(lambda x: x + shifted(x, 1 if leak else -1).argmax(2, keepdim=True)),
        1,
        "",
    ),
    "through NumPy": (
        lambda leak: Apply(lambda x: torch.from_numpy(shifted(x, 3 if leak else -3).numpy())),
        3,
        "",
    ),
    "outliers only": (
        lambda leak: Apply(lambda x: x + (shifted(x, 1 if leak else -1) > 4)),
        1,
        "",
    ),
    "faint": (lambda leak: Apply(lambda x: x + 1e-7 * shifted(x, 1 if leak else -1)), 1, ""),
    "fainter than the rounding noise": (lambda leak: nudged(2 if leak else -2), 2, ""),
    "late": (
        lambda leak: Apply(lambda x: x + only_at(slice(20, None), shifted(x, 1 if leak else -1))),
        1,
        "",
    ),
    "at one step": (
        lambda leak: Apply(lambda x: x + only_at(11, shifted(x, 1 if leak else -1))),
        1,
        "",
    ),
}


def between_sound_layers(name, leak):
    torch.manual_seed(0)
    block = TWINS[name][0](leak)
    return nn.Sequential(nn.Linear(3, WIDTH), block, nn.Dropout(0.1), nn.Linear(WIDTH, 2))


@pytest.mark.parametrize("name", TWINS)
def test_leak_is_measured_and_located(name):
    _, lookahead, inside = TWINS[name]
    report = check_causal(between_sound_layers(name, True), torch.randn(2, STEPS, 3))
    assert (report.causal, report.lookahead, report.module) == (False, lookahead, f"1{inside}")


@pytest.mark.parametrize("name", TWINS)
def test_sound_twin_passes(name):
    report = check_causal(between_sound_layers(name, False), torch.randn(2, STEPS, 3))
    assert (report.causal, report.lookahead, report.module) == (True, 0, None)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
@pytest.mark.parametrize("faint", [0, 1e-3])
def test_rounding_is_told_from_a_leak_at_any_precision(dtype, faint):
    torch.manual_seed(0)
    block = Apply(lambda x: fft_convolution(x.float(), 2 * STEPS).to(x) + faint * shifted(x, 1))
    model = nn.Sequential(block, nn.Linear(WIDTH, 16), nn.LayerNorm(16)).to(dtype)
    report = check_causal(model, torch.randn(8, STEPS, WIDTH, dtype=dtype))
    assert report.module == ("0" if faint else None)


def test_rounding_outside_torch_gets_a_stated_tolerance():
    def model(x):
        return fft_convolution(x, 2 * STEPS).float().numpy()

    torch.manual_seed(0)
    report = check_causal(model, torch.randn(2, STEPS, WIDTH))
    assert report.causal
    assert report.tolerance == 32 * torch.finfo(torch.float32).eps
    assert "put down to rounding" in str(report)


def test_leak_on_a_path_that_float64_does_not_take():
    def model(x):
        return shifted(x, 1) if x.dtype == torch.float32 else x

    assert check_causal(model, torch.randn(2, STEPS, WIDTH)).lookahead == 1


def test_leak_in_a_layer_that_is_often_dropped():
    for keep in (torch.lt, torch.ge):  # whichever way the first random number falls

        def model(x, keep=keep):
            return x + shifted(x, 1) if keep(torch.rand(()), 0.49) else x

        assert not check_causal(model, torch.randn(2, STEPS, WIDTH))


def test_random_slopes_are_no_leak():
    assert check_causal(nn.Sequential(nn.RReLU(), nn.Dropout()), torch.randn(2, STEPS, WIDTH))


def test_example_of_zeros_does_not_hide_a_leak():
    assert not check_causal(lambda x: x * shifted(x, 1), torch.zeros(1, STEPS, WIDTH))


def test_first_of_two_leaks_is_named():
    model = nn.Sequential(nn.Tanh(), Apply(block_average), padded_convolution(2, 2))
    report = check_causal(model, torch.randn(2, STEPS, WIDTH))
    assert (report.module, report.lookahead) == ("1", 5)


def test_branch_that_never_reaches_the_output_is_not_blamed():
    def both(x, teacher, student):
        teacher(x)
        return student(x)

    model = Apply(both, Apply(low_pass), Apply(block_average))
    assert check_causal(model, torch.randn(2, STEPS, WIDTH)).module == "layers.1"


def test_lookahead_that_a_delay_makes_up_for_is_no_leak():
    model = nn.Sequential(padded_convolution(2, 2), Apply(lambda x: shifted(x, -2)))
    assert check_causal(model, torch.randn(2, STEPS, WIDTH))


def test_long_sequence_is_sampled_and_its_lookahead_still_exact():
    def blocks(x):
        return x.view(1, -1, 250).mean(2).repeat_interleave(250, dim=1)

    example = torch.randn(1, 5000)
    assert check_causal(blocks, example, probes=20).lookahead == 249
    assert "256 of 4999 cut points" in str(check_causal(lambda x: x.cumsum(1), example))


@pytest.mark.parametrize(
    ("options", "causal", "calls"),
    [
        ({}, False, range(60)),
        ({"max_lookahead": 3}, True, range(256, 300)),
        ({"probes": 100}, False, range(100, 150)),
    ],
)
def test_only_a_settled_verdict_shortens_a_long_search(options, causal, calls):
    made = []

    def model(x):
        made.append(len(x))
        return nn.functional.pad(x[:, 3:], (0, 3))

    report = check_causal(model, torch.randn(1, 600), **options)
    assert (report.causal, report.lookahead) == (causal, 3)
    assert len(made) in calls
