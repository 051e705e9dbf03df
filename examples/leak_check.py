"""Find the one wrongly padded layer of a forecaster, mend it, and check again.

python examples/leak_check.py [PICTURE.png]
"""

import sys

import torch
from torch import nn

import birnn


def block(dilation: int, *, causal: bool = True) -> nn.Module:
    left, right = (2 * dilation, 0) if causal else (dilation, dilation)
    convolution = nn.Conv1d(8, 8, 3, dilation=dilation)
    return nn.Sequential(nn.ZeroPad1d((left, right)), convolution, nn.GELU(), nn.Dropout(0.1))


torch.manual_seed(0)
forecaster = nn.Sequential(block(1), block(2), block(4, causal=False))
series = torch.randn(2, 8, 32)  # batch, channels, time

report = birnn.check_causal(forecaster, series, time_dim=2)
print(report)
if len(sys.argv) > 1:
    report.plot(sys.argv[1])

forecaster[2] = block(4)
print(birnn.assert_causal(forecaster, series, time_dim=2))
