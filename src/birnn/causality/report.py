"""What the leak check found, as values, sentences and a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from birnn.causality.prober import BASELINES, Prober
from birnn.causality.search import FLOAT64_TOLERANCE, Leak

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_CELLS = 128  # along each side; longer sequences are taken in blocks
FAINTEST_SHADE = 1e-6


@dataclass(frozen=True, eq=False)
class Dependence:
    """`strength[i, j]` is how far output block i moves when input block j changes.

    The strongest is 1, and 0 is no dependence. Block j runs from `input_edges[j]` up to
    `input_edges[j + 1]`. Blocks are single steps in sequences of up to 128.
    """

    strength: np.ndarray
    input_edges: np.ndarray
    output_edges: np.ndarray
    present: np.ndarray  # for each output step, the last input step that is not its future

    def draw(self, axes: "Axes") -> None:
        from matplotlib.colors import LogNorm

        shades = np.ma.masked_where(self.strength == 0, self.strength.clip(FAINTEST_SHADE))
        mesh = axes.pcolormesh(
            self.input_edges - 0.5,
            self.output_edges - 0.5,
            shades,
            cmap="viridis_r",
            norm=LogNorm(FAINTEST_SHADE, 1),
        )
        rows = np.arange(len(self.present) + 1) - 0.5
        axes.stairs(self.present + 0.5, rows, orientation="horizontal", baseline=None, color="red")
        axes.set(
            xlabel="input step (the future is right of the red line)",
            ylabel="output step",
            xlim=(-0.5, self.input_edges[-1] - 0.5),
            ylim=(rows[-1], -0.5),
        )
        axes.figure.colorbar(mesh, ax=axes, label="dependence (white: none)")


def measure_dependence(prober: Prober, output: str) -> Dependence:
    """Change one block of input steps at a time."""
    present = prober.timelines[output].steps
    input_edges, output_edges = _edges(prober.length), _edges(len(present))
    columns = []
    with prober.runner.preserving():
        for start, stop in zip(input_edges[:-1].tolist(), input_edges[1:].tolist(), strict=True):
            # These draws all start from the example, with the gentlest kind of variation.
            probe = prober.probe(start, draw=start * 3 * BASELINES, stop=stop)
            columns.append(probe.changes[output])
    strength = np.maximum.reduceat(torch.stack(columns, dim=1).numpy(), output_edges[:-1])
    return Dependence(strength / (strength.max() or 1), input_edges, output_edges, present.numpy())


def _edges(length: int) -> np.ndarray:
    return np.linspace(0, length, min(length, MOST_CELLS) + 1).round().astype(int)


@dataclass(frozen=True)
class CausalityReport:
    """The verdict of `check_causal`. It prints as plain sentences, and is true when causal."""

    causal: bool
    lookahead: int  # the furthest that any output was seen to look ahead, in input steps
    module: str | None  # qualified name; "" for the model's own code; None when causal
    checked: tuple[str, ...]  # outputs, such as "output[0]"
    unchecked: tuple[str, ...]  # outputs without a time axis, or that never moved
    tolerance: float  # share of an output's magnitude that was put down to rounding
    summary: str = field(repr=False)
    _measure: Callable[[], Dependence] = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.causal

    def __str__(self) -> str:
        return self.summary

    @cached_property
    def dependence(self) -> Dependence:
        """For the output that leaks, or else the first. First use runs the model again."""
        return self._measure()

    def plot(self, path: str | Path | None = None) -> "Figure":
        """Draw which inputs each output depends on, and save the picture if given a path."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 4.8), layout="constrained")
        axes = figure.subplots()
        self.dependence.draw(axes)
        axes.set_title(f"{'Causal' if self.causal else 'Not causal'}: lookahead {self.lookahead}")
        if path is not None:
            figure.savefig(path)
        return figure


def accusation(
    prober: Prober, leak: Leak, allowed: int, name: str, module: nn.Module | None
) -> str:
    extent = _steps(leak.lookahead) + " ahead"
    if leak.probe.cut == prober.length - 1 and leak.index == 0:
        extent += " (the whole example)"
    if allowed:
        extent += f", more than the {allowed} allowed"
    place = "the model's own code"
    if module is not None:
        place = f"{repr(name) if name else 'the top module itself'} ({type(module).__name__})"
    return (
        f"Not causal: the model sees {extent}, and the future first enters in {place}. "
        f"Changing the input from step {leak.probe.cut} on moved the past of {leak.output} by up "
        f"to {leak.change:.2g}, as far back as its step {leak.index}."
    )


def acquittal(lookahead: int, allowed: int, tried: int, possible: int) -> str:
    finding = "no output depended on a later input"
    if lookahead:
        finding = f"the model sees {_steps(lookahead)} ahead, within the {allowed} allowed"
    cuts = f"all {possible}" if tried == possible else f"{tried} of {possible}"
    return f"Causal: {finding} ({cuts} cut points tried)."


def caveats(prober: Prober, output: str, unchecked: Sequence[str]) -> list[str]:
    """What the verdict assumed and what it left out."""
    notes = []
    timeline = prober.timelines[output]
    if len(timeline.steps) != prober.length:
        notes.append(
            f"The {len(timeline.steps)} steps of {output} were aligned with the start of the "
            f"{prober.length} input steps, at a stride of {timeline.stride}."
        )
    if prober.tolerance > FLOAT64_TOLERANCE:
        notes.append(
            f"The model does not run alike in float64, so changes under {prober.tolerance:.0e} "
            "of the output's magnitude were put down to rounding."
        )
    if unchecked:
        more = f" and {len(unchecked) - 3} more" if len(unchecked) > 3 else ""
        notes.append(f"Not checked (no time axis, or constant): {', '.join(unchecked[:3])}{more}.")
    return notes


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
