"""The time loop run backwards along the tape, for the gradients."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.gradients import add_to_gradients, store_bias_gradients
from birnn.kernels.intrinsics import Rows, Span, clear, copy, kernel, skip, vectors_in, will_read
from birnn.kernels.packing import encode_row, encoded_rows, pack_panels
from birnn.kernels.pointwise import adds_projections, gates_of, retreat, states_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import HIDDEN, INPUT, Sweep, Worker
from birnn.kernels.share import (
    clear_padding,
    columns_of,
    exchange_states,
    own_columns,
    own_sequences,
    row_of,
    rows_at,
    running,
    span_of,
    tape_of,
)
from birnn.kernels.team import meet
from birnn.kernels.tile import multiply, per_word, words_in


@kernel
def _pack_weights(
    precision: Precision, sweep: Sweep, worker: Worker, side: int, gates: int, wanted: bool
) -> Rows:
    """Pack this worker's columns of a weight matrix, to be summed over all the gates."""
    size = sweep.hidden_size if side == HIDDEN else sweep.input_size
    offset = worker.hidden_panels if side == HIDDEN else worker.input_panels
    weight = Rows(sweep.weights[4 * worker.direction + side], size)
    column, columns = own_columns(worker, size)
    words, groups = words_in(precision, LANES), vectors_in(sweep.hidden_size) * gates
    panels = Rows(sweep.scratch + offset, (groups * words + 1) * LANES)
    for group in range(groups if wanted else 0):
        unit = group // gates * LANES
        source = skip(weight, group % gates * sweep.hidden_size + unit, column)
        target = skip(panels, 0, group * words * LANES)
        pack_panels(precision, target, source, sweep.hidden_size - unit, columns, words)
    return panels


@kernel
def backward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Undo a block of steps one by one, then take their other gradients in whole products."""
    scratch, inputs, hidden_size = sweep.scratch, sweep.input_size, sweep.hidden_size
    unit, units = own_columns(worker, hidden_size)
    column, columns = own_columns(worker, inputs)
    gates = gates_of(cell)
    width = vectors_in(hidden_size) * gates * LANES
    depth = words_in(precision, width)
    for_input, for_weights = sweep.d_inputs[0] != 0, sweep.d_weights[0] != 0
    earliest = 0 if sweep.last_states[0] else 1  # step whose gradient goes on through W_hh
    w_hh = _pack_weights(precision, sweep, worker, HIDDEN, gates, sweep.steps > earliest)
    w_xh = _pack_weights(precision, sweep, worker, INPUT, gates, for_input)
    d_x = Rows(scratch + worker.input_gates, (width // LANES | 1) * LANES)
    d_h = d_x if adds_projections(cell) else Rows(scratch + worker.hidden_gates, d_x.stride)
    d_states = Rows(scratch + worker.states, (vectors_in(units) * states_of(cell) | 1) * LANES)
    x = Rows(scratch + worker.operands, (vectors_in(inputs) | 1) * LANES)
    h = Rows(scratch + worker.previous, (vectors_in(hidden_size) | 1) * LANES)
    in_place = per_word(precision) == 1
    encoded = encoded_rows(precision, scratch + worker.encoded, width)
    zeros = Rows(scratch + worker.zeros, 0)
    clear(zeros.address, max(x.stride, h.stride))
    d_output = columns_of(sweep.output, worker.direction * hidden_size + unit)
    d_input = sweep.d_inputs[worker.direction] + column, sweep.d_inputs[2], sweep.d_inputs[3]

    started = False
    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, d_states, first, True)
        end = sweep.steps
        while end > 0:
            step, rows = end, 0
            while step > 0 and rows + running(sweep, worker, first, step - 1) <= worker.block:
                step -= 1
                count = running(sweep, worker, first, step)
                tape = tape_of(cell, sweep, worker, first, step, unit)
                now = rows_at(d_output, sweep, worker, first, step)
                source = rows_at(sweep.input, sweep, worker, first, step)
                next_output = rows_at(d_output, sweep, worker, first, step - 1)
                next_source = rows_at(sweep.input, sweep, worker, first, step - 1)
                for row in range(count):
                    will_read(row_of(next_output, row), units)
                    will_read(row_of(next_source, row), inputs)
                    retreat(
                        cell,
                        skip(d_states, row, 0).address,
                        row_of(now, row),
                        skip(d_x, rows + row, unit * gates).address,
                        skip(d_h, rows + row, unit * gates).address,
                        skip(tape, row, 0).address,
                        skip(h, rows + row, unit).address,
                        units,
                    )
                    copy(skip(x, rows + row, 0).address, row_of(source, row), inputs)
                meet(sweep, worker)
                for row in range(rows, rows if in_place else rows + count):
                    target = skip(encoded, row, 0).address
                    encode_row(precision, target, skip(d_h, row, 0).address, width)
                tape = tape_of(cell, sweep, worker, first, step - 1, unit)
                multiply(
                    precision,
                    d_states,
                    d_states,
                    skip(d_h if in_place else encoded, rows, 0),
                    1,
                    w_hh,
                    count if step >= earliest else 0,
                    vectors_in(units),
                    depth,
                    step % 2,
                    span_of(tape, worker, count),
                )
                rows += count

            if for_weights:
                add_to_gradients(cell, precision, sweep, worker, INPUT, d_x, x, rows, started)
                add_to_gradients(cell, precision, sweep, worker, HIDDEN, d_h, h, rows, started)
                started = True
            if for_input:
                for row in range(0 if in_place or adds_projections(cell) else rows):
                    target = skip(encoded, row, 0).address
                    encode_row(precision, target, skip(d_x, row, 0).address, width)
                left, panels = d_x if in_place else encoded, vectors_in(columns)
                multiply(precision, x, zeros, left, 1, w_xh, rows, panels, depth, 0, Span(0, 0))
                rows = 0
                for done in range(end - 1, step - 1, -1):
                    now = rows_at(d_input, sweep, worker, first, done)
                    for row in range(running(sweep, worker, first, done)):
                        copy(row_of(now, row), skip(x, rows, 0).address, columns)
                        rows += 1
            meet(sweep, worker)
            end = step
        exchange_states(cell, sweep, worker, d_states, first, False)
        if for_input:
            clear_padding(d_input, sweep, worker, first, columns)
    store_bias_gradients(cell, sweep, worker)
