"""A cell is its equations and their derivative, on one vector of hidden units.

The time loop does the matrix products, and hands over, one vector a gate,

    x = X_t W_xh + b_xh        h = H_{t-1} W_hh + b_hh

Both directions use the same cell; the backward one is handed H_{t+1}.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from llvmlite import ir

from birnn.kernels.records import MOST_STATES
from birnn.kernels.vector import FLOATS, Vector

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

    @cached_property
    def instructions(self) -> str:
        """What its functions write. Wrong counts raise here, where a kernel would overrun."""
        if not 1 <= self.states <= MOST_STATES:
            raise ValueError(f"a cell has 1 to {MOST_STATES} states, not {self.states}")
        counts = self.gates, self.gates, self.states, self.states
        kind = ir.FunctionType(ir.VoidType(), [FLOATS] * sum(counts))
        function = ir.Function(ir.Module(), kind, "cell")
        builder, given = ir.IRBuilder(function.append_basic_block()), iter(function.args)
        x, h, previous, d_state = (
            tuple(Vector(builder, next(given)) for _ in range(count)) for count in counts
        )
        state, saved = self.step(x, h, previous)
        results = state, saved, *self.derivative(saved, previous, d_state)
        found, expected = [*map(len, results)], [self.states, self.saved, *counts[:3]]
        if found != expected:
            raise ValueError(f"the {self.name} cell gives {found} vectors, not {expected}")
        names = [[vector.value.get_reference() for vector in own] for own in results]
        return f"{function} {names} {self.adds_projections}"
