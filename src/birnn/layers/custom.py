"""A layer for a cell that PyTorch does not have."""

from typing import Any

from torch import nn

from birnn.kernels.cells import Cell
from birnn.layers.layer import Layer
from birnn.layers.layout import Lengths


class Recurrent(Layer):
    """Any `Cell`, with `torch.nn.GRU`'s options and names for weights. It runs only on the kernels.

    >>> rnn = Recurrent(MY_CELL, 43, 256, num_layers=2, bidirectional=True)
    """

    def __init__(self, cell: Cell, input_size: int, hidden_size: int, **options: Any) -> None:
        super().__init__("RNN_TANH", input_size, hidden_size, **options)  # which has one gate
        self.cell, self.mode = cell, cell.name.upper()
        for name, weight in list(self.named_parameters()):
            shape = cell.gates * hidden_size, *weight.shape[1:]
            setattr(self, name, nn.Parameter(weight.new_empty(shape)))
        self.reset_parameters()

    def flatten_parameters(self) -> None:
        """cuDNN does not know this cell."""

    def _kernel_cell(self) -> Cell:
        return self.cell

    def _without_kernels(self, reason: str, input: Any, hx: Any, lengths: Lengths | None) -> Any:
        raise RuntimeError(f"the {self.cell.name} cell runs only on birnn's kernels, but {reason}")
