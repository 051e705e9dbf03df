"""A call of a module, prepared once for its sizes: its results' shapes and each layer's kernel."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from torch import Tensor

from birnn.kernels.buffers import gradient_stride
from birnn.kernels.precisions import Precision
from birnn.layers import memory
from birnn.layers.design import AXES, Design, Form
from birnn.layers.layout import Ragged
from birnn.layers.memory import allocator, dense_strides
from birnn.layers.sweeps import Sweeper, sweepers


class Sizes(NamedTuple):
    leading: tuple[int, ...]  # the input's shape, without its features
    steps: int
    batch: int


class Needs(NamedTuple):
    """Which gradients are wanted."""

    input: bool
    states: bool
    weights: bool


def state_shapes(design: Design, form: Form, sizes: Sizes) -> list[tuple[int, ...]]:
    count = () if form is Form.ONE_STEP else (design.layers * design.directions,)
    batch = () if AXES[form, len(sizes.leading) + 1][1] < 0 else (sizes.batch,)
    return [(*count, *batch, size) for size in design.state_sizes]


class Call:
    """Tensors are float32 with dense rows. States are contiguous, and none at all stand for zeros.

    The results are the output and the final states, or for a cell only its states.
    """

    def __init__(
        self,
        design: Design,
        form: Form,
        sizes: Sizes,
        precision: Precision,
        *,
        strides: Sequence[int] | None,
        has_states: bool,
        exact_input: bool,
        dropout: float,
        threads: int,
    ) -> None:
        """`strides` are the input's. Without them, the tensors must first be made contiguous."""
        self.design, self.form, self.precision, self.dropout = design, form, precision, dropout
        self.leading, self.steps, self.batch = sizes
        self.rows = self.leading[0] if form is Form.PACKED else self.steps * self.batch
        self.axes = AXES[form, len(self.leading) + 1]
        self.converts, self.exact_input, self.threads = strides is None, exact_input, threads
        self.new_output = self._allocator(design.output_size)
        self.new_states = [allocator(shape) for shape in state_shapes(design, form, sizes)]
        self.shares_output = form is Form.ONE_STEP  # with its first state
        self.new_results = [self.new_output, *self.new_states[self.shares_output :]]
        given = self._along(strides or dense_strides((*self.leading, design.input_size)))
        made = self._along(self._strides(design.output_size))
        at = self.output_at = 1 + design.cell.states * has_states
        shapes = at + len(self.new_results), self.steps, self.batch, at, at + 1 - self.shares_output
        self.sweepers = self._sweepers("forward")
        *self.earlier, self.last = (
            sweep.bind(*shapes, *(made if layer else given), *made)
            for layer, sweep in enumerate(self.sweepers)
        )

    def __str__(self) -> str:
        return f"birnn::{self.design.cell.name} {self.precision.name}"

    def forward(
        self,
        pointers: list[int],
        weights: int,
        ragged: Ragged | None,
        saved: list[Tensor | None] | None = None,
    ) -> list[Tensor]:
        """`pointers` are the input's and initial states' `data_ptr`s, in a list that is used up.

        For `backward`, `saved` gets each layer's tape, and between them an output and its mask.
        """
        results = []
        for new in self.new_results:
            results.append(result := new())
            pointers.append(result.data_ptr())
        tables, alive = ragged.tables.address if ragged else 0, None
        for sweep in self.earlier:
            output, own = self.new_output(), pointers.copy()
            own[self.output_at] = pointers[0] = output.data_ptr()
            sweep(weights, tables, 0 if saved is None else self._tape(ragged, saved), own)
            alive = output, self._drop(output) if self.dropout else None
            if saved is not None:
                saved += alive
        self.last(weights, tables, 0 if saved is None else self._tape(ragged, saved), pointers)
        return results

    def backward(
        self,
        saved: Sequence[Any],
        weights: Sequence[Tensor],
        ragged: Ragged | None,
        d_results: Sequence[Tensor | None],
        needs: Needs,
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The gradients of the input, the initial states and each weight, where needed.

        `saved` has each layer's input, the mask that it went through, and its tape.
        """
        d_output = self.new_output().zero_() if d_results[0] is None else d_results[0]
        d_initial = [new() for new in self.new_states] if needs.states else []
        first = [0] * self.shares_output + [0 if d is None else d.data_ptr() for d in d_results[1:]]
        last = [d.data_ptr() for d in d_initial] or [0] * len(first)
        parts = [new() for new in self._new_gradients] if needs.weights else []
        of_weights, of_parts = memory.addresses(weights), memory.addresses(parts)
        tables, at = ragged.tables.address if ragged else 0, 1 + len(first)
        for layer in reversed(range(self.design.layers)):
            x, mask, tape = saved[3 * layer : 3 * layer + 3]
            new = self.new_output if layer else self._new_input
            d_inputs = [new() for _ in range(self.design.directions) if layer or needs.input]
            sweep = self._backward_sweepers[layer].bind(
                2 * at,
                self.steps,
                self.batch,
                at,
                at + 1,
                *self._along(x.stride()),
                *self._along(d_output.stride()),
                of_parts.address if parts else 0,
                *self._along(d_inputs[0].stride()) if d_inputs else (),
                *map(Tensor.data_ptr, d_inputs),
            )
            tensors = [x.data_ptr(), *first, d_output.data_ptr(), *last]
            sweep(of_weights.address, tables, tape.data_ptr(), tensors)
            if d_inputs:
                d_output = d_inputs[0].add_(d_inputs[1]) if len(d_inputs) == 2 else d_inputs[0]
            if mask is not None:
                d_output.mul_(mask)
        return d_output, d_initial, list(map(_gather, parts, weights))

    def _along(self, strides: Sequence[int]) -> list[int]:
        """The strides from step to step, and from sequence to sequence."""
        return [strides[axis] if axis >= 0 else 0 for axis in self.axes]

    def _strides(self, features: int) -> tuple[int, ...]:
        """Like torch.nn's, results are time-major in memory."""
        if self.axes == (1, 0):
            return features, self.batch * features, 1
        return dense_strides((*self.leading, features))

    def _tape(self, ragged: Ragged | None, saved: list[Tensor | None]) -> int:
        tape = memory.empty((ragged or self).rows * self.sweepers[0].tape_stride)
        saved.append(tape)
        return tape.data_ptr()

    def _allocator(self, features: int) -> Callable[[], Tensor]:
        return allocator((*self.leading, features), self._strides(features))

    def _drop(self, output: Tensor) -> Tensor:
        """Dropout in place, with the draws that torch.nn would make. Gives the mask."""
        mask, kept = self.new_output(), 1 - self.dropout
        (mask.transpose(0, 1) if self.axes == (1, 0) else mask).bernoulli_(kept).div_(kept or 1)
        output.mul_(mask)
        return mask

    def _sweepers(self, loop: str) -> list[Sweeper]:
        # No slice may be empty, and there is at most one for each thread.
        batch = _rounded_up(self.batch) if self.batch > self.threads else self.batch
        options = self.exact_input, self.form is Form.PACKED, self.threads
        return sweepers(loop, self.design, self.precision, batch, _rounded_up(self.rows), *options)

    @cached_property
    def _backward_sweepers(self) -> list[Sweeper]:
        return self._sweepers("backward")

    @cached_property
    def _new_input(self) -> Callable[[], Tensor]:
        return self._allocator(self.design.input_size)

    @cached_property
    def _new_gradients(self) -> list[Callable[[], Tensor]]:
        """For each weight: a copy for each slice of the batch, with padded rows."""
        allocators = []
        for layer, sweep in enumerate(self._backward_sweepers):
            slices = (sweep.division.slices,) * (sweep.division.slices > 1)
            allocators += [
                allocator((*slices, rows, *map(gradient_stride, columns)))
                for rows, *columns in self.design.weight_shapes(layer)
            ] * self.design.directions
        return allocators


def _rounded_up(count: int) -> int:
    """To one of four sizes in each doubling, so that calls of like sizes share a plan."""
    return count + -count % (1 << (count // 8).bit_length())


def _gather(parts: Tensor, weight: Tensor) -> Tensor:
    """Add up the slices' gradients, without the padding."""
    if parts.shape == weight.shape:
        return parts
    own = parts.narrow(-1, 0, weight.shape[-1])
    return own.sum(0) if parts.dim() > weight.dim() else own.contiguous()
