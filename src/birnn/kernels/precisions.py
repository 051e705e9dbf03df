"""How the operands of a product are stored, and the instruction that multiplies them.

Every operand is 32-bit words. A word holds one float32, two bf16 or four int8 neighbours along
the summed axis, so one tile and one layout serve all three.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from birnn.kernels.cpu import LANES, Cpu, TileSize, this_cpu
from birnn.kernels.vector import FLOATS, Integer, Variable, Vector, call, join, shuffle

_SHORT = ir.IntType(16)


@dataclass(frozen=True, eq=False)
class Float32:
    cpu: Cpu
    name: ClassVar[str] = "float32"
    per_word: ClassVar[int] = 1
    trailer: ClassVar[int] = 0  # words of scales that follow an encoded row

    @property
    def tile(self) -> TileSize:
        return self.cpu.instructions.float_tile

    @property
    def unquantized(self) -> "Float32":
        return self

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        return left * right + total

    def finish(self, total: Vector, left_trailer: Integer, right_trailer: Integer) -> Vector:
        """Turn a tile's sum into floats."""
        return total

    def encode_row(self, target: Integer, source: Integer, count: Integer) -> None:
        """Write `count` floats as words, and zeros up to a whole vector of floats."""
        stride = LANES // self.per_word
        source.each_vector(
            count,
            Vector.constant(source.builder, 0),
            lambda index, vector: target.write(self._narrow(vector), index * stride),
        )

    def interleave(self, rows: list[Vector]) -> Vector:
        """Make words of `per_word` rows, lane by lane."""
        return rows[0]

    def _narrow(self, vector: Vector) -> ir.Value:
        return vector.value


class BFloat16(Float32):
    name = "bf16"
    per_word = 2

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        builder, name = total.builder, "llvm.x86.avx512bf16.dpbf16ps.512"
        return Vector(builder, call(builder, name, FLOATS, total.value, left.bits, right.bits))

    def interleave(self, rows: list[Vector]) -> Vector:
        builder, name = rows[0].builder, "llvm.x86.avx512bf16.cvtne2ps2bf16.512"
        both = call(builder, name, ir.VectorType(_SHORT, 2 * LANES), rows[1].value, rows[0].value)
        order = [lane + LANES * row for lane in range(LANES) for row in range(2)]
        return rows[0].with_bits(shuffle(builder, both, both, order))

    def _narrow(self, vector: Vector) -> ir.Value:
        name = "llvm.x86.avx512bf16.cvtneps2bf16.512"
        return call(vector.builder, name, ir.VectorType(_SHORT, LANES), vector.value)


class Int8(Float32):
    """A row is `low + step * byte`, with its own two scales; a weight is `scale * signed byte`."""

    name = "int8"
    per_word = 4
    trailer = 2

    @property
    def tile(self) -> TileSize:
        assert self.cpu.instructions.integer_tile
        return self.cpu.instructions.integer_tile

    @cached_property
    def unquantized(self) -> Float32:
        return Float32(self.cpu)

    @property
    def _has_vnni(self) -> bool:
        wide = self.cpu.instructions.register_lanes == 16
        return ("avx512vnni" if wide else "avxvnni") in self.cpu.features

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        builder, lanes = total.builder, self.cpu.instructions.register_lanes

        def register(vector: Vector, first: int) -> ir.Value:
            return shuffle(builder, vector.bits, vector.bits, range(first, first + lanes))

        sums = [
            self._dot_register(builder, *(register(side, first) for side in (total, left, right)))
            for first in range(0, LANES, lanes)
        ]
        return total.with_bits(join(builder, sums))

    def _dot_register(
        self, builder: ir.IRBuilder, total: ir.Value, left: ir.Value, right: ir.Value
    ) -> ir.Value:
        lanes = total.type.count
        if self._has_vnni:
            name = f"llvm.x86.avx512.vpdpbusd.{32 * lanes}"
            return call(builder, name, total.type, total, left, right)
        pair_up, widen = {
            8: ("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd"),
            16: ("llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512"),
        }[lanes]
        octets = ir.VectorType(ir.IntType(8), 4 * lanes)
        shorts = ir.VectorType(_SHORT, 2 * lanes)
        pairs = call(builder, pair_up, shorts, *(builder.bitcast(x, octets) for x in (left, right)))
        return builder.add(total, call(builder, widen, total.type, pairs, shorts([1] * 2 * lanes)))

    def finish(self, total: Vector, left_trailer: Integer, right_trailer: Integer) -> Vector:
        step, low = left_trailer.broadcast(0), left_trailer.broadcast(1)
        scale, weight_sum = right_trailer.load(0), right_trailer.load(LANES)
        floats = Vector(total.builder, total.builder.sitofp(total.bits, FLOATS))
        return floats * (step * scale) + low * weight_sum

    def encode_row(self, target: Integer, source: Integer, count: Integer) -> None:
        builder, first = source.builder, source.broadcast()
        lowest, highest, poison = Variable(first), Variable(first), Variable(first.like(0))

        def widen_range(_: Integer, vector: Vector) -> None:
            lowest.set(lowest.get().at_most(vector))
            highest.set(highest.get().at_least(vector))
            poison.set(vector * 0 + poison.get())  # the comparisons above pass over NaN

        source.each_vector(count, first, widen_range)
        low = lowest.get().reduce(Vector.at_most)
        high = highest.get().reduce(Vector.at_least)
        step = ((high - low) * (1 / 255) + poison.get().reduce(Vector.__add__)).at_least(1e-30)
        inverse = 1 / step

        def quantize(index: Integer, vector: Vector) -> None:
            rounded = (vector - low) * inverse + 2**23
            octets = builder.trunc(rounded.bits, ir.VectorType(ir.IntType(8), LANES))
            target.write(octets, index * (LANES // 4))

        source.each_vector(count, low, quantize)
        for offset, scale in enumerate((step, low)):
            target.write(
                builder.extract_element(scale.value, count.like(0).value), (count + 3) // 4 + offset
            )

    def pack_weights(self, weights: NDArray[np.float32], gates: int) -> NDArray[np.float32]:
        """Quantize a matrix into the panels that `pack_for_forward` makes of floats."""
        # Without VNNI, two products share a 16-bit sum that 8-bit weights would overflow.
        limit = 127 if self._has_vnni else 63
        by_gate = weights.reshape(gates, -1, weights.shape[1])
        padded = np.pad(
            by_gate, [(0, 0), (0, -by_gate.shape[1] % LANES), (0, -by_gate.shape[2] % 4)]
        )
        scale = np.maximum(np.abs(padded).max(axis=2, keepdims=True) / limit, np.float32(1e-30))
        with np.errstate(invalid="ignore"):  # a NaN weight spreads through its scale
            octets = np.rint(padded / scale).astype(np.int8, order="C")
            sums = scale * octets.sum(axis=2, keepdims=True, dtype=np.float32)
        rows = np.concatenate([octets.view(np.float32), scale, sums], axis=2)
        return np.ascontiguousarray(
            rows.reshape(gates, -1, LANES, rows.shape[2]).transpose(1, 0, 3, 2)
        )


Precision = Float32


@cache
def precision_for(name: str) -> Precision:
    """The one rule: a precision whose instruction this CPU lacks runs as float32."""
    cpu = this_cpu()
    if name == "bf16" and "avx512bf16" in cpu.features:
        return BFloat16(cpu)
    if name == "int8" and cpu.instructions.integer_tile:
        return Int8(cpu)
    return Float32(cpu)
