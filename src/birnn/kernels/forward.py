"""The time loop, for every cell, precision and direction."""

from birnn.kernels.cells import Cell
from birnn.kernels.intrinsics import (
    Span,
    clear,
    copy,
    kernel,
    skip,
    static_attribute,
    will_read,
    will_write,
)
from birnn.kernels.packing import encode_row
from birnn.kernels.pointwise import advance, taped_of
from birnn.kernels.precisions import Precision
from birnn.kernels.products import load_bias, project
from birnn.kernels.records import (
    HIDDEN,
    INPUT,
    OPERANDS,
    OUTPUT_STATE,
    PRODUCTS,
    PROJECTION,
    STATES,
    UNPROJECTED,
    Sweep,
    Worker,
)
from birnn.kernels.share import (
    Step,
    buffer,
    clear_padding,
    exchange_states,
    first_state,
    input_of,
    output_of,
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

_unquantized = static_attribute("unquantized")


@kernel
def _is_last_chunk(sweep: Sweep, worker: Worker, first: int) -> bool:
    return first + worker.chunk >= own_sequences(worker, sweep.batch)


@kernel
def _project_inputs(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    first: int,
    begin: int,
    uses: int,
) -> int:
    """Project as many of a chunk's steps as fit in a block, and return where they end."""
    x, inputs = buffer(sweep, worker, OPERANDS + INPUT), sweep.columns[INPUT]
    end, rows = begin, 0
    while end < sweep.steps and rows + running(sweep, worker, first, end) <= worker.block:
        source = rows_at(input_of(sweep), sweep, worker, first, end)
        for row in range(running(sweep, worker, first, end)):
            encode_row(precision, skip(x, rows, 0).address, row_of(source, row), inputs)
            rows += 1
        end += 1
    is_last = _is_last_chunk(sweep, worker, first) and end == sweep.steps
    project(cell, precision, sweep, worker, INPUT, rows, uses, is_last, Span(0, 0))
    return end


@kernel
def _project_outputs(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    first: int,
    step: int,
    uses: int,
    output: Step,
) -> None:
    """H = (what the cell gave) W_hr."""
    count, hidden_size = running(sweep, worker, first, step), sweep.heights[HIDDEN]
    unit, units = own_columns(worker, hidden_size)
    column, columns = own_columns(worker, sweep.heights[PROJECTION])
    given, left = buffer(sweep, worker, UNPROJECTED), buffer(sweep, worker, OPERANDS + PROJECTION)
    h, tape = buffer(sweep, worker, OUTPUT_STATE), tape_of(sweep, worker, first, step, 0)
    for row in range(count):
        source = skip(given, row, 0).address
        encode_row(precision, skip(left, row, 0).address, source, hidden_size)
        if sweep.tape:
            taped = skip(tape, row, 0).address
            copy(taped + sweep.taped_operands[HIDDEN] + column, skip(h, row, 0).address, columns)
            copy(taped + sweep.taped_operands[PROJECTION] + unit, source + unit, units)
    project(cell, precision, sweep, worker, PROJECTION, count, uses, False, Span(0, 0))
    for row in range(count):
        copy(row_of(output, row) + column, skip(h, row, 0).address, columns)


@kernel
def forward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Project a block of steps' inputs in one product, then take those steps one by one."""
    inputs, outputs = sweep.columns[INPUT], sweep.columns[HIDDEN]
    unit, units = own_columns(worker, sweep.heights[HIDDEN])
    column, columns = own_columns(worker, outputs)
    projects, exact = sweep.heights[PROJECTION] > 0, _unquantized(precision)
    x_gates, h_gates = (
        buffer(sweep, worker, PRODUCTS + INPUT),
        buffer(sweep, worker, PRODUCTS + HIDDEN),
    )
    states, h = buffer(sweep, worker, STATES), buffer(sweep, worker, OPERANDS + HIDDEN)
    unprojected = buffer(sweep, worker, UNPROJECTED)
    output = output_of(sweep, worker, 0)
    source = input_of(sweep)
    first_h = first_state(sweep, 0)
    for side in range(PROJECTION + projects):
        load_bias(cell, sweep, worker, side)

    blocks = steps = 0
    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, first, True)
        initial = state_rows(first_h, outputs, sweep, worker, first)
        begin = under_way = 0
        while begin < sweep.steps:
            if sweep.exact_input:
                end = _project_inputs(cell, exact, sweep, worker, first, begin, blocks)
            else:
                end = _project_inputs(cell, precision, sweep, worker, first, begin, blocks)
            blocks += 1

            done = 0
            for step in range(begin, end):
                count = running(sweep, worker, first, step)
                previous = rows_at(output, sweep, worker, first, step - 1)
                for row in range(0 if h.address == states.address else count):
                    target = skip(h, row, 0).address
                    if row < under_way or first_h:
                        # The output holds the whole crew's units.
                        whole = row_of(previous if row < under_way else initial, row)
                        encode_row(precision, target, whole, outputs)
                    else:
                        clear(target, h.stride)
                tape = tape_of(sweep, worker, first, step, unit * taped_of(cell))
                is_last = _is_last_chunk(sweep, worker, first) and step + 1 == sweep.steps
                upcoming = span_of(tape, worker, count)
                project(cell, precision, sweep, worker, HIDDEN, count, steps, is_last, upcoming)

                now = rows_at(output, sweep, worker, first, step)
                next_output = rows_at(output, sweep, worker, first, step + 1)
                next_input = rows_at(source, sweep, worker, first, step + end - begin)
                for row in range(count):
                    will_write(row_of(next_output, row) + column, columns)
                    will_read(row_of(next_input, row), inputs if end < sweep.steps else 0)
                    target = skip(unprojected, row, 0).address if projects else row_of(now, row)
                    advance(
                        cell,
                        skip(states, row, 0).address,
                        skip(x_gates, done + row, 0).address,
                        skip(h_gates, row, 0).address,
                        target + unit,
                        skip(tape, row, 0).address,
                        units,
                    )
                if projects:
                    meet(sweep, worker)
                    _project_outputs(cell, precision, sweep, worker, first, step, steps, now)
                if not is_last:
                    meet(sweep, worker)
                steps, done, under_way = steps + 1, done + count, count
            begin = end
        exchange_states(cell, sweep, worker, first, False)
        clear_padding(output_of(sweep, worker, column), sweep, worker, first, columns)
