"""The report's words and its picture."""

import numpy as np
import pytest
import torch
from matplotlib.image import imread
from torch import nn

from birnn import assert_causal, check_causal


def moving_sum(left, right):
    """Adds up the steps from `left` behind to `right` ahead."""
    convolution = nn.Conv1d(1, 1, left + right + 1)
    nn.init.ones_(convolution.weight)
    return nn.Sequential(nn.ZeroPad1d((left, right)), convolution)


def example(length):
    return torch.randn(1, 1, length, generator=torch.Generator().manual_seed(0))


def test_leak_in_words():
    with pytest.raises(AssertionError) as failure:
        assert_causal(moving_sum(1, 2), example(10), time_dim=2)
    assert str(failure.value).startswith(
        "Not causal: the model sees 2 steps ahead, and the future first enters in '1' (Conv1d). "
        "Changing the input from step 9 on moved the past of output by up to "
    )


def test_pass_in_words():
    report = assert_causal(moving_sum(2, 0), example(10), time_dim=2)
    assert str(report) == "Causal: no output depended on a later input (all 9 cut points tried)."


@pytest.mark.parametrize(("left", "right"), [(2, 0), (1, 3)])
def test_dependence_is_the_receptive_field(left, right):
    strength = check_causal(moving_sum(left, right), example(10), time_dim=2).dependence.strength
    band = np.triu(np.tril(np.ones((10, 10), dtype=bool), right), -left)
    np.testing.assert_array_equal(strength > 0, band)
    assert strength.max() == 1


def test_long_sequence_is_drawn_in_blocks():
    report = check_causal(moving_sum(0, 1), example(1280), time_dim=2, probes=4)
    np.testing.assert_array_equal(report.dependence.strength > 0, np.eye(128) + np.eye(128, k=1))


def test_picture_is_saved_with_the_future_coloured_only_for_a_leak(tmp_path):
    coloured = []
    for right in (0, 9):
        path = tmp_path / f"{right}.png"
        check_causal(moving_sum(9, right), example(10), time_dim=2).plot(path)
        pixels = imread(path)
        coloured.append(bool((pixels[len(pixels) // 5, pixels.shape[1] * 2 // 3] < 1).any()))
    assert coloured == [False, True]
