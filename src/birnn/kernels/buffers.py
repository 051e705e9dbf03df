"""The size and stride of every buffer. The kernels read them from here, and work none out."""

from itertools import accumulate
from typing import NamedTuple

from birnn.kernels.cpu import LANES, WIDEST
from birnn.kernels.precisions import Precision
from birnn.kernels.records import (
    BIASES,
    ENCODED,
    GATE_PANEL,
    HIDDEN,
    INPUT,
    OPERAND_PANELS,
    OPERANDS,
    OUTPUT_STATE,
    PACK,
    PANELS,
    PRODUCTS,
    PROJECTION,
    STATES,
    UNPACKED,
    UNPROJECTED,
    ZEROS,
)
from birnn.kernels.shapes import Shape, vectors


class Buffer(NamedTuple):
    rows: int
    stride: int  # words, in whole vectors
    shared: bool = False  # by the crew


class Share(NamedTuple):
    """What each worker takes on."""

    crew_size: int
    chunk: int  # sequences at a time
    block: int  # rows in one product
    routes: list[int]

    def of(self, floats: int) -> int:
        """The most vectors of these that one member gets."""
        return -(-vectors(floats) // self.crew_size)


Buffers = dict[int, Buffer | int]  # an integer names the buffer that serves for this one too


def _spread(count: int) -> int:
    """A stride for so many vectors. An odd number of cache lines spreads rows over the cache."""
    return (count | 1) * LANES


def _encoded(precision: Precision, floats: int) -> int:
    return _spread(vectors(precision.words(vectors(floats) * LANES) + precision.trailer))


def _states(shape: Shape, share: Share) -> Buffers:
    """Each state whole, one after another. A projected H has a size, and so a place, of its own."""
    projected = Buffer(share.chunk, _spread(share.of(shape.proj_size)))
    return {
        STATES: Buffer(share.chunk, _spread(share.of(shape.hidden_size) * shape.cell.states)),
        OUTPUT_STATE: projected if shape.proj_size else STATES,
    }


def forward_buffers(precision: Precision, shape: Shape, share: Share) -> Buffers:
    buffers = _states(shape, share)
    is_one_block = share.block >= shape.rows and share.chunk == shape.batch
    for side, matrix in enumerate(shape.matrices):
        own = precision.unquantized if side == INPUT and shape.exact_input else precision
        panels = share.of(matrix.height) * matrix.gates
        rows = share.block if side == INPUT else share.chunk
        kept = WIDEST if side == INPUT and is_one_block else panels
        buffers |= {
            PANELS + side: Buffer(
                kept if share.routes[side] == PACK else 0, own.panel_depth(matrix.columns) * LANES
            ),
            BIASES + side: Buffer(1, panels * LANES),
            OPERANDS + side: Buffer(rows, _encoded(own, matrix.columns)),
            PRODUCTS + side: Buffer(rows, _spread(panels)),
        }
    widest = max(matrix.columns for matrix in shape.matrices)
    buffers[ENCODED] = Buffer(LANES, _encoded(precision, widest))  # a panel's rows of weights
    if shape.proj_size:
        buffers[UNPROJECTED] = Buffer(share.chunk, _spread(vectors(shape.hidden_size)), shared=True)
        buffers[PRODUCTS + PROJECTION] = OUTPUT_STATE
    elif precision.per_word == 1 and share.crew_size == 1:
        buffers[OPERANDS + HIDDEN] = STATES
    return buffers


def backward_buffers(precision: Precision, shape: Shape, share: Share) -> Buffers:
    """The products and the states stand for their gradients."""
    buffers, block = _states(shape, share), share.block
    for side, matrix in enumerate(shape.matrices):
        groups = vectors(matrix.height) * matrix.gates
        depth = precision.words(LANES) * (1 if share.routes[side] == UNPACKED else groups)
        buffers |= {
            PANELS + side: Buffer(share.of(matrix.columns), _spread(depth)),
            BIASES + side: Buffer(1, share.of(matrix.height) * matrix.gates * LANES),
            # The input's rows, once used, make way for their gradient.
            OPERANDS + side: Buffer(block, _spread(vectors(matrix.columns)), shared=side != INPUT),
            PRODUCTS + side: Buffer(block, _spread(groups), shared=True),
        }
    if shape.cell.adds_projections:
        buffers[PRODUCTS + HIDDEN] = PRODUCTS + INPUT
    widest = max(vectors(matrix.columns) for matrix in shape.matrices)
    longest = max(vectors(matrix.height) * matrix.gates for matrix in shape.matrices) * LANES
    return buffers | {
        ZEROS: Buffer(1, max(widest, vectors(shape.hidden_size)) * LANES),
        ENCODED: Buffer(block if precision.per_word > 1 else 0, _encoded(precision, longest)),
        GATE_PANEL: Buffer(precision.words(block), LANES),
        OPERAND_PANELS: Buffer(widest, _spread(precision.words(block))),
    }


def tape_columns(shape: Shape) -> list[int]:
    """Where each part of a row ends: the cell's own, then any projection's two operands."""
    cell, hidden = shape.cell, vectors(shape.hidden_size)
    parts = hidden * (cell.states + cell.saved), vectors(shape.proj_size), hidden
    return [end * LANES for end in accumulate(parts[: 3 if shape.proj_size else 1])]


def gradient_stride(columns: int) -> int:
    return vectors(columns) * LANES
