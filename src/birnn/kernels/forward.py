"""The time loop, for every cell, precision and direction."""

from typing import Any, NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES, WIDEST
from birnn.kernels.intrinsics import (
    Rows,
    Span,
    clear,
    copy,
    kernel,
    skip,
    static_attribute,
    vectors_in,
    will_read,
    will_write,
)
from birnn.kernels.packing import encode_row, encoded_rows, pack_transposed
from birnn.kernels.pointwise import advance, gates_of, states_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import BIAS, HIDDEN, INPUT, Sweep, Worker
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
    state_rows,
    tape_of,
)
from birnn.kernels.team import meet
from birnn.kernels.tile import multiply, per_word, trailer, words_in

_unquantized = static_attribute("unquantized")


class Projection(NamedTuple):
    """A worker's part of a weight matrix and its bias."""

    weight: Any  # PyTorch's rows, from the worker's first hidden unit on
    gate_stride: Any
    gates: Any
    units: Any
    panels: Any
    bias: Any
    scratch: Any


@kernel
def _projection(
    precision: Precision, sweep: Sweep, worker: Worker, side: int, gates: int
) -> Projection:
    unit, units = own_columns(worker, sweep.hidden_size)
    weight = sweep.weights[4 * worker.direction + side]
    given_bias = sweep.weights[4 * worker.direction + BIAS + side]
    columns = sweep.hidden_size if side == HIDDEN else sweep.input_size
    bias = sweep.scratch + (worker.hidden_bias if side == HIDDEN else worker.input_bias)
    panels = sweep.scratch + (worker.hidden_panels if side == HIDDEN else worker.input_panels)
    stride = (words_in(precision, columns) + trailer(precision)) * LANES
    if trailer(precision):  # int8 weights come packed
        panels = weight + unit // LANES * gates * stride
    clear(bias, vectors_in(units) * gates * LANES)
    for panel in range(vectors_in(units) * gates if given_bias else 0):
        first = panel // gates * LANES
        row = panel % gates * sweep.hidden_size + unit + first
        copy(bias + panel * LANES, given_bias + row, min(LANES, units - first))
    return Projection(
        Rows(weight + unit * columns, columns),
        sweep.hidden_size * columns,
        gates,
        units,
        Rows(panels, stride),
        Rows(bias, 0),
        sweep.scratch + worker.operands,
    )


@kernel
def _project(
    precision: Precision,
    out: Rows,
    left: Rows,
    rows: int,
    of: Projection,
    uses: int,
    is_last: bool,
    upcoming: Span,
) -> None:
    """out = left @ weight.T + bias, after so many earlier uses of the weight.

    The first use packs a few panels at a time and multiplies them while they are in the cache.
    If it is also the last, they all take turns in one place.
    """
    panels, columns = vectors_in(of.units) * of.gates, of.weight.stride
    packing = uses == 0 and not trailer(precision)
    group = WIDEST if packing else panels
    for first in range(0, panels, group):
        count = min(group, panels - first)
        right = skip(of.panels, 0 if is_last else first, 0)
        for index in range(count if packing else 0):
            unit, gate = (first + index) // of.gates * LANES, (first + index) % of.gates
            source = skip(of.weight, unit, gate * of.gate_stride)
            target, height = skip(right, index, 0).address, min(LANES, of.units - unit)
            pack_transposed(precision, target, source, height, columns, of.scratch)
        gates, bias = skip(out, 0, first * LANES), skip(of.bias, 0, first * LANES)
        depth = words_in(precision, columns)
        multiply(precision, gates, bias, left, 1, right, rows, count, depth, uses % 2, upcoming)


