"""The time loop run backwards along the tape, for the gradients."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.gradients import add_to_gradients, store_bias_gradients
from birnn.kernels.intrinsics import (
    Rows,
    Span,
    clear,
    copy,
    generated,
    kernel,
    skip,
    will_read,
)
from birnn.kernels.pointwise import gates_of, retreat, taped_of
from birnn.kernels.precisions import Precision
from birnn.kernels.products import project_back
from birnn.kernels.records import (
    HIDDEN,
    INPUT,
    OPERANDS,
    OUTPUT_STATE,
    PRODUCTS,
    PROJECTION,
    STATES,
    ZEROS,
    Sweep,
    Worker,
)
from birnn.kernels.share import (
    Step,
    buffer,
    clear_padding,
    exchange_states,
    input_of,
    last_state,
    output_of,
    own_columns,
    own_sequences,
    row_of,
    rows_at,
    running,
    span_of,
    tape_of,
    tensor_at,
)
from birnn.kernels.team import meet
from birnn.kernels.vector import Integer, Vector


@generated
def _add(target: Integer, whole: Integer, source: Integer, count: Integer) -> None:
    """target = whole + source, of which only `source` may end within a vector."""
    source.each_vector(
        count,
        Vector.constant(count.builder, 0),
        lambda index, vector: target.store(whole.load(index * LANES) + vector, index * LANES),
    )


@kernel
def _undo_projection(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    d_output: Step,
    count: int,
    done: int,
    uses: int,
) -> None:
    """Turn the gradient of a projected H into that of what the cell gave."""
    column, columns = own_columns(worker, sweep.heights[PROJECTION])
    d_h = skip(buffer(sweep, worker, PRODUCTS + PROJECTION), done, 0)
    carried, d_states = buffer(sweep, worker, OUTPUT_STATE), buffer(sweep, worker, STATES)
    for row in range(count):
        target = skip(d_h, row, column).address
        _add(target, skip(carried, row, 0).address, row_of(d_output, row), columns)
    meet(sweep, worker)
    zeros, nothing = Rows(buffer(sweep, worker, ZEROS).address, 0), Span(0, 0)
    project_back(
        cell, precision, sweep, worker, PROJECTION, d_states, zeros, d_h, count, uses, nothing
    )


@kernel
def _recall_operands(sweep: Sweep, worker: Worker, tape: Rows, count: int, done: int) -> None:
    """Fetch what a layer that projects multiplied by W_hh and by W_hr."""
    for side in (HIDDEN, PROJECTION):
        column, columns = own_columns(worker, sweep.columns[side])
        operands = skip(buffer(sweep, worker, OPERANDS + side), done, column)
        for row in range(count):
            taped = skip(tape, row, sweep.taped_operands[side] + column).address
            copy(skip(operands, row, 0).address, taped, columns)


@kernel
def backward(cell: Cell, precision: Precision, sweep: Sweep, worker: Worker) -> None:
    """Undo a block of steps one by one, then take their other gradients in whole products."""
    inputs, outputs, gates = sweep.columns[INPUT], sweep.columns[HIDDEN], gates_of(cell)
    unit, units = own_columns(worker, sweep.heights[HIDDEN])
    column, columns = own_columns(worker, inputs)
    first_output, own_outputs = own_columns(worker, outputs)
    projects, taped = sweep.heights[PROJECTION] > 0, unit * taped_of(cell)
    for_input, for_weights = sweep.d_inputs[0] != 0, sweep.d_weights != 0
    earliest = 0 if last_state(sweep, 0) else 1  # step whose gradient goes on through W_hh
    d_x, d_h = buffer(sweep, worker, PRODUCTS + INPUT), buffer(sweep, worker, PRODUCTS + HIDDEN)
    d_states, carried = buffer(sweep, worker, STATES), buffer(sweep, worker, OUTPUT_STATE)
    x = buffer(sweep, worker, OPERANDS + INPUT)
    h = buffer(sweep, worker, OPERANDS + (PROJECTION if projects else HIDDEN))
    zeros = buffer(sweep, worker, ZEROS)
    clear(zeros.address, zeros.stride)
    zeros = Rows(zeros.address, 0)
    d_output = output_of(sweep, worker, first_output)
    d_input = tensor_at(sweep.d_inputs[worker.direction], sweep.d_input_strides, column)
    given = input_of(sweep)

    blocks = steps = 0
    for first in range(0, own_sequences(worker, sweep.batch), worker.chunk):
        exchange_states(cell, sweep, worker, first, True)
        end = sweep.steps
        while end > 0:
            step, rows = end, 0
            while step > 0 and rows + running(sweep, worker, first, step - 1) <= worker.block:
                step -= 1
                count = running(sweep, worker, first, step)
                tape = tape_of(sweep, worker, first, step, taped)
                now = rows_at(d_output, sweep, worker, first, step)
                source = rows_at(given, sweep, worker, first, step)
                next_output = rows_at(d_output, sweep, worker, first, step - 1)
                next_source = rows_at(given, sweep, worker, first, step - 1)
                if projects:
                    _undo_projection(cell, precision, sweep, worker, now, count, rows, steps)
                for row in range(count):
                    will_read(row_of(next_output, row), own_outputs)
                    will_read(row_of(next_source, row), inputs)
                    retreat(
                        cell,
                        skip(d_states, row, 0).address,
                        zeros.address if projects else row_of(now, row),
                        skip(d_x, rows + row, unit * gates).address,
                        skip(d_h, rows + row, unit * gates).address,
                        skip(tape, row, 0).address,
                        skip(h, rows + row, unit).address,
                        units,
                    )
                    copy(skip(x, rows + row, 0).address, row_of(source, row), inputs)
                if projects:
                    _recall_operands(sweep, worker, skip(tape, 0, -taped), count, rows)
                meet(sweep, worker)
                if step >= earliest:
                    project_back(
                        cell,
                        precision,
                        sweep,
                        worker,
                        HIDDEN,
                        carried,
                        zeros if projects else carried,
                        skip(d_h, rows, 0),
                        count,
                        steps,
                        span_of(tape_of(sweep, worker, first, step - 1, taped), worker, count),
                    )
                steps, rows = steps + 1, rows + count

            for side in range(PROJECTION + projects if for_weights else 0):
                add_to_gradients(cell, precision, sweep, worker, side, rows, blocks > 0)
            if for_input:
                nothing = Span(0, 0)
                project_back(
                    cell, precision, sweep, worker, INPUT, x, zeros, d_x, rows, blocks, nothing
                )
                rows = 0
                for done in range(end - 1, step - 1, -1):
                    now = rows_at(d_input, sweep, worker, first, done)
                    for row in range(running(sweep, worker, first, done)):
                        copy(row_of(now, row), skip(x, rows, 0).address, columns)
                        rows += 1
            meet(sweep, worker)
            blocks, end = blocks + 1, step
        exchange_states(cell, sweep, worker, first, False)
        if for_input:
            clear_padding(d_input, sweep, worker, first, columns)
    if for_weights:
        store_bias_gradients(cell, sweep, worker)
