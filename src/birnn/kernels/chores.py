"""Small loops around a call, for which NumPy would take longer than a small layer does."""

from llvmlite import ir

from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import generated, integer_at, kernel
from birnn.kernels.vector import INT32, INT64, WORDS, Integer, Variable, Vector, splat

_ODD = 0x1E3779B97F4A7C15  # multiplying by it spreads bits, and loses none


@generated
def _set(array: Integer, index: Integer, value: Integer) -> None:
    array.write(value.value, index * 2)


@kernel
def _add(array: int, index: int, value: int) -> None:
    _set(array, index, integer_at(array, index) + value)


def arrange(lengths: int, steps: int, batch: int, tables: int) -> int:
    """Fill zeroed `Sweep.tables`, and count the rows; -1 if a length is out of range."""
    places = tables + 2 * (steps + 1)
    for sequence in range(batch):
        length = integer_at(lengths, sequence)
        if not 0 <= length <= steps:
            return -1
        _add(tables, length, 1)
    for length in range(steps, 0, -1):  # now, how many are at least so long
        _add(tables, length - 1, integer_at(tables, length))
    for sequence in range(batch - 1, -1, -1):  # and then, how many are longer
        length = integer_at(lengths, sequence)
        _add(tables, length, -1)
        _set(places, integer_at(tables, length), sequence)
    rows = 0
    for time in range(steps + 1):
        longer = integer_at(tables, time)
        _set(tables, time, rows)
        rows += longer
    return rows


@generated
def _hash(address: Integer, size: Integer, stride: Integer) -> Integer:
    builder, zero = size.builder, Vector.constant(size.builder, 0)
    total = Variable(zero)

    def add(index: Integer, vector: Vector) -> None:
        folded = builder.xor(vector.bits, builder.lshr(vector.bits, WORDS(16)))
        factor = splat(builder, builder.trunc((index * (2 * _ODD) + 1).value, INT32))
        total.set(zero.with_bits(builder.add(total.get().bits, builder.mul(folded, factor))))

    samples = (size + stride - LANES) // stride
    with samples.times() as index:
        add(index, address.load(index * stride))
    tail = size.at_most(LANES)
    add(samples, address.load_first(tail, size - tail, zero))
    pairs = builder.bitcast(total.get().value, ir.VectorType(INT64, LANES // 2))
    result = size.like(0)
    for lane in range(LANES // 2):
        result = result * _ODD + Integer(builder, builder.extract_element(pairs, INT32(lane)))
    return result


def fingerprint(table: int, count: int) -> int:
    """Hash a vector of floats in every stride, for each int64 (address, size, stride)."""
    result = 0
    for at in range(0, 3 * count, 3):
        own = _hash(integer_at(table, at), integer_at(table, at + 1), integer_at(table, at + 2))
        result = result * _ODD + own
    return result
