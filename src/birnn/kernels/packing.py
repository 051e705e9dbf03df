"""Laying operands out for the tile. Float weights are packed on every call, so are never stale.

Gates are interleaved: all the gates of one vector of hidden units, then those of the next.
"""

from llvmlite import ir

from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, clear, generated, kernel, skip, vectors_in
from birnn.kernels.precisions import Precision
from birnn.kernels.tile import per_word, words_in
from birnn.kernels.vector import FLOAT, Integer, Vector, join, shuffle


@generated
def _encode_row(precision: Precision, target: Integer, source: Integer, count: Integer) -> None:
    precision.encode_row(target, source, count)


@kernel
def encode_row(precision: Precision, target: int, source: int, count: int) -> None:
    _encode_row(precision, target, source, count)


@generated
def _transpose(target: Integer, source: Rows, words: Integer) -> None:
    """Turn `LANES` rows into a panel, four words at a time, with shuffles that stay in 128 bits."""
    builder, quarter = target.builder, ir.VectorType(FLOAT, 4)

    def mix(first: ir.Value, second: ir.Value, pattern: tuple[int, ...]) -> ir.Value:
        lanes = [base + p % 4 + p // 4 * LANES for base in range(0, LANES, 4) for p in pattern]
        return shuffle(builder, first, second, lanes)

    rows = [skip(source, row, 0).address for row in range(LANES)]
    with ((words + 3) // 4).times() as index:
        a, b, c, d = (
            join(builder, [row.read(quarter, index * 4) for row in rows[first::4]])
            for first in range(4)
        )
        columns = [
            mix(mix(a, b, pairs), mix(c, d, pairs), halves)
            for pairs in ((0, 4, 1, 5), (2, 6, 3, 7))
            for halves in ((0, 1, 4, 5), (2, 3, 6, 7))
        ]
        for k, column in enumerate(columns):
            target.write(column, (index * 4 + k) * LANES)


@kernel
def pack_transposed(
    precision: Precision, panel: int, source: Rows, rows: int, columns: int, encoded: Rows
) -> None:
    """Make one panel of up to `LANES` rows, to be summed along their columns."""
    if per_word(precision) > 1 or rows < LANES or columns % 4:
        for row in range(rows):
            encode_row(
                precision, skip(encoded, row, 0).address, skip(source, row, 0).address, columns
            )
        clear(skip(encoded, rows, 0).address, (LANES - rows) * encoded.stride)
        source = encoded
    _transpose(panel, source, words_in(precision, columns))


@generated
def _pack_word(
    precision: Precision, target: Integer, source: Rows, rows: Integer, columns: Integer
) -> None:
    """One vector of words from the rows that share them; what lies past the edge is zero."""
    builder, zero = target.builder, Vector.constant(target.builder, 0)
    shared = range(precision.per_word)
    inside = builder.and_(rows.compare(">=", len(shared)), columns.compare(">=", LANES))
    with builder.if_else(inside, likely=True) as (whole, edge):
        with whole:
            target.store(
                precision.interleave([source.address.load(source.stride * row) for row in shared])
            )
        with edge:
            counts = (
                builder.select(rows.compare(">", row), columns.value, rows.like(0).value)
                for row in shared
            )
            vectors = [
                source.address.load_first(Integer(builder, count), source.stride * row, zero)
                for row, count in enumerate(counts)
            ]
            target.store(precision.interleave(vectors))


@kernel
def pack_panels(
    precision: Precision, panels: Rows, source: Rows, rows: int, columns: int, words: int
) -> None:
    """Cut a matrix into panels `words` deep, to be summed along its rows."""
    for first in range(0, words, LANES):
        for panel in range(vectors_in(columns)):
            for word in range(first, min(first + LANES, words)):
                row, column = word * per_word(precision), panel * LANES
                target = skip(panels, panel, word * LANES).address
                _pack_word(
                    precision, target, skip(source, row, column), rows - row, columns - column
                )
