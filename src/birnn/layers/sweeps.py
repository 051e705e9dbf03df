"""One layer's two kernel calls, on tensors."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import Tensor

from birnn.kernels.cache import load
from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.plan import Shape, make_plan
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Projection, States, Sweep, Team
from birnn.layers import threads
from birnn.layers.layout import Layout, sequences
from birnn.layers.memory import address, empty, record_address, scratch


def _states(states: Tensor, direction: int) -> States:
    state_stride, direction_stride, sequence_stride, _ = states.stride()
    return States(address(states) + direction * direction_stride, state_stride, sequence_stride)


def _whole_vectors(floats: int) -> int:
    return floats + -floats % LANES


@dataclass(frozen=True)
class Layer:
    """A layer and the batch that it is to read.

    Tensors are float32 with dense rows. States are [cell's states, directions, batch, hidden].
    Weights are contiguous and in torch.nn's order: for each direction W_xh, W_hh and any biases.
    """

    cell: Cell
    precision: Precision
    layout: Layout
    hidden_size: int
    directions: int

    def forward(
        self, x: Tensor, initial: Tensor, weights: Sequence[Tensor], *, taping: bool
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """The output, the final states, and the tape that `backward` needs."""
        output = self._rows(*x.shape[:-1], self.directions * self.hidden_size)
        final = empty(*initial.shape)
        width = _whole_vectors(self.hidden_size) * (self.cell.states + self.cell.saved)
        tape = empty(self.directions, self.layout.rows, width) if taping else None
        sweeps = self._sweeps(x, output, initial, final, weights, tape)
        self._run("forward", sweeps, lambda slices: None)
        return output, final, tape

    def backward(
        self,
        x: Tensor,
        weights: Sequence[Tensor],
        tape: Tensor,
        d_output: Tensor,
        d_final: Tensor,
        *,
        for_input: bool,
        for_weights: bool,
    ) -> list[Tensor | None]:
        """The gradients of the input, the initial states and each weight."""
        d_initial = empty(*d_final.shape)
        sweeps = self._sweeps(x, d_output, d_final, d_initial, weights, tape)
        d_inputs = [self._rows(*x.shape) for _ in sweeps] if for_input else []
        for sweep, d_input in zip(sweeps, d_inputs, strict=False):
            sweep.d_input = sequences(d_input)
        d_weights: list[Tensor] = []

        def make_room(slices: int) -> None:
            gates, hidden = self.cell.gates, self.hidden_size
            d_weights.clear()
            for sweep in sweeps if for_weights else ():
                matrices = [
                    empty(slices, gates * hidden, _whole_vectors(n)) for n in (x.shape[-1], hidden)
                ]
                biases = [empty(slices, gates, _whole_vectors(hidden)) for _ in matrices]
                for side, matrix, bias in zip(
                    (sweep.of_input, sweep.of_hidden), matrices, biases, strict=True
                ):
                    side.d_weight, side.d_bias = address(matrix), address(bias)
                d_weights.extend((matrices + biases)[: len(weights) // self.directions])

        self._run("backward", sweeps, make_room)
        if len(d_inputs) == 2:
            d_inputs[0] += d_inputs[1]
        gradients = map(self._gather, d_weights, weights) if for_weights else [None] * len(weights)
        return [d_inputs[0] if for_input else None, d_initial, *gradients]

    def _gather(self, slices: Tensor, weight: Tensor) -> Tensor:
        """Add up the slices' gradients, without the padding."""
        total = slices.sum(0) if len(slices) > 1 else slices[0]
        columns = weight.shape[1] if weight.dim() == 2 else self.hidden_size
        return (total if total.shape[1] == columns else total[:, :columns]).reshape(weight.shape)

    def _rows(self, *shape: int) -> Tensor:
        return empty(*shape).zero_() if self.layout.has_padding else empty(*shape)

    def _sweeps(
        self,
        x: Tensor,
        output: Tensor,
        first: Tensor,
        last: Tensor,
        weights: Sequence[Tensor],
        tape: Tensor | None,
    ) -> ctypes.Array[Sweep]:
        each = len(weights) // self.directions
        sweeps = (Sweep * self.directions)()
        for direction in range(self.directions):
            own = [address(weight) for weight in weights[direction * each : (direction + 1) * each]]
            sweeps[direction] = Sweep(
                input_size=x.shape[-1],
                hidden_size=self.hidden_size,
                reverse=direction,
                tape=0 if tape is None else address(tape) + direction * tape.stride(0),
                input=sequences(x),
                output=sequences(output, direction * self.hidden_size),
                first_states=_states(first, direction),
                last_states=_states(last, direction),
                of_input=Projection(*own[::2]),
                of_hidden=Projection(*own[1::2]),
                **self.layout.fields,
            )
        return sweeps

    def _run(self, loop: str, sweeps: ctypes.Array[Sweep], planned: Callable[[int], None]) -> None:
        kernel, count, layout = (
            load(loop, self.cell, self.precision),
            threads.available(),
            self.layout,
        )
        shape = Shape(
            sweeps[0].input_size, self.hidden_size, self.directions, layout.batch, layout.rows
        )
        # OpenMP may grant fewer threads than a crew needs; the kernel then draws no work.
        for largest_crew in (count if threads.openmp else 1, 1):
            plan = make_plan(loop, self.cell, shape, count, largest_crew)
            planned(plan.slices)
            room = scratch(plan.scratch)
            barriers = (ctypes.c_int64 * (LANES * len(plan.workers)))()
            for sweep in sweeps:
                sweep.scratch, sweep.barriers = address(room), record_address(barriers)
                sweep.pause = threads.openmp.pause if threads.openmp else 0
            team = Team(
                workers=record_address(plan.workers),
                worker_count=len(plan.workers),
                crew_size=plan.crew_size,
                sweeps=record_address(sweeps),
            )
            threads.run(kernel, team, plan.threads)
            if team.drawn:
                return
