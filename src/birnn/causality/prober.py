"""One experiment: change some input steps, and see which output steps move."""

from dataclasses import dataclass

import torch
from torch import Tensor

from birnn.causality.runner import Outputs, Runner
from birnn.causality.tensors import difference, largest_by_step, magnitude
from birnn.causality.timeline import Timeline
from birnn.causality.variations import is_constant, splice, variations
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
