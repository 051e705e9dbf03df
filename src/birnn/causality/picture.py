"""Which inputs each output depends on, as numbers and as a picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch

from birnn.causality.prober import BASELINES, Prober

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
