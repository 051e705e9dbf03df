"""The time loop, for every cell, precision and direction."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, clear, copy, kernel, skip, vectors_in
from birnn.kernels.packing import encode_row, encoded_rows, pack_transposed
from birnn.kernels.pointwise import advance, gates_of, states_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Projection, Sweep, Worker
from birnn.kernels.share import (
    exchange_states,
    own_columns,
    own_sequences,
    place_of,
    row_of,
    running,
    tape_of,
)
from birnn.kernels.team import meet
from birnn.kernels.tile import multiply, per_word, trailer, words_in


@kernel
def _prepare(
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    projection: Projection,
    gates: int,
    columns: int,
    panels_offset: int,
    bias: int,
) -> Rows:
    """Pack this worker's part of a weight matrix and its bias; int8 weights come packed."""
    unit, units = own_columns(worker, sweep.hidden_size)
    panels = Rows(
        sweep.scratch + panels_offset, (words_in(precision, columns) + trailer(precision)) * LANES
    )
    clear(bias, vectors_in(units) * gates * LANES)
    for panel in range(vectors_in(units) * gates):
        first = panel // gates * LANES
        row, rows = panel % gates * sweep.hidden_size + unit + first, min(LANES, units - first)
        if projection.bias:
            copy(bias + panel * LANES, projection.bias + row, rows)
        if not trailer(precision):
            source = Rows(projection.weight + row * columns, columns)
            target = skip(panels, panel, 0).address
            pack_transposed(
                precision, target, source, rows, columns, sweep.scratch + worker.encoded
            )
    if trailer(precision):
        return skip(Rows(projection.weight, panels.stride), unit // LANES * gates, 0)
    return panels


@kernel
def forward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Project a block of steps' inputs in one product, then take those steps one by one."""
    scratch, inputs, hidden_size = sweep.scratch, sweep.input_size, sweep.hidden_size
    unit, units = own_columns(worker, hidden_size)
    vectors, gates = vectors_in(units), gates_of(cell)
    panels = vectors * gates
    b_xh, b_hh = Rows(scratch + worker.input_bias, 0), Rows(scratch + worker.hidden_bias, 0)
    w_xh = _prepare(
        precision, sweep, worker, sweep.of_input, gates, inputs, worker.input_panels, b_xh.address
    )
    w_hh = _prepare(
        precision,
        sweep,
        worker,
        sweep.of_hidden,
        gates,
        hidden_size,
        worker.hidden_panels,
        b_hh.address,
    )
    x_gates = Rows(scratch + worker.input_gates, (panels | 1) * LANES)
    h_gates = Rows(scratch + worker.hidden_gates, x_gates.stride)
    states = Rows(scratch + worker.states, (vectors * states_of(cell) | 1) * LANES)
    x = encoded_rows(precision, scratch + worker.encoded, inputs)
    h_in_place = per_word(precision) == 1 and worker.crew_size == 1
    h = states if h_in_place else encoded_rows(precision, scratch + worker.encoded, hidden_size)

    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, states, first, True)
        begin = under_way = 0
        while begin < sweep.steps:
            end, rows = begin, 0
            while end < sweep.steps and rows + running(sweep, worker, first, end) <= worker.block:
                for row in range(running(sweep, worker, first, end)):
                    source = row_of(sweep.input, sweep, worker, end, first + row)
                    encode_row(precision, skip(x, rows, 0).address, source, inputs)
                    rows += 1
                end += 1
            multiply(
                precision, x_gates, b_xh, x, 1, w_xh, rows, panels, words_in(precision, inputs), 0
            )

            done = 0
            for step in range(begin, end):
                count = running(sweep, worker, first, step)
                for row in range(0 if h_in_place else count):
                    if row < under_way:  # the output holds the whole crew's units
                        source = row_of(sweep.output, sweep, worker, step - 1, first + row)
                    else:
                        place = place_of(sweep, worker, first + row)
                        source = (
                            sweep.first_states.address + sweep.first_states.sequence_stride * place
                        )
                    encode_row(precision, skip(h, row, 0).address, source, hidden_size)
                depth = words_in(precision, hidden_size)
                multiply(precision, h_gates, b_hh, h, 1, w_hh, count, panels, depth, step % 2)
                tape = tape_of(cell, sweep, worker, step, first, unit)
                for row in range(count):
                    state = skip(states, row, 0).address
                    advance(
                        cell,
                        state,
                        skip(x_gates, done + row, 0).address,
                        skip(h_gates, row, 0).address,
                        skip(tape, row, 0).address,
                        vectors,
                    )
                    copy(
                        row_of(sweep.output, sweep, worker, step, first + row) + unit, state, units
                    )
                meet(sweep, worker)
                done, under_way = done + count, count
            begin = end
        exchange_states(cell, sweep, worker, states, first, False)
