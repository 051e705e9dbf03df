"""The matrix product. One register tile does all the multiplying, forward and back.

The right operand is packed in panels: `LANES` columns wide, one vector for each word of depth.
"""

from itertools import product
from typing import Any

from birnn.kernels.cpu import LANES, WIDEST
from birnn.kernels.intrinsics import Rows, Span, attribute, generated, kernel, skip
from birnn.kernels.precisions import Precision
from birnn.kernels.vector import Integer, Variable, Vector

per_word = attribute("per_word")
trailer = attribute("trailer")
_most_rows = generated(lambda precision: precision.tile.rows)
_most_vectors = generated(lambda precision: precision.tile.vectors)

_WIDTHS = (WIDEST, 2, 1)
# A panel this deep stays in the first-level cache while the rows pass over it.
_DEPTH = 256
_CACHED_VECTORS = 8192  # a right operand beyond this is fetched ahead of its use
_BUSY_ROWS = 3  # a lower tile waits for its loads, and has no time to fetch ahead


def _emit_tile(
    precision: Precision,
    height: int,
    width: int,
    out: Rows,
    start: Rows,
    left: Rows,
    left_step: Integer,
    right: Rows,
    depth: Integer,
    ahead: Integer,
) -> None:
    cells = list(product(range(height), range(width)))
    zero = Vector.constant(depth.builder, 0)
    sums = {cell: Variable(zero) for cell in cells}
    rows = [skip(left, row, 0).address for row in range(height)]
    panels = [skip(right, panel, 0).address for panel in range(width)]
    with depth.times() as k:
        if height >= _BUSY_ROWS:
            ahead.prefetch(k * LANES)
        words = [row.broadcast(k * left_step) for row in rows]
        columns = [panel.load(k * LANES) for panel in panels]
        for (row, panel), total in sums.items():
            total.set(precision.dot(total.get(), words[row], columns[panel]))
    for (row, panel), total in sums.items():
        floats = precision.finish(total.get(), rows[row] + depth, panels[panel] + depth * LANES)
        before = start.address.load(start.stride * row + panel * LANES)
        out.address.store(before + floats, out.stride * row + panel * LANES)


@generated
def _tile(precision: Precision, height: Integer, width: Integer, *operands: Any) -> None:
    """Branch to the tile of this height and width."""
    builder, size = height.builder, precision.tile
    after = builder.append_basic_block()
    switch = builder.switch((height * 8 + width).value, after)
    for rows, panels in product(range(1, size.rows + 1), _WIDTHS):
        if rows * panels <= size.vectors:
            block = builder.append_basic_block()
            switch.add_case(rows * 8 + panels, block)
            builder.position_at_end(block)
            _emit_tile(precision, rows, panels, *operands)
            builder.branch(after)
    builder.position_at_end(after)


@kernel
def words_in(precision: Precision, floats: int) -> int:
    return (floats + per_word(precision) - 1) // per_word(precision)


@kernel
def multiply(
    precision: Precision,
    out: Rows,
    start: Rows,
    left: Rows,
    left_step: int,
    right: Rows,
    rows: int,
    panels: int,
    depth: int,
    descending: int,
    upcoming: Span,
) -> None:
    """out = start + left @ right, for [rows, depth] words by `panels` panels.

    A left row's words are `left_step` apart. `start` may be `out`, or a bias with stride 0.
    Alternating `descending` begins with the panels that the last product left in the cache.
    Meanwhile `upcoming` is brought into the cache.
    """
    tiles = (rows + _most_rows(precision) - 1) // _most_rows(precision)
    if tiles == 0:
        return
    short, taller = rows // tiles, rows % tiles  # even heights keep every tile busy
    widest = WIDEST
    while widest * (short + min(taller, 1)) > _most_vectors(precision):
        widest //= 2
    # Cutting the depth pays only where rows share a panel, and scales apply to the whole of it.
    passes = 1 if tiles == 1 or trailer(precision) else max(1, depth // _DEPTH)
    fetched = 0
    for index in range(passes):
        k = depth * index // passes
        words = depth * (index + 1) // passes - k
        done = 0
        while done < panels:
            width = widest
            while width > panels - done:
                width //= 2
            panel = panels - done - width if descending else done
            row = 0
            for tile in range(tiles):
                height = short + 1 if tile < taller else short
                ahead = right.address + panel * right.stride + k * LANES
                if tile < width and panels * depth > _CACHED_VECTORS:
                    ahead += (tile - width if descending else tile + width) * right.stride
                elif fetched < upcoming.words:
                    ahead = upcoming.address + fetched
                    fetched += words * LANES
                _tile(
                    precision,
                    height,
                    width,
                    skip(out, row, panel * LANES),
                    skip(out if index else start, row, panel * LANES),
                    skip(left, row, k * left_step),
                    left_step,
                    skip(right, panel, k * LANES),
                    words,
                    ahead,
                )
                row += height
            done += width
