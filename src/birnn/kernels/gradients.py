"""The weights' gradients, summed a block of steps at a time over a worker's hidden units."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, Span, copy, generated, kernel, skip, vectors_in
from birnn.kernels.packing import pack_panels
from birnn.kernels.pointwise import adds_projections, gates_of
from birnn.kernels.precisions import Precision
from birnn.kernels.products import gates_on
from birnn.kernels.records import (
    BIASES,
    GATE_PANEL,
    HIDDEN,
    INPUT,
    OPERAND_PANELS,
    OPERANDS,
    PRODUCTS,
    ZEROS,
    Sweep,
    Worker,
)
from birnn.kernels.share import bias_in, buffer, matrix_in, own_columns
from birnn.kernels.tile import multiply, per_word, words_in
from birnn.kernels.vector import Integer, Variable, Vector


@generated
def _add_rows(total: Integer, before: Integer, source: Rows, rows: Integer) -> None:
    partial = Variable(Vector.constant(rows.builder, 0))
    with rows.times() as row:
        partial.set(partial.get() + source.address.load(source.stride * row))
    total.store(before.load() + partial.get())


@kernel
def _has_own_bias_sums(cell: Cell, side: int) -> bool:
    return side == INPUT or (side == HIDDEN and not adds_projections(cell))


@kernel
def add_to_gradients(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    side: int,
    rows: int,
    started: bool,
) -> None:
    """d_weight += d_gates.T @ operands and d_bias += sum(d_gates)."""
    gates = gates_on(cell, side)
    height, columns = sweep.heights[side], sweep.columns[side]
    unit, units = own_columns(worker, height)
    words, panels = words_in(precision, rows), vectors_in(columns)
    d_gates, operands = (
        buffer(sweep, worker, PRODUCTS + side),
        buffer(sweep, worker, OPERANDS + side),
    )
    zeros = Rows(buffer(sweep, worker, ZEROS).address, 0)
    right = buffer(sweep, worker, OPERAND_PANELS)
    d_weight = Rows(matrix_in(sweep.d_weights, sweep, worker, side), sweep.gradient_strides[side])
    pack_panels(precision, right, operands, rows, columns, words)
    for group in range(vectors_in(units) * gates):
        first, gate = unit + group // gates * LANES, worker.slice * gates + group % gates
        left = skip(d_gates, 0, unit * gates + group * LANES)
        if _has_own_bias_sums(cell, side):
            d_bias = buffer(sweep, worker, BIASES + side).address + group * LANES
            _add_rows(d_bias, d_bias if started else zeros.address, left, rows)
        if per_word(precision) > 1:
            panel = buffer(sweep, worker, GATE_PANEL)
            pack_panels(precision, panel, left, rows, LANES, words)
            left = panel
        out = skip(d_weight, gate * height + first, 0)
        multiply(
            precision,
            out,
            out if started else zeros,
            Rows(left.address, 1),
            left.stride,
            right,
            min(LANES, height - first),
            panels,
            words,
            0,
            Span(skip(out, LANES, 0).address, LANES * out.stride),
        )


@kernel
def store_bias_gradients(cell: Cell, sweep: Sweep, worker: Worker) -> None:
    gates, height = gates_of(cell), sweep.heights[HIDDEN]
    unit, units = own_columns(worker, height)
    for side in (INPUT, HIDDEN):
        d_bias = bias_in(sweep.d_weights, sweep, worker, side)
        sums = buffer(sweep, worker, BIASES + (side if _has_own_bias_sums(cell, side) else INPUT))
        for group in range(vectors_in(units) * gates if d_bias else 0):
            first, gate = group // gates * LANES, worker.slice * gates + group % gates
            target = d_bias + gate * height + unit + first
            copy(target, sums.address + group * LANES, min(LANES, units - first))