@kernel
def _project_inputs(
    precision: Precision,
    out: Rows,
    sweep: Sweep,
    worker: Worker,
    first: int,
    begin: int,
    of: Projection,
    uses: int,
) -> int:
    """Project as many of a chunk's steps as fit in a block, and return where they end."""
    x = encoded_rows(precision, sweep.scratch + worker.encoded, sweep.input_size)
    end, rows = begin, 0
    while end < sweep.steps and rows + running(sweep, worker, first, end) <= worker.block:
        source = rows_at(sweep.input, sweep, worker, first, end)
        for row in range(running(sweep, worker, first, end)):
            encode_row(precision, skip(x, rows, 0).address, row_of(source, row), sweep.input_size)
            rows += 1
        end += 1
    is_last = _is_last_chunk(sweep, worker, first) and end == sweep.steps
    _project(precision, out, x, rows, of, uses, is_last, Span(0, 0))
    return end


@kernel
def _is_last_chunk(sweep: Sweep, worker: Worker, first: int) -> bool:
    return first + worker.chunk >= own_sequences(worker, sweep.batch)


@kernel
def forward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Project a block of steps' inputs in one product, then take those steps one by one."""
    scratch, inputs, hidden_size = sweep.scratch, sweep.input_size, sweep.hidden_size
    unit, units = own_columns(worker, hidden_size)
    gates, exact = gates_of(cell), _unquantized(precision)
    if sweep.exact_input:
        w_xh = _projection(exact, sweep, worker, INPUT, gates)
    else:
        w_xh = _projection(precision, sweep, worker, INPUT, gates)
    w_hh = _projection(precision, sweep, worker, HIDDEN, gates)
    x_gates = Rows(scratch + worker.input_gates, (vectors_in(units) * gates | 1) * LANES)
    h_gates = Rows(scratch + worker.hidden_gates, x_gates.stride)
    states = Rows(scratch + worker.states, (vectors_in(units) * states_of(cell) | 1) * LANES)
    h_in_place = per_word(precision) == 1 and worker.crew_size == 1
    h = states if h_in_place else encoded_rows(precision, scratch + worker.encoded, hidden_size)
    output = columns_of(sweep.output, worker.direction * hidden_size)

    blocks = steps = 0
    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, states, first, True)
        begin = under_way = 0
        while begin < sweep.steps:
            if sweep.exact_input:
                end = _project_inputs(exact, x_gates, sweep, worker, first, begin, w_xh, blocks)
            else:
                end = _project_inputs(precision, x_gates, sweep, worker, first, begin, w_xh, blocks)
            blocks += 1

            done = 0
            for step in range(begin, end):
                count = running(sweep, worker, first, step)
                previous = rows_at(output, sweep, worker, first, step - 1)
                initial = state_rows(sweep.first_states[0], sweep, worker, first)
                for row in range(0 if h_in_place else count):
                    target = skip(h, row, 0).address
                    if row < under_way or sweep.first_states[0]:
                        # The output holds the whole crew's units.
                        whole = row_of(previous if row < under_way else initial, row)
                        encode_row(precision, target, whole, hidden_size)
                    else:
                        clear(target, h.stride)
                tape = tape_of(cell, sweep, worker, first, step, unit)
                is_last = _is_last_chunk(sweep, worker, first) and step + 1 == sweep.steps
                upcoming = span_of(tape, worker, count)
                _project(precision, h_gates, h, count, w_hh, steps, is_last, upcoming)
                steps += 1

                now = rows_at(output, sweep, worker, first, step)
                next_output = rows_at(output, sweep, worker, first, step + 1)
                next_input = rows_at(sweep.input, sweep, worker, first, step + end - begin)
                for row in range(count):
                    will_write(row_of(next_output, row) + unit, units)
                    will_read(row_of(next_input, row), inputs)
                    advance(
                        cell,
                        skip(states, row, 0).address,
                        skip(x_gates, done + row, 0).address,
                        skip(h_gates, row, 0).address,
                        row_of(now, row) + unit,
                        skip(tape, row, 0).address,
                        units,
                    )
                meet(sweep, worker)
                done, under_way = done + count, count
            begin = end
        exchange_states(cell, sweep, worker, states, first, False)
        clear_padding(columns_of(output, unit), sweep, worker, first, units)
