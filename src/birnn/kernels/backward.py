"""The time loop run backwards along the tape, for the gradients."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, clear, copy, generated, kernel, skip, vectors_in
from birnn.kernels.packing import encode_row, encoded_rows, pack_panels
from birnn.kernels.pointwise import adds_projections, gates_of, retreat, states_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Projection, Sweep, Worker
from birnn.kernels.share import (
    exchange_states,
    own_columns,
    own_sequences,
    row_of,
    running,
    tape_of,
)
from birnn.kernels.team import meet
from birnn.kernels.tile import multiply, per_word, words_in
from birnn.kernels.vector import Integer, Variable, Vector


@kernel
def _pack_weights(
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    weight: int,
    gates: int,
    size: int,
    offset: int,
) -> Rows:
    """Pack this worker's columns of a weight matrix, to be summed over all the gates."""
    column, columns = own_columns(worker, size)
    words, groups = words_in(precision, LANES), vectors_in(sweep.hidden_size) * gates
    panels = Rows(sweep.scratch + offset, (groups * words + 1) * LANES)
    for group in range(groups):
        unit = group // gates * LANES
        source = skip(Rows(weight, size), group % gates * sweep.hidden_size + unit, column)
        target = skip(panels, 0, group * words * LANES)
        pack_panels(precision, target, source, sweep.hidden_size - unit, columns, words)
    return panels


@kernel
def _through_weights(
    precision: Precision,
    out: Rows,
    start: Rows,
    d_gates: Rows,
    weights: Rows,
    rows: int,
    columns: int,
    width: int,
    scratch: int,
    descending: int,
) -> None:
    """out = start + d_gates @ weights."""
    if per_word(precision) > 1:
        encoded = encoded_rows(precision, scratch, width)
        for row in range(rows):
            encode_row(
                precision, skip(encoded, row, 0).address, skip(d_gates, row, 0).address, width
            )
        d_gates = encoded
    depth = words_in(precision, width)
    multiply(
        precision, out, start, d_gates, 1, weights, rows, vectors_in(columns), depth, descending
    )


@generated
def _add_rows(total: Integer, before: Integer, source: Rows, rows: Integer) -> None:
    partial = Variable(Vector.constant(rows.builder, 0))
    with rows.times() as row:
        partial.set(partial.get() + source.address.load(source.stride * row))
    total.store(before.load() + partial.get())


@kernel
def _add_to_gradients(
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    projection: Projection,
    d_gates: Rows,
    operands: Rows,
    gates: int,
    rows: int,
    columns: int,
    started: bool,
) -> None:
    """d_weight += d_gates.T @ operands and d_bias += sum(d_gates), for this worker's units."""
    unit, units = own_columns(worker, sweep.hidden_size)
    words, zeros = words_in(precision, rows), Rows(sweep.scratch + worker.zeros, 0)
    right = Rows(sweep.scratch + worker.operand_panels, words * LANES)
    left = Rows(sweep.scratch + worker.gate_panel, 1)
    d_weight = Rows(projection.d_weight, vectors_in(columns) * LANES)
    pack_panels(precision, right, operands, rows, columns, words)
    for group in range(unit // LANES * gates, vectors_in(unit + units) * gates):
        first, gate = group // gates * LANES, worker.slice * gates + group % gates
        column = skip(d_gates, 0, group * LANES)
        pack_panels(precision, left, column, rows, LANES, words)
        out = skip(d_weight, gate * sweep.hidden_size + first, 0)
        height = min(LANES, sweep.hidden_size - first)
        multiply(
            precision,
            out,
            out if started else zeros,
            left,
            LANES,
            right,
            height,
            vectors_in(columns),
            words,
            0,
        )
        d_bias = projection.d_bias + gate * vectors_in(sweep.hidden_size) * LANES + first
        _add_rows(d_bias, d_bias if started else zeros.address, column, rows)


@kernel
def backward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Undo a block of steps one by one, then take their other gradients in whole products."""
    scratch, inputs, hidden_size = sweep.scratch, sweep.input_size, sweep.hidden_size
    unit, units = own_columns(worker, hidden_size)
    column, columns = own_columns(worker, inputs)
    gates = gates_of(cell)
    width = vectors_in(hidden_size) * gates * LANES
    w_hh = w_xh = _pack_weights(
        precision, sweep, worker, sweep.of_hidden.weight, gates, hidden_size, worker.hidden_panels
    )
    if sweep.d_input.address:
        w_xh = _pack_weights(
            precision, sweep, worker, sweep.of_input.weight, gates, inputs, worker.input_panels
        )
    d_x = Rows(scratch + worker.input_gates, (width // LANES | 1) * LANES)
    d_h = d_x if adds_projections(cell) else Rows(scratch + worker.hidden_gates, d_x.stride)
    d_states = Rows(scratch + worker.states, (vectors_in(units) * states_of(cell) | 1) * LANES)
    x = Rows(scratch + worker.operands, (vectors_in(inputs) | 1) * LANES)
    h = Rows(scratch + worker.previous, (vectors_in(hidden_size) | 1) * LANES)
    zeros, encoded = Rows(scratch + worker.zeros, 0), scratch + worker.encoded
    clear(zeros.address, max(x.stride, h.stride))

    started = False
    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, d_states, first, True)
        end = sweep.steps
        while end > 0:
            begin, rows = end, 0
            while begin > 0 and rows + running(sweep, worker, first, begin - 1) <= worker.block:
                begin -= 1
                count = running(sweep, worker, first, begin)
                tape = tape_of(cell, sweep, worker, begin, first, unit)
                for row in range(count):
                    retreat(
                        cell,
                        skip(d_states, row, 0).address,
                        row_of(sweep.output, sweep, worker, begin, first + row) + unit,
                        skip(d_x, rows + row, unit * gates).address,
                        skip(d_h, rows + row, unit * gates).address,
                        skip(tape, row, 0).address,
                        skip(h, rows + row, unit).address,
                        units,
                    )
                    source = row_of(sweep.input, sweep, worker, begin, first + row)
                    copy(skip(x, rows + row, 0).address, source, inputs)
                meet(sweep, worker)
                _through_weights(
                    precision,
                    d_states,
                    d_states,
                    skip(d_h, rows, 0),
                    w_hh,
                    count,
                    units,
                    width,
                    encoded,
                    begin % 2,
                )
                rows += count

            if sweep.of_input.d_weight:
                _add_to_gradients(
                    precision, sweep, worker, sweep.of_input, d_x, x, gates, rows, inputs, started
                )
                _add_to_gradients(
                    precision,
                    sweep,
                    worker,
                    sweep.of_hidden,
                    d_h,
                    h,
                    gates,
                    rows,
                    hidden_size,
                    started,
                )
                started = True
            if sweep.d_input.address:
                _through_weights(precision, x, zeros, d_x, w_xh, rows, columns, width, encoded, 0)
                rows = 0
                for step in range(end - 1, begin - 1, -1):
                    for row in range(running(sweep, worker, first, step)):
                        target = row_of(sweep.d_input, sweep, worker, step, first + row)
                        copy(target + column, skip(x, rows, 0).address, columns)
                        rows += 1
            meet(sweep, worker)
            end = begin
        exchange_states(cell, sweep, worker, d_states, first, False)
