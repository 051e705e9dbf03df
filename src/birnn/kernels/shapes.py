"""The sizes of one layer's work."""

from typing import NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES


def vectors(floats: int) -> int:
    return -(-floats // LANES)


class Matrix(NamedTuple):
    """A weight of [gates * height, columns]."""

    gates: int
    height: int
    columns: int

    @property
    def size(self) -> int:
        return self.gates * self.height * self.columns


class Shape(NamedTuple):
    cell: Cell
    input_size: int
    hidden_size: int
    directions: int
    batch: int  # at most
    rows: int  # at most
    proj_size: int = 0
    exact_input: bool = False

    @property
    def steps(self) -> int:
        """Of an average sequence."""
        return self.rows // self.batch

    @property
    def matrices(self) -> list[Matrix]:
        """One for each side that the layer has."""
        gates, hidden = self.cell.gates, self.hidden_size
        return [
            Matrix(gates, hidden, self.input_size),
            Matrix(gates, hidden, self.proj_size or hidden),
            *[Matrix(1, self.proj_size, hidden)] * bool(self.proj_size),
        ]

    @property
    def weights(self) -> int:
        return sum(matrix.size for matrix in self.matrices)
