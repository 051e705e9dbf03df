"""The product for calls of a few rows: dot products, straight from PyTorch's weight layout."""

from itertools import product

from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import Rows, generated, kernel, skip
from birnn.kernels.precisions import Float32, Precision
from birnn.kernels.vector import Integer, Variable, Vector, shuffle

_WIDTH = 4  # rows of the weight in one tile


def _height(precision: Precision) -> int:
    return max(1, min(LANES, precision.tile.vectors) // _WIDTH)


_most_rows = generated(lambda precision: _height(precision))


def _totals(sums: list[Vector]) -> Vector:
    """A vector whose first lanes are the sums of these vectors' own."""
    builder = sums[0].builder

    def add_pairs(first: Vector, second: Vector, lanes: list[int], apart: int) -> Vector:
        left, right = (
            Vector(builder, shuffle(builder, first.value, second.value, [n + gap for n in lanes]))
            for gap in (0, apart)
        )
        return left + right

    # Two rounds within each four lanes, which is cheap everywhere, and two between them.
    within = [start + lane for start in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
    between = [start + lane for start in range(0, 2 * LANES, 8) for lane in range(4)]
    for lanes, apart in ((within, 1), (within, 1), (between, 4), (between, 4)):
        pairs = zip(sums[::2], [*sums[1::2], sums[-1]], strict=False)
        sums = [add_pairs(first, second, lanes, apart) for first, second in pairs]
    return sums[0]


def _emit_tile(
    height: int, out: Rows, bias: Integer, left: Rows, weight: Rows, last: Integer, depth: Integer
) -> None:
    builder, zero = depth.builder, Vector.constant(depth.builder, 0)
    rows = [skip(left, row, 0).address for row in range(height)]
    units = [weight.address + weight.stride * last.at_most(unit) for unit in range(_WIDTH)]
    sums = {cell: Variable(zero) for cell in product(range(height), range(_WIDTH))}

    def add(vectors: list[Vector]) -> None:
        for (row, unit), total in sums.items():
            total.set(vectors[row] * vectors[height + unit] + total.get())

    whole = depth // LANES
    with whole.times() as k:
        weight.address.prefetch(weight.stride * _WIDTH + k * (_WIDTH * LANES))
        add([address.load(k * LANES) for address in (*rows, *units)])
    rest = depth - whole * LANES
    with builder.if_then(rest.compare(">", 0)):
        add([address.load_first(rest, whole * LANES, zero) for address in (*rows, *units)])
    totals = _totals([total.get() for total in sums.values()]).value
    for row in range(height):
        own = shuffle(builder, totals, totals, range(row * _WIDTH, (row + 1) * _WIDTH))
        out.address.write(builder.fadd(own, bias.read(own.type)), out.stride * row)


@generated
def _tile(precision: Precision, height: Integer, *operands: Rows | Integer) -> None:
    for rows in range(1, _height(precision) + 1) if isinstance(precision, Float32) else ():
        with height.builder.if_then(height.compare("==", rows)):
            _emit_tile(rows, *operands)  # type: ignore[arg-type]


@kernel
def multiply_directly(
    precision: Precision, out: Rows, bias: int, left: Rows, rows: int, weight: Rows, units: int
) -> None:
    """out = bias + left @ weight.T, for so many rows of each."""
    for unit in range(0, units, _WIDTH):
        row = 0
        while row < rows:
            height = min(_most_rows(precision), rows - row)
            _tile(
                precision,
                height,
                skip(out, row, unit),
                bias + unit,
                skip(left, row, 0),
                skip(weight, unit, 0),
                units - unit - 1,  # a tile past the edge repeats the last row
                weight.stride,
            )
            row += height
