"""What a module computes, and how its callers arrange their tensors."""

from enum import IntEnum
from typing import NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cells.gru import GRU
from birnn.kernels.cells.lstm import LSTM
from birnn.kernels.cells.rnn import RNN_RELU, RNN_TANH
from birnn.kernels.shapes import Shape

STOCK_CELLS = {cell.name.upper(): cell for cell in (RNN_TANH, RNN_RELU, GRU, LSTM)}


class Design(NamedTuple):
    cell: Cell
    input_size: int
    hidden_size: int
    bias: bool
    layers: int = 1
    directions: int = 1
    proj_size: int = 0

    @property
    def state_sizes(self) -> list[int]:
        return [self.proj_size or self.hidden_size] + [self.hidden_size] * (self.cell.states - 1)

    @property
    def output_size(self) -> int:
        return self.directions * (self.proj_size or self.hidden_size)

    @property
    def weight_places(self) -> tuple[int, ...]:
        """Where torch.nn lists W_xh, W_hh, W_hr and their biases within a direction, or -1."""
        projection = 2 + 2 * self.bias if self.proj_size else -1
        return 0, 1, projection, *((2, 3) if self.bias else (-1, -1)), -1

    def shape(self, layer: int, batch: int = 0, rows: int = 0, exact_input: bool = False) -> Shape:
        inputs = self.output_size if layer else self.input_size
        sizes = inputs, self.hidden_size, self.directions, batch, rows, self.proj_size
        return Shape(self.cell, *sizes, exact_input and layer == 0)

    def weight_shapes(self, layer: int) -> list[tuple[int, ...]]:
        """Of one direction, in torch.nn's order."""
        matrices = [(m.gates * m.height, m.columns) for m in self.shape(layer).matrices]
        return [*matrices[:2], *[matrices[0][:1]] * (2 * self.bias), *matrices[2:]]


class Form(IntEnum):
    TIME_MAJOR = 0
    BATCH_FIRST = 1
    PACKED = 2
    ONE_STEP = 3  # a cell's, whose output is its first state


# The axes of the steps and of the batch, for each form and number of dimensions. -1 is none.
AXES = {
    (Form.TIME_MAJOR, 3): (0, 1),
    (Form.TIME_MAJOR, 2): (0, -1),
    (Form.BATCH_FIRST, 3): (1, 0),
    (Form.BATCH_FIRST, 2): (0, -1),
    (Form.PACKED, 2): (0, 0),
    (Form.ONE_STEP, 2): (-1, 0),
    (Form.ONE_STEP, 1): (-1, -1),
}
