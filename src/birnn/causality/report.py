"""What the leak check found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from birnn.causality.picture import Dependence

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
