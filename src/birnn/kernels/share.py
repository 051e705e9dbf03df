"""Finding a worker's share of a sweep: its hidden units, its sequences and their rows.

A worker takes its sequences a chunk at a time through all the steps. Slices interleave, so that
each gets long and short sequences alike.
"""

from typing import Any

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, clear, copy, integer_at, kernel, skip, vectors_in
from birnn.kernels.pointwise import saved_of, states_of
from birnn.kernels.records import Sequences, Sweep, Worker


@kernel
def own_columns(worker: Worker, size: int) -> tuple[int, int]:
    """The first and the number of this member's columns, cut between vectors."""
    first = vectors_in(size) * worker.member // worker.crew_size * LANES
    last = vectors_in(size) * (worker.member + 1) // worker.crew_size * LANES
    return first, min(last, size) - first


@kernel
def own_sequences(worker: Worker, among: int) -> int:
    """How many of the `among` longest sequences are this worker's."""
    return (among - worker.slice + worker.slices - 1) // worker.slices


@kernel
def time_of(sweep: Sweep, step: int) -> int:
    return sweep.steps - 1 - step if sweep.reverse else step


@kernel
def running(sweep: Sweep, worker: Worker, first: int, step: int) -> int:
    """How many sequences of the chunk that begins at `first` take this step."""
    time = time_of(sweep, step)
    batch = integer_at(sweep.row_starts, time + 1) - integer_at(sweep.row_starts, time)
    return max(0, min(worker.chunk, own_sequences(worker, batch) - first))


@kernel
def place_of(sweep: Sweep, worker: Worker, sequence: int) -> int:
    return integer_at(sweep.places, worker.slice + sequence * worker.slices)


@kernel
def row_of(tensor: Sequences, sweep: Sweep, worker: Worker, step: int, sequence: int) -> int:
    position = integer_at(sweep.positions, time_of(sweep, step))
    place = place_of(sweep, worker, sequence)
    return tensor.address + tensor.step_stride * position + tensor.sequence_stride * place


@kernel
def tape_of(cell: Cell, sweep: Sweep, worker: Worker, step: int, first: int, unit: int) -> Rows:
    """The tape's rows for a chunk at a step, from this hidden unit on."""
    if not sweep.tape:
        return Rows(sweep.tape, sweep.tape)
    per_unit = states_of(cell) + saved_of(cell)
    width = vectors_in(sweep.hidden_size) * LANES * per_unit
    row = integer_at(sweep.row_starts, time_of(sweep, step)) + worker.slice + first * worker.slices
    return Rows(sweep.tape + row * width + unit * per_unit, width * worker.slices)


@kernel
def exchange_states(
    cell: Cell, sweep: Sweep, worker: Worker, states: Rows, first: int, loading: bool
) -> None:
    """Load a chunk's first states, or store its last."""
    unit, units = own_columns(worker, sweep.hidden_size)
    width = vectors_in(units) * LANES
    outside: Any = sweep.first_states if loading else sweep.last_states
    count = min(worker.chunk, own_sequences(worker, sweep.batch) - first)
    if loading:
        clear(states.address, count * states.stride)
    for row in range(count):
        place = outside.sequence_stride * place_of(sweep, worker, first + row)
        for state in range(states_of(cell)):
            theirs = outside.address + place + state * outside.state_stride + unit
            ours = skip(states, row, state * width).address
            copy(ours if loading else theirs, theirs if loading else ours, units)
