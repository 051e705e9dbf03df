"""A worker's products by its part of a weight matrix, going forward and going back."""

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES, WIDEST
from birnn.kernels.direct import multiply_directly
from birnn.kernels.intrinsics import Rows, Span, clear, copy, kernel, skip, vectors_in
from birnn.kernels.packing import encode_row, pack_panels, pack_transposed
from birnn.kernels.pointwise import gates_of
from birnn.kernels.precisions import Precision
from birnn.kernels.records import (
    BIASES,
    ENCODED,
    OPERANDS,
    PACK,
    PACKED,
    PANELS,
    PRODUCTS,
    PROJECTION,
    UNPACKED,
    Sweep,
    Worker,
)
from birnn.kernels.share import bias_in, buffer, matrix_in, own_columns
from birnn.kernels.tile import multiply, per_word, words_in


@kernel
def gates_on(cell: Cell, side: int) -> int:
    return 1 if side == PROJECTION else gates_of(cell)


@kernel
def load_bias(cell: Cell, sweep: Sweep, worker: Worker, side: int) -> None:
    gates, height = gates_on(cell, side), sweep.heights[side]
    unit, units = own_columns(worker, height)
    given, bias = bias_in(sweep.weights, sweep, worker, side), buffer(sweep, worker, BIASES + side)
    clear(bias.address, bias.stride)
    for first in range(0, units if given else 0, LANES):
        for gate in range(gates):
            source = given + gate * height + unit + first
            copy(bias.address + first * gates + gate * LANES, source, min(LANES, units - first))


@kernel
def project(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    side: int,
    rows: int,
    uses: int,
    is_last: bool,
    upcoming: Span,
) -> None:
    """products = operands @ weight.T + bias, after so many earlier uses of the weight.

    The first use packs a few panels at a time and multiplies them while they are in the cache.
    If it is also the last, they all take turns in one place.
    """
    gates, height, columns = gates_on(cell, side), sweep.heights[side], sweep.columns[side]
    unit, units = own_columns(worker, height)
    out, left = buffer(sweep, worker, PRODUCTS + side), buffer(sweep, worker, OPERANDS + side)
    bias, packed = (
        buffer(sweep, worker, BIASES + side).address,
        buffer(sweep, worker, PANELS + side),
    )
    weight = Rows(matrix_in(sweep.weights, sweep, worker, side), columns)
    route, panels = worker.routes[side], vectors_in(units) * gates
    if route == UNPACKED:
        for gate in range(gates):
            for first in range(0, units, LANES):
                at, source = (
                    first * gates + gate * LANES,
                    skip(weight, gate * height + unit + first, 0),
                )
                count = min(LANES, units - first)
                multiply_directly(precision, skip(out, 0, at), bias + at, left, rows, source, count)
        return
    if route == PACKED:
        packed = skip(Rows(weight.address, packed.stride), unit // LANES * gates, 0)
    packing = uses == 0 and route == PACK
    done = 0
    while done < panels:
        count = min(WIDEST, panels - done) if packing else panels
        right = skip(packed, 0 if is_last else done, 0)
        for index in range(count if packing else 0):
            first, gate = (done + index) // gates * LANES, (done + index) % gates
            source = skip(weight, gate * height + unit + first, 0)
            target, encoded = skip(right, index, 0).address, buffer(sweep, worker, ENCODED)
            pack_transposed(precision, target, source, min(LANES, units - first), columns, encoded)
        target_rows, start = skip(out, 0, done * LANES), Rows(bias + done * LANES, 0)
        depth = words_in(precision, columns)
        multiply(
            precision, target_rows, start, left, 1, right, rows, count, depth, uses & 1, upcoming
        )
        done += count


@kernel
def project_back(
    cell: Cell,
    precision: Precision,
    sweep: Sweep,
    worker: Worker,
    side: int,
    out: Rows,
    start: Rows,
    d_products: Rows,
    rows: int,
    uses: int,
    upcoming: Span,
) -> None:
    """out = start + d_products @ weight in this worker's columns, after so many earlier uses.

    A short call packs one vector of the weight's rows at a time, and uses it at once.
    """
    gates, height = gates_on(cell, side), sweep.heights[side]
    column, columns = own_columns(worker, sweep.columns[side])
    weight = Rows(matrix_in(sweep.weights, sweep, worker, side), sweep.columns[side])
    words, groups = words_in(precision, LANES), vectors_in(height) * gates
    left, right = d_products, buffer(sweep, worker, PANELS + side)
    if per_word(precision) > 1:
        left = buffer(sweep, worker, ENCODED)
        for row in range(rows):
            target, source = skip(left, row, 0).address, skip(d_products, row, 0).address
            encode_row(precision, target, source, groups * LANES)
    is_kept = worker.routes[side] == PACK
    together = groups if is_kept else 1
    for done in range(0, groups, together):
        for index in range(0 if uses and is_kept else together):
            unit, gate = (done + index) // gates * LANES, (done + index) % gates
            part, panels = (
                skip(weight, gate * height + unit, column),
                skip(right, 0, index * words * LANES),
            )
            pack_panels(precision, panels, part, height - unit, columns, words)
        multiply(
            precision,
            out,
            out if done else start,
            skip(left, 0, done * words),
            1,
            right,
            rows,
            vectors_in(columns),
            together * words,
            uses & 1,
            upcoming,
        )
