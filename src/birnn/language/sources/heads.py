"""A two-sided head names what is missing in one step, so it both proposes and ranks readings."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from birnn.language.sources.base import Proposals

_CONSIDERED = 3  # times as many as are listed, to see how much the list leaves out
_FEWEST = 5
_MARGIN = 4.0  # in nats behind the best, past which a reading is not worth scoring


def propose(
    log_probs: Tensor, spell: Callable[[int, int], str], most: int, count: int | None
) -> Proposals:
    """From each site's row of classes, of which those that are no reading are minus infinity.

    `spell(site, class)` is a reading. Up to `most` are listed, or else exactly `count`.
    """
    top = log_probs.topk(min(count or _CONSIDERED * most, log_probs.shape[1]))
    values, ranks = top.values.numpy(), np.arange(top.values.shape[1])
    worthy = (ranks < _FEWEST) | ((ranks < most) & (values >= values[:, :1] - _MARGIN))
    listed = np.isfinite(values) & (worthy | bool(count))
    by_site = [
        [spell(site, number) for number in numbers[:size]]
        for site, (numbers, size) in enumerate(
            zip(top.indices.tolist(), listed.sum(1), strict=True)
        )
    ]
    shares = np.exp(values)
    left_out = (shares * ~listed).sum(1) / shares.sum(1).clip(min=1e-30)
    named = (shares * listed).sum(1).clip(0.005, 0.995)  # and is not a rare word or a name, say
    signs = {"left_out": np.log(left_out + 1e-3), "named": np.log(named / (1 - named))}
    return Proposals(by_site, signs)
