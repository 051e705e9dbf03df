"""How the operands of a product are stored, and how they are multiplied.

Every operand is 32-bit words. A word holds one float32, two bf16 or four int8 neighbours along
the summed axis, so one tile and one layout serve all three.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from birnn.kernels import instructions
from birnn.kernels.cpu import LANES, Cpu, TileSize, this_cpu
from birnn.kernels.vector import FLOATS, Integer, Variable, Vector, join, shuffle

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Precision(ABC):
    cpu: Cpu
    name: ClassVar[str]
    per_word: ClassVar[int]
    trailer: ClassVar[int] = 0  # words of scales that follow an encoded row

    @property
    def tile(self) -> TileSize:
        return self.cpu.instructions.float_tile

    @property
    def unquantized(self) -> "Precision":
        return self

    def words(self, floats: int) -> int:
        return -(-floats // self.per_word)

    def panel_depth(self, columns: int) -> int:
        """The vectors in a panel of weights, which is packed four at a time."""
        return -(-(self.words(columns) + self.trailer) // 4) * 4

    @abstractmethod
    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        """Add the products of each word's numbers to its lane of the total."""

    @abstractmethod
    def encode_row(self, target: Integer, source: Integer, count: Integer) -> None:
        """Write `count` floats as words, and zeros up to a whole vector of floats."""

    def finish(self, total: Vector, left_trailer: Integer, right_trailer: Integer) -> Vector:
        """Turn a tile's sum into floats."""
        return total

    def interleave(self, rows: list[Vector]) -> Vector:
        """Make words of `per_word` rows, lane by lane. Only gradients need this."""
        raise NotImplementedError

    def pack_weights(self, weights: Floats, gates: int) -> Floats:
        """Make, ahead of any call, the panels that `pack_transposed` would."""
        by_gate = weights.reshape(gates, -1, weights.shape[1])
        rows = self._encode_weights(by_gate)
        missing = self.panel_depth(weights.shape[1]) - rows.shape[2]
        padded = np.pad(rows, [(0, 0), (0, -rows.shape[1] % LANES), (0, missing)])
        return padded.reshape(gates, -1, LANES, padded.shape[2]).transpose(1, 0, 3, 2)

    def _encode_weights(self, weights: Floats) -> Floats:
        raise NotImplementedError

    def _by_register(self, dot: Callable[..., ir.Value], *operands: Vector) -> Vector:
        builder, lanes = operands[0].builder, self.cpu.instructions.register_lanes
        sums = [
            dot(self.cpu, builder, *(shuffle(builder, x.bits, x.bits, own) for x in operands))
            for own in (range(first, first + lanes) for first in range(0, LANES, lanes))
        ]
        return operands[0].with_bits(join(builder, sums))


class Float32(Precision):
    name = "float32"
    per_word = 1

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        return left * right + total

    def encode_row(self, target: Integer, source: Integer, count: Integer) -> None:
        zero = Vector.constant(source.builder, 0)
        source.each_vector(count, zero, lambda index, vector: target.store(vector, index * LANES))

    def interleave(self, rows: list[Vector]) -> Vector:
        return rows[0]

    def _encode_weights(self, weights: Floats) -> Floats:
        return weights


class BFloat16(Precision):
    name = "bf16"
    per_word = 2

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        return self._by_register(instructions.dot_bf16, total, left, right)

    def encode_row(self, target: Integer, source: Integer, count: Integer) -> None:
        def narrow(index: Integer, vector: Vector) -> None:
            target.write(instructions.to_bf16(self.cpu, vector), index * (LANES // 2))

        source.each_vector(count, Vector.constant(source.builder, 0), narrow)

    def interleave(self, rows: list[Vector]) -> Vector:
        first, second = (instructions.to_bf16(self.cpu, row) for row in rows)
        order = [lane + LANES * row for lane in range(LANES) for row in range(2)]
        return rows[0].with_bits(shuffle(rows[0].builder, first, second, order))


class Int8(Precision):
    """A row is `origin + step * byte`, with its own two scales; a weight is `scale * byte`."""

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

    def dot(self, total: Vector, left: Vector, right: Vector) -> Vector:
        return self._by_register(instructions.dot_int8, total, left, right)

    def finish(self, total: Vector, left_trailer: Integer, right_trailer: Integer) -> Vector:
        step, origin = left_trailer.broadcast(0), left_trailer.broadcast(1)
        scale, weight_sum = right_trailer.load(0), right_trailer.load(LANES)
        floats = Vector(total.builder, total.builder.sitofp(total.bits, FLOATS))
        return floats * (step * scale) + origin * weight_sum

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
        inverse, shift = 1 / step, 0 if self.cpu.is_x86 else 128  # ARM's bytes are signed

        def quantize(index: Integer, vector: Vector) -> None:
            rounded = (vector - low) * inverse + (2**23 + shift)
            octets = builder.trunc(rounded.bits, ir.VectorType(instructions.BYTE, LANES))
            target.write(octets, index * (LANES // 4))

        source.each_vector(count, low, quantize)
        for offset, scale in enumerate((step, step * shift + low if shift else low)):
            target.write(
                builder.extract_element(scale.value, count.like(0).value), (count + 3) // 4 + offset
            )

    def _encode_weights(self, weights: Floats) -> Floats:
        limit = 127 if instructions.sums_bytes_at_once(self.cpu) else 63
        padded = np.pad(weights, [(0, 0), (0, 0), (0, -weights.shape[2] % 4)])
        scale = np.maximum(np.abs(padded).max(axis=2, keepdims=True) / limit, np.float32(1e-30))
        with np.errstate(invalid="ignore"):  # a NaN weight spreads through its scale
            octets = np.rint(padded / scale).astype(np.int8, order="C")
            sums = scale * octets.sum(axis=2, keepdims=True, dtype=np.float32)
        return np.concatenate([octets.view(np.float32), scale, sums], axis=2)


@cache
def precision_for(name: str) -> Precision:
    """The one rule: a precision whose instruction this CPU lacks runs as float32."""
    cpu = this_cpu()
    if name == "bf16" and instructions.has_bf16(cpu):
        return BFloat16(cpu)
    if name == "int8" and instructions.has_int8(cpu):
        return Int8(cpu)
    return Float32(cpu) if name == "float32" else precision_for("float32")
