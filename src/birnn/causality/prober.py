"""One experiment: change some input steps, and see which output steps move."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from birnn.causality.runner import Outputs, Runner
from birnn.causality.timeline import Timeline
from birnn.errors import InputError

# Several starting points, so that no one dropout mask or lucky example hides a leak.
BASELINES = 4


@dataclass(frozen=True)
class Run:
    sequence: Tensor
    seed: int
    outputs: Outputs


@dataclass(frozen=True)
class Probe:
    """A baseline, and a run that differs from it from input step `cut` on."""

    baseline: Run
    varied: Run
    cut: int
    changes: dict[str, Tensor]  # for each step of each output; 0 where within the tolerance


class Prober:
    """Probes a model at one precision. `tolerance` is a share of each output's magnitude."""

    def __init__(
        self,
        runner: Runner,
        example: Tensor,
        time_dim: int,
        timelines: dict[str, Timeline],
        *,
        float64: bool = False,
        tolerance: float = 0.0,
    ) -> None:
        self.runner, self.example, self.time_dim = runner, example, time_dim
        self.timelines, self.float64, self.tolerance = timelines, float64, tolerance
        self.length = example.shape[time_dim]
        self.original = self._run(example, seed=0)
        # Zeros or ones, a common example, would hide a leak that multiplies or averages.
        self._baselines = {} if is_constant(example, time_dim) else {0: self.original}
        self.magnitudes = dict.fromkeys(timelines, 0.0)
        for index in range(BASELINES):
            scrambled = self._vary(self.original, 0, self.length, draw=-1 - index, kind=index)
            for name, output in scrambled.outputs.items():
                found = magnitude(self.original.outputs[name], output)
                self.magnitudes[name] = max(self.magnitudes[name], found)
            if all(self.magnitudes.values()):
                break

    def drop_constant_outputs(self) -> None:
        """An output that ignores the whole input would pass without having been tested."""
        self.timelines = {
            name: timeline for name, timeline in self.timelines.items() if self.magnitudes[name]
        }
        if not self.timelines:
            raise InputError(
                "The output is constant: it stays the same when the whole input changes. "
                "Check a model whose weights are not zero, on an example that it responds to."
            )

    def probe(self, cut: int, draw: int, stop: int | None = None) -> Probe:
        """Vary the steps from `cut` up to `stop`. `draw` picks the baseline and the new values."""
        baseline = self._baseline(draw % BASELINES)
        varied = self._vary(baseline, cut, stop or self.length, draw=draw, kind=draw)
        return Probe(baseline, varied, cut, self.compare(baseline.outputs, varied.outputs))

    def compare(self, first: Outputs, second: Outputs) -> dict[str, Tensor]:
        changes = {}
        for name, timeline in self.timelines.items():
            change = largest_by_step(difference(first[name], second[name]), timeline.axis)
            # Outliers raise the rounding noise with the output. An infinity is no outlier.
            largest = float(change.where(change < torch.finfo(torch.float32).max, 0).max())
            floor = self.tolerance * max(self.magnitudes[name], largest)
            changes[name] = change.where(change > floor, 0)
        return changes

    def _baseline(self, index: int) -> Run:
        if index not in self._baselines:
            reseeded = Run(self.example, index, self.original.outputs)
            self._baselines[index] = self._vary(reseeded, 0, self.length, draw=-1 - index, kind=0)
        return self._baselines[index]

    def _vary(self, baseline: Run, start: int, stop: int, *, draw: int, kind: int) -> Run:
        """Run the first variation that the model accepts: a logarithm takes no negative values."""
        for donor in variations(baseline.sequence, self.time_dim, draw, kind):
            sequence = splice(baseline.sequence, donor, self.time_dim, start, stop)
            try:
                run = self._run(sequence, baseline.seed)
                for name, output in run.outputs.items():
                    if output.shape != baseline.outputs[name].shape:
                        raise InputError(f"The shape of {name} depends on the input's values.")
                return run
            except Exception as error:
                failure = error
        cause = str(failure).partition("\n")[0] or type(failure).__name__
        raise InputError(f"The model fails on variations of the example: {cause}") from failure

    def _run(self, sequence: Tensor, seed: int) -> Run:
        outputs = self.runner(sequence, seed=seed, float64=self.float64)
        for name in self.timelines:
            if outputs[name].sum().isnan() and outputs[name].isnan().any():  # the sum is faster
                raise InputError(f"The model's {name} holds NaN, which cannot be compared.")
        return Run(sequence, seed, {name: outputs[name] for name in self.timelines})


def difference(first: Tensor, second: Tensor) -> Tensor:
    """The absolute difference, in which equal infinities (masked logits) do not differ."""
    dtype = torch.promote_types(first.dtype, torch.float32)
    if not (first.is_floating_point() or first.is_complex()):
        dtype = torch.int64
    apart = first.to(dtype) - second.to(dtype)
    return (apart.abs() if apart.is_complex() else apart.abs_()).nan_to_num_(nan=0.0)


def magnitude(first: Tensor, second: Tensor) -> float:
    """The largest finite value among those that differ, which leaves out fill values like -1e9."""
    differs = (first != second) & first.isfinite() & second.isfinite()
    zero = first.new_zeros(())
    return max(float(difference(one.where(differs, zero), zero).max()) for one in (first, second))


def largest_by_step(values: Tensor, axis: int) -> Tensor:
    """The largest value at each index of `axis`, on the CPU."""
    others = [dim for dim in range(values.ndim) if dim != axis]
    return (values.amax(others) if others else values).cpu().double()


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
