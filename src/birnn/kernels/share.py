"""Finding a worker's share of a sweep: its hidden units, its sequences and their rows.

A worker takes its sequences a chunk at a time through all the steps. Slices interleave, so that
each gets long and short sequences alike.
"""

from typing import Any, NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import (
    Rows,
    Span,
    address_of,
    clear,
    copy,
    integer_at,
    kernel,
    skip,
    vectors_in,
)
from birnn.kernels.pointwise import states_of
from birnn.kernels.records import HIDDEN, OUTPUT_STATE, SIDES, STATES, Sweep, Worker

_BIAS = len(SIDES)


class Step(NamedTuple):
    """Where a tensor keeps a chunk's rows for one step."""

    address: Any
    place_stride: Any
    places: Any  # of each sequence, or 0 where they lie in order
    first: Any  # of the chunk's sequences
    slices: Any


@kernel
def buffer(sweep: Sweep, worker: Worker, name: int) -> Rows:
    return Rows(address_of(sweep) + worker.offsets[name], worker.strides[name])


@kernel
def _entry(table: int, sweep: Sweep, worker: Worker, place: int) -> int:
    if place < 0:
        return 0
    before = (sweep.first_direction + worker.direction) * sweep.weight_count
    return integer_at(table, before + place)


@kernel
def matrix_in(table: int, sweep: Sweep, worker: Worker, side: int) -> int:
    """The address of this direction's matrix, in `Sweep.weights` or `Sweep.d_weights`."""
    return _entry(table, sweep, worker, sweep.weight_places[side])


@kernel
def bias_in(table: int, sweep: Sweep, worker: Worker, side: int) -> int:
    return _entry(table, sweep, worker, sweep.weight_places[_BIAS + side])


@kernel
def own_columns(worker: Worker, size: int) -> tuple[int, int]:
    """The first and the number of this member's columns, cut between vectors."""
    if worker.crew_size == 1:
        return 0, size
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
def _row_start(sweep: Sweep, time: int) -> int:
    """How many rows come before this time."""
    return integer_at(sweep.tables, time) if sweep.tables else time * sweep.batch


@kernel
def running(sweep: Sweep, worker: Worker, first: int, step: int) -> int:
    """How many sequences of the chunk that begins at `first` take this step."""
    time = _time(sweep, worker, step)
    batch = _row_start(sweep, time + 1) - _row_start(sweep, time)
    return max(0, min(worker.chunk, own_sequences(worker, batch) - first))


@kernel
def _rows(sweep: Sweep, worker: Worker, first: int, address: int, place_stride: int) -> Step:
    places = sweep.tables + 2 * (sweep.steps + 1) if sweep.tables else 0
    return Step(address, place_stride, places, worker.slice + first * worker.slices, worker.slices)


@kernel
def rows_at(tensor: Any, sweep: Sweep, worker: Worker, first: int, step: int) -> Step:
    time = _time(sweep, worker, step)
    position = _row_start(sweep, time) if sweep.packed else time
    return _rows(sweep, worker, first, tensor[0] + tensor[1] * position, tensor[2])


@kernel
def row_of(rows: Step, row: int) -> int:
    sequence = rows.first + row * rows.slices
    place = integer_at(rows.places, sequence) if rows.places else sequence
    return rows.address + rows.place_stride * place


@kernel
def tensor_at(address: int, strides: Any, column: int) -> Any:
    """For `rows_at`: a tensor of the Sweep's, from this column on."""
    return address // 4 + column, strides[0], strides[1]


@kernel
def first_state(sweep: Sweep, state: int) -> int:
    return sweep.tensors[1 + state] // 4 if sweep.output_at > 1 else 0


@kernel
def last_state(sweep: Sweep, state: int) -> int:
    return sweep.tensors[sweep.last_states_at + state] // 4


@kernel
def input_of(sweep: Sweep) -> Any:
    return tensor_at(sweep.tensors[0], sweep.input_strides, 0)


@kernel
def output_of(sweep: Sweep, worker: Worker, column: int) -> Any:
    """This direction's part, from this column on."""
    own = worker.direction * sweep.columns[HIDDEN] + column
    return tensor_at(sweep.tensors[sweep.output_at], sweep.output_strides, own)


@kernel
def state_rows(states: int, size: int, sweep: Sweep, worker: Worker, first: int) -> Step:
    own = states + (sweep.first_direction + worker.direction) * sweep.batch * size
    return _rows(sweep, worker, first, own, size)


@kernel
def tape_of(sweep: Sweep, worker: Worker, first: int, step: int, column: int) -> Rows:
    """The tape's rows for a chunk at a step, from this column on."""
    if not sweep.tape:
        return Rows(sweep.tape, sweep.tape)
    row = worker.direction * _row_start(sweep, sweep.steps)
    row += _row_start(sweep, _time(sweep, worker, step)) + worker.slice + first * worker.slices
    return Rows(
        sweep.tape // 4 + row * sweep.tape_stride + column, sweep.tape_stride * worker.slices
    )


@kernel
def span_of(tape: Rows, worker: Worker, rows: int) -> Span:
    """These rows of the tape, unless other workers' lie among them."""
    return Span(tape.address, rows * tape.stride if worker.slices * worker.crew_size == 1 else 0)


@kernel
def exchange_states(cell: Cell, sweep: Sweep, worker: Worker, first: int, loading: bool) -> None:
    """Load a chunk's first states, or store its last."""
    count = chunk_size(sweep, worker, first)
    for name in (STATES, OUTPUT_STATE):
        states = buffer(sweep, worker, name)
        clear(states.address, count * states.stride if loading else 0)
    for state in range(states_of(cell)):
        size = sweep.heights[HIDDEN] if state else sweep.columns[HIDDEN]
        unit, units = own_columns(worker, size)
        states = buffer(sweep, worker, STATES if state else OUTPUT_STATE)
        outside = first_state(sweep, state) if loading else last_state(sweep, state)
        rows = state_rows(outside + unit, size, sweep, worker, first)
        for row in range(count if outside else 0):
            theirs = row_of(rows, row)
            ours = skip(states, row, state * vectors_in(units) * LANES).address
            copy(ours if loading else theirs, theirs if loading else ours, units)


@kernel
def clear_padding(tensor: Any, sweep: Sweep, worker: Worker, first: int, columns: int) -> None:
    is_padded = not sweep.packed and _row_start(sweep, sweep.steps) < sweep.steps * sweep.batch
    for step in range(sweep.steps if is_padded else 0):
        rows = rows_at(tensor, sweep, worker, first, step)
        for row in range(running(sweep, worker, first, step), chunk_size(sweep, worker, first)):
            clear(row_of(rows, row), columns)
