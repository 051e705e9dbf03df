"""Other sequences like the example, to put in place of its future."""

from collections.abc import Iterator

import torch
from torch import Tensor


def is_constant(sequence: Tensor, time_dim: int) -> bool:
    return bool((sequence == sequence.narrow(time_dim, 0, 1)).all())


def splice(sequence: Tensor, donor: Tensor, time_dim: int, start: int, stop: int) -> Tensor:
    """`sequence` with the steps from `start` up to `stop` taken from `donor`."""
    spliced = sequence.clone()
    spliced.narrow(time_dim, start, stop - start).copy_(donor.narrow(time_dim, start, stop - start))
    return spliced


def variations(sequence: Tensor, time_dim: int, seed: int, first: int = 0) -> Iterator[Tensor]:
    """Yield one variation of each kind, starting from kind `first`. Kind 0 is the gentlest."""
    generator = torch.Generator().manual_seed(seed)
    is_real = sequence.is_floating_point() or sequence.is_complex()
    kinds = (_within_range, _shifted_up, _scattered) if is_real else (_other_ids,)
    values = torch.view_as_real(sequence) if sequence.is_complex() else sequence
    values = values.cpu().to(torch.float64 if is_real else torch.int64)
    low, high = values.aminmax(dim=time_dim, keepdim=True)
    for index in range(first, first + len(kinds)):
        varied = kinds[index % len(kinds)](values, low, high, generator)
        if sequence.is_complex():
            varied = torch.view_as_complex(varied.contiguous())
        yield varied.to(sequence)


def _other_ids(values: Tensor, low: Tensor, high: Tensor, generator: torch.Generator) -> Tensor:
    """A different id at every place, from the example's own range: the only one known valid."""
    constant = low == high
    low = torch.where(constant & (low > 0), low - 1, low)
    count = torch.where(constant, 2, high - low + 1)
    jump = 1 + (_uniform(values, generator) * (count - 1)).long()
    return low + (values - low + jump) % count


def _within_range(values: Tensor, low: Tensor, high: Tensor, generator: torch.Generator) -> Tensor:
    """Fresh values in each channel's own range. Static channels stay, unless all are static."""
    spread = _spread(low, high) if torch.equal(low, high) else high - low
    return low + spread * _uniform(values, generator)


def _shifted_up(values: Tensor, low: Tensor, high: Tensor, generator: torch.Generator) -> Tensor:
    """Moves a maximum, and keeps positive values positive and timestamps in order."""
    return values + _spread(low, high) * (0.5 + _uniform(low, generator))


def _scattered(values: Tensor, low: Tensor, high: Tensor, generator: torch.Generator) -> Tensor:
    """Outliers on both sides, to trip thresholds that the example does not reach."""
    noise = torch.randn(values.shape, generator=generator, dtype=torch.float64)
    return (low + high) / 2 + 2 * _spread(low, high) * noise


def _spread(low: Tensor, high: Tensor) -> Tensor:
    return torch.where(low == high, low.abs().clamp(min=1), high - low)


def _uniform(like: Tensor, generator: torch.Generator) -> Tensor:
    return torch.rand(like.shape, generator=generator, dtype=torch.float64)
