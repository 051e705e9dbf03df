"""The weights' gradients, summed a block of steps at a time over a worker's hidden units."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, Span, copy, generated, kernel, skip, vectors_in
from birnn.kernels.packing import pack_panels
from birnn.kernels.pointwise import adds_projections, gates_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import BIAS, HIDDEN, INPUT, Sweep, Worker
from birnn.kernels.share import own_columns
from birnn.kernels.tile import multiply, per_word, words_in
from birnn.kernels.vector import Integer, Variable, Vector


@generated
def _add_rows(total: Integer, before: Integer, source: Rows, rows: Integer) -> None:
    partial = Variable(Vector.constant(rows.builder, 0))
    with rows.times() as row:
        partial.set(partial.get() + source.address.load(source.stride * row))
    total.store(before.load() + partial.get())


@kernel
def _bias_sums(cell: Cell, sweep: Sweep, worker: Worker, side: int) -> int:
    is_apart = side == HIDDEN and not adds_projections(cell)
    return sweep.scratch + (worker.hidden_bias if is_apart else worker.input_bias)


@kernel
def add_to_gradients(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    side: int,
    d_gates: Rows,
    operands: Rows,
    rows: int,
    started: bool,
) -> None:
    """d_weight += d_gates.T @ operands and d_bias += sum(d_gates)."""
    gates, hidden_size = gates_of(cell), sweep.hidden_size
    columns = hidden_size if side == HIDDEN else sweep.input_size
    unit, units = own_columns(worker, hidden_size)
    words, panels = words_in(precision, rows), vectors_in(columns)
    zeros = Rows(sweep.scratch + worker.zeros, 0)
    right = Rows(sweep.scratch + worker.operand_panels, (words | 1) * LANES)
    d_weight = Rows(sweep.d_weights[4 * worker.direction + side], panels * LANES)
    pack_panels(precision, right, operands, rows, columns, words)
    for group in range(vectors_in(units) * gates):
        first, gate = unit + group // gates * LANES, worker.slice * gates + group % gates
        left = skip(d_gates, 0, unit * gates + group * LANES)
        if side == INPUT or not adds_projections(cell):
            d_bias = _bias_sums(cell, sweep, worker, side) + group * LANES
            _add_rows(d_bias, d_bias if started else zeros.address, left, rows)
        if per_word(precision) > 1:
            panel = Rows(sweep.scratch + worker.gate_panel, LANES)
            pack_panels(precision, panel, left, rows, LANES, words)
            left = panel
        out = skip(d_weight, gate * hidden_size + first, 0)
        multiply(
            precision,
            out,
            out if started else zeros,
            Rows(left.address, 1),
            left.stride,
            right,
            min(LANES, hidden_size - first),
            panels,
            words,
            0,
            Span(skip(out, LANES, 0).address, LANES * out.stride),
        )


@kernel
def store_bias_gradients(cell: Cell, sweep: Sweep, worker: Worker) -> None:
    gates = gates_of(cell)
    unit, units = own_columns(worker, sweep.hidden_size)
    for side in range(2 if sweep.d_weights[BIAS] else 0):
        d_bias = sweep.d_weights[4 * worker.direction + BIAS + side] + unit
        for group in range(vectors_in(units) * gates):
            first, gate = group // gates * LANES, worker.slice * gates + group % gates
            source = _bias_sums(cell, sweep, worker, side) + group * LANES
            copy(d_bias + gate * sweep.hidden_size + first, source, min(LANES, units - first))
