"""Finding a worker's share of a sweep: its hidden units, its sequences and their rows.

A worker takes its sequences a chunk at a time through all the steps. Slices interleave, so that
each gets long and short sequences alike.
"""

from typing import Any, NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, Span, clear, copy, integer_at, kernel, skip, vectors_in
from birnn.kernels.pointwise import saved_of, states_of
from birnn.kernels.records import Sweep, Worker


class Step(NamedTuple):
    """Where a tensor keeps a chunk's rows for one step."""

    address: Any
    place_stride: Any
    places: Any  # of the chunk's first sequence, in Sweep.places
    slices: Any


@kernel
def own_columns(worker: Worker, size: int) -> tuple[int, int]:
    """The first and the number of this member's columns, cut between vectors."""
    first = vectors_in(size) * worker.member // worker.crew_size * LANES
    last = vectors_in(size) * (worker.member + 1) // worker.crew_size * LANES
    return first, min(last, size) - first


@kernel
def own_sequences(worker: Worker, among: int) -> int:
    """How many of the `among` longest sequences are this worker's."""
    if worker.slices == 1:  # spares every step some divisions
        return among
    return (among - worker.slice + worker.slices - 1) // worker.slices


@kernel
def chunk_size(sweep: Sweep, worker: Worker, first: int) -> int:
    return min(worker.chunk, own_sequences(worker, sweep.batch) - first)


@kernel
def _time(sweep: Sweep, worker: Worker, step: int) -> int:
    """Steps past either end stand for that end, so that a loop may look ahead."""
    step = max(0, min(step, sweep.steps - 1))
    return sweep.steps - 1 - step if worker.direction else step


@kernel
def running(sweep: Sweep, worker: Worker, first: int, step: int) -> int:
    """How many sequences of the chunk that begins at `first` take this step."""
    time = _time(sweep, worker, step)
    batch = integer_at(sweep.row_starts, time + 1) - integer_at(sweep.row_starts, time)
    return max(0, min(worker.chunk, own_sequences(worker, batch) - first))


@kernel
def _rows(sweep: Sweep, worker: Worker, first: int, address: int, place_stride: int) -> Step:
    places = sweep.places + 2 * (worker.slice + first * worker.slices)
    return Step(address, place_stride, places, worker.slices)


@kernel
def rows_at(tensor: Any, sweep: Sweep, worker: Worker, first: int, step: int) -> Step:
    """`tensor` is an address, a step stride and a place stride."""
    position = integer_at(sweep.positions, _time(sweep, worker, step))
    return _rows(sweep, worker, first, tensor[0] + tensor[1] * position, tensor[2])


@kernel
def row_of(rows: Step, row: int) -> int:
    return rows.address + rows.place_stride * integer_at(rows.places, row * rows.slices)


@kernel
def columns_of(tensor: Any, column: int) -> Any:
    return tensor[0] + column, tensor[1], tensor[2]


@kernel
def state_rows(states: int, sweep: Sweep, worker: Worker, first: int) -> Step:
    own = states + worker.direction * sweep.batch * sweep.hidden_size
    return _rows(sweep, worker, first, own, sweep.hidden_size)


@kernel
def tape_of(cell: Cell, sweep: Sweep, worker: Worker, first: int, step: int, unit: int) -> Rows:
    """The tape's rows for a chunk at a step, from this hidden unit on."""
    if not sweep.tape:
        return Rows(sweep.tape, sweep.tape)
    per_unit = states_of(cell) + saved_of(cell)
    width = vectors_in(sweep.hidden_size) * LANES * per_unit
    row = worker.direction * integer_at(sweep.row_starts, sweep.steps)
    row += integer_at(sweep.row_starts, _time(sweep, worker, step))
    row += worker.slice + first * worker.slices
    return Rows(sweep.tape + row * width + unit * per_unit, width * worker.slices)


@kernel
def span_of(tape: Rows, worker: Worker, rows: int) -> Span:
    """These rows of the tape, unless other workers' lie among them."""
    return Span(tape.address, rows * tape.stride if worker.slices * worker.crew_size == 1 else 0)


@kernel
def exchange_states(
    cell: Cell, sweep: Sweep, worker: Worker, states: Rows, first: int, loading: bool
) -> None:
    """Load a chunk's first states, or store its last."""
    unit, units = own_columns(worker, sweep.hidden_size)
    count = chunk_size(sweep, worker, first)
    if loading:
        clear(states.address, count * states.stride)
    for state in range(states_of(cell)):
        outside = sweep.first_states[state] if loading else sweep.last_states[state]
        rows = state_rows(outside + unit, sweep, worker, first)
        for row in range(count if outside else 0):
            theirs = row_of(rows, row)
            ours = skip(states, row, state * vectors_in(units) * LANES).address
            copy(ours if loading else theirs, theirs if loading else ours, units)


@kernel
def clear_padding(tensor: Any, sweep: Sweep, worker: Worker, first: int, columns: int) -> None:
    for step in range(sweep.steps if sweep.padded else 0):
        rows = rows_at(tensor, sweep, worker, first, step)
        for row in range(running(sweep, worker, first, step), chunk_size(sweep, worker, first)):
            clear(row_of(rows, row), columns)
