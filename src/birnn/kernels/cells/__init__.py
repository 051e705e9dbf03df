"""A cell is its equations and their derivative, on one vector of hidden units.

The time loop does the matrix products, and hands over, one vector a gate,

    x = X_t W_xh + b_xh        h = H_{t-1} W_hh + b_hh

Both directions use the same cell; the backward one is handed H_{t+1}.
"""

from collections.abc import Callable
from dataclasses import dataclass

from birnn.kernels.records import MOST_STATES
from birnn.kernels.vector import Vector

Vectors = tuple[Vector, ...]


@dataclass(frozen=True, eq=False)
class Cell:
    name: str  # of PyTorch's operator, if it has one
    gates: int
    states: int  # the first is H, the output
    saved: int
    # (x, h, previous state) -> (state, what the derivative needs)
    step: Callable[[Vectors, Vectors, Vectors], tuple[Vectors, Vectors]]
    # (saved, previous state, d state) -> (d x, d h, d previous state other than through h)
    derivative: Callable[[Vectors, Vectors, Vectors], tuple[Vectors, Vectors, Vectors]]
    # Whether the cell reads only x + h, so that d x and d h can share a buffer.
    adds_projections: bool = True

    def __deepcopy__(self, memo: object) -> "Cell":
        return self  # kernels are compiled for a cell by its identity

    def __post_init__(self) -> None:
        if not 1 <= self.states <= MOST_STATES:
            raise ValueError(f"a cell has 1 to {MOST_STATES} states, not {self.states}")
