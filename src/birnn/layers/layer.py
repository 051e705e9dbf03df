"""A module that reads whole sequences, with torch.nn's arguments and weights."""

from collections.abc import Sequence
from operator import attrgetter, is_
from typing import Any

from torch import nn
from torch.compiler import is_compiling
from torch.nn.utils.rnn import PackedSequence

from birnn.kernels.cells import Cell
from birnn.layers import layout, stock
from birnn.layers.accelerated import Accelerated
from birnn.layers.design import STOCK_CELLS, Design, Form
from birnn.layers.layout import Lengths
from birnn.layers.prepare import WRONG_SHAPES
from birnn.layers.support import eager_under_compile, is_being_recorded

_SEVERAL = tuple, list


class Layer(Accelerated, nn.RNNBase):
    _design_settings = attrgetter(
        "mode", "input_size", "hidden_size", "bias", "num_layers", "bidirectional", "proj_size"
    )

    @eager_under_compile
    def forward(self, input: Any, hx: Any = None, lengths: Lengths | None = None) -> Any:
        """As torch.nn's. With `lengths`, each sequence of a padded batch ends at its own.

        Outputs past a sequence's end are zero, and its final state is that of its own last step.
        """
        states = () if hx is None else hx if isinstance(hx, _SEVERAL) else (hx,)
        shortcut = None if is_compiling() else self._shortcut
        results: Any = shortcut and shortcut.run(self._parameters, input, states, lengths)
        if not results:
            dropout = self.dropout if self.training else 0
            if not isinstance(input, PackedSequence):
                form = Form.BATCH_FIRST if self.batch_first else Form.TIME_MAJOR
                results = self._on_kernels(form, input, states, dropout, lengths)
            elif lengths is None:
                results = self._packed_on_kernels(input, states, dropout)
            else:
                raise ValueError("lengths= is for a padded batch; a PackedSequence has its own")
            if isinstance(results, str):
                return self._without_kernels(results, input, hx, lengths)
        return results[0], results[1] if len(results) == 2 else tuple(results[1:])

    def _packed_on_kernels(self, x: PackedSequence, states: Sequence[Any], dropout: float) -> Any:
        if is_being_recorded():
            return self._on_kernels(Form.PACKED, x.data, states)  # which says so
        ragged = layout.packed(x.batch_sizes, len(x.data))
        sizes = len(x.batch_sizes), ragged.tables.integers[1] if ragged else 0
        if ragged is None or any(state.shape[1:-1] != sizes[1:] for state in states):
            return WRONG_SHAPES
        if x.sorted_indices is not None and len(x.sorted_indices) != sizes[1]:
            raise ValueError(f"sorted_indices must list the batch's {sizes[1]} sequences")
        states = stock.reordered(list(states), x.sorted_indices)
        results = self._on_kernels(Form.PACKED, x.data, states, dropout, None, (ragged, sizes))
        if isinstance(results, str):
            return results
        return x._replace(data=results[0]), *stock.reordered(list(results[1:]), x.unsorted_indices)

    def _without_kernels(self, reason: str, input: Any, hx: Any, lengths: Lengths | None) -> Any:
        raise NotImplementedError

    def _kernel_cell(self) -> Cell:
        return STOCK_CELLS[self.mode]

    def _kernel_design(self) -> Design:
        sizes = self.input_size, self.hidden_size, bool(self.bias), self.num_layers
        return Design(self._kernel_cell(), *sizes, 1 + self.bidirectional, self.proj_size)

    def _kernel_weights(self) -> Any:
        registered = map(self._parameters.get, self._flat_weights_names)
        if not all(map(is_, self._flat_weights, registered)):
            self._update_flat_weights()  # which takes longer than a small layer's kernel
        return self._flat_weights
