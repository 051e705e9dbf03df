"""A stack of layers as kernel calls, on tensors."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torch import Tensor

from birnn.kernels.cache import load
from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.plan import Plan, Shape, make_plan
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Sweep
from birnn.layers import threads
from birnn.layers.layout import Layout, strided
from birnn.layers.memory import address, empty, record_address, scratch

States = list[Tensor]


def _whole_vectors(floats: int) -> int:
    return floats + -floats % LANES


class Stack(NamedTuple):
    """Layers and the batch that they are to read.

    Tensors are float32 with dense rows. States are contiguous [layers * directions, batch,
    hidden], and none at all stand for zeros. Weights are contiguous and in torch.nn's order.
    """

    cell: Cell
    precision: Precision
    layout: Layout
    hidden_size: int
    directions: int
    layers: int

    def forward(
        self, x: Tensor, initial: Sequence[Tensor], weights: Sequence[Tensor], *, taping: bool
    ) -> tuple[Tensor, States, list[Tensor]]:
        """The output, the final states, and for `backward` each layer's input and tape."""
        cell, final = self.cell, self._new_states()
        saved: list[Tensor] = []
        for layer in range(self.layers):
            output = empty(*x.shape[:-1], self.directions * self.hidden_size)
            sweep = self._sweep(layer, x, output, initial, final, weights)
            if taping:
                width = _whole_vectors(self.hidden_size) * (cell.states + cell.saved)
                saved += x, empty(self.directions * self.layout.rows * width)
                sweep.tape = address(saved[-1])
            for plan in self._plans("forward", sweep):
                self._run("forward", sweep, plan)
            x = output
        return x, final, saved

    def backward(
        self,
        saved: Sequence[Tensor],
        weights: Sequence[Tensor],
        d_output: Tensor,
        d_final: Sequence[Tensor | None],
        *,
        for_input: bool,
        for_states: bool,
        for_weights: bool,
    ) -> tuple[Tensor, States, list[Tensor]]:
        """The gradients of the input, the initial states and each weight, where asked for."""
        d_initial = self._new_states() if for_states else []
        d_weights: list[Tensor] = []
        for layer in reversed(range(self.layers)):
            x, tape = saved[2 * layer : 2 * layer + 2]
            sweep = self._sweep(layer, x, d_output, d_final, d_initial, weights)
            sweep.tape = address(tape)
            d_inputs = [empty(*x.shape) for _ in range(self.directions) if layer or for_input]
            if d_inputs:
                sweep.d_inputs = address(d_inputs[0]), *strided(d_inputs[-1])
            own = self._of_layer(weights, layer) if for_weights else ()
            for plan in self._plans("backward", sweep):
                parts = [_room_for_gradient(weight, plan.slices) for weight in own]
                sweep.d_weights = self._by_direction(parts)
                self._run("backward", sweep, plan)
            d_weights[:0] = map(_gather, parts, own)
            if d_inputs:
                d_output = d_inputs[0].add_(d_inputs[1]) if self.directions == 2 else d_inputs[0]
        return d_output, d_initial, d_weights

    def _new_states(self) -> States:
        shape = self.layers * self.directions, self.layout.batch, self.hidden_size
        return [empty(*shape) for _ in range(self.cell.states)]

    def _of_layer(self, weights: Sequence[Tensor], layer: int) -> Sequence[Tensor]:
        each = len(weights) // self.layers
        return weights[layer * each : (layer + 1) * each]

    def _by_direction(self, weights: Sequence[Tensor]) -> tuple[int, ...]:
        addresses = list(map(address, weights))
        if len(weights) == 2 * self.directions:
            addresses[2:2] = 0, 0  # no biases
        return tuple(addresses)

    def _sweep(
        self,
        layer: int,
        x: Tensor,
        output: Tensor,
        first: Sequence[Tensor | None],
        last: States,
        weights: Sequence[Tensor],
    ) -> Sweep:
        offset = layer * self.directions * self.layout.batch * self.hidden_size
        sweep = Sweep.from_buffer_copy(self.layout.sweep)
        sweep.input_size, sweep.hidden_size = x.shape[-1], self.hidden_size
        sweep.input, sweep.output = strided(x), strided(output)
        sweep.first_states = tuple([0 if s is None else address(s) + offset for s in first])
        sweep.last_states = tuple([address(state) + offset for state in last])
        own = self._of_layer(weights, layer)
        sweep.weights = self._by_direction(own)
        is_unpacked = own[0].dim() == 2
        sweep.exact_input = is_unpacked and bool(self.precision.trailer)
        return sweep

    def _plans(self, loop: str, sweep: Sweep) -> Iterator[Plan]:
        """OpenMP may grant fewer threads than a crew needs. The kernel then refuses."""
        rows = self.layout.rows
        rows += -rows % (1 << (rows // 16).bit_length())  # so that ragged batches share a plan
        sizes = sweep.input_size, self.hidden_size, self.directions, self.layout.batch
        shape = Shape(*sizes, rows, sweep.exact_input)
        count = threads.available()
        yield make_plan(
            loop, self.cell, self.precision, shape, count, count if threads.openmp else 1
        )
        if sweep.refused:
            sweep.count_threads = 0
            yield make_plan(loop, self.cell, self.precision, shape, count, 1)

    def _run(self, loop: str, sweep: Sweep, plan: Plan) -> None:
        room = scratch(plan.scratch)
        sweep.scratch, sweep.crew_size = address(room), plan.crew_size
        sweep.workers, sweep.worker_count = record_address(plan.workers), len(plan.workers)
        if plan.crew_size > 1:
            barriers = (ctypes.c_int64 * (LANES * len(plan.workers)))()
            sweep.barriers = record_address(barriers)
        threads.run(load(loop, self.cell, self.precision), sweep, plan.threads)


def _room_for_gradient(weight: Tensor, slices: int) -> Tensor:
    shape = [*weight.shape]
    if len(shape) == 2:
        shape[1] = _whole_vectors(shape[1])
    return empty(slices, *shape) if slices > 1 else empty(*shape)


def _gather(parts: Tensor, weight: Tensor) -> Tensor:
    """Add up the slices' gradients, without the padding."""
    total = parts.sum(0) if parts.dim() > weight.dim() else parts
    return total if total.shape == weight.shape else total[:, : weight.shape[1]].contiguous()
