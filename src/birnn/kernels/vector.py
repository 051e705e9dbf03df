"""Values that write LLVM instructions as Python computes with them.

A function of `Vector`s runs once, at compile time, and leaves its arithmetic in the kernel. That
lets a cell read as equations. Addresses count 32-bit words, so they add like array indices.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from birnn.kernels.cpu import LANES

FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FLOATS, WORDS = ir.VectorType(FLOAT, LANES), ir.VectorType(INT32, LANES)


def call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    """Call an LLVM intrinsic or a C function by name."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(function, arguments)


def shuffle(
    builder: ir.IRBuilder, first: ir.Value, second: ir.Value, lanes: Sequence[int]
) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(lanes))(list(lanes)))


def splat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    single = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, INT32(0))
    return shuffle(builder, single, single, [0] * LANES)


def join(builder: ir.IRBuilder, parts: Sequence[ir.Value]) -> ir.Value:
    """Concatenate a power of two of equally long vectors."""
    if len(parts) == 1:
        return parts[0]
    middle = len(parts) // 2
    low, high = join(builder, parts[:middle]), join(builder, parts[middle:])
    return shuffle(builder, low, high, range(2 * low.type.count))


def _keep_rolled(back_edge: ir.Instruction) -> None:
    """These loops are short or already wide: unrolling only adds entry code and compile time."""
    module = back_edge.module
    hint = module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, hint)  # LLVM wants a loop's node to name itself first
    back_edge.set_metadata("llvm.loop", loop)


def _operator(instruction: str, *, swapped: bool = False, **options: Any) -> Callable[..., Any]:
    def apply(self: Integer | Vector, other: Any) -> Any:
        operands = (self.value, self.like(other).value)
        emit = getattr(self.builder, instruction)
        return type(self)(self.builder, emit(*operands[:: -1 if swapped else 1], **options))

    return apply


@dataclass(frozen=True)
class Vector:
    """`LANES` floats."""

    builder: ir.IRBuilder
    value: ir.Value

    __add__ = __radd__ = _operator("fadd", flags=["contract"])
    __mul__ = __rmul__ = _operator("fmul", flags=["contract"])
    __sub__ = _operator("fsub", flags=["contract"])
    __rsub__ = _operator("fsub", swapped=True, flags=["contract"])
    __truediv__ = _operator("fdiv")
    __rtruediv__ = _operator("fdiv", swapped=True)

    @staticmethod
    def constant(builder: ir.IRBuilder, number: float) -> Vector:
        return Vector(builder, FLOATS([float(number)] * LANES))

    def like(self, other: Vector | float) -> Vector:
        return other if isinstance(other, Vector) else Vector.constant(self.builder, other)

    @property
    def bits(self) -> ir.Value:
        return self.builder.bitcast(self.value, WORDS)

    def with_bits(self, bits: ir.Value) -> Vector:
        return Vector(self.builder, self.builder.bitcast(bits, FLOATS))

    def where(
        self, comparison: str, limit: Vector | float, then: Vector | float, otherwise: Vector
    ) -> Vector:
        """`then` where the comparison holds; NaN never satisfies it."""
        holds = self.builder.fcmp_ordered(comparison, self.value, self.like(limit).value)
        chosen = self.builder.select(holds, self.like(then).value, otherwise.value)
        return Vector(self.builder, chosen)

    def at_least(self, limit: Vector | float) -> Vector:
        return self.where("<", limit, limit, self)

    def at_most(self, limit: Vector | float) -> Vector:
        return self.where(">", limit, limit, self)

    def reduce(self, combine: Callable[[Vector, Vector], Vector]) -> Vector:
        """Combine all the lanes, and leave the result in each."""
        result = self
        for bit in range(LANES.bit_length() - 1):
            partners = [lane ^ (1 << bit) for lane in range(LANES)]
            swapped = shuffle(self.builder, result.value, result.value, partners)
            result = combine(result, Vector(self.builder, swapped))
        return result


class Variable:
    """A vector that a loop carries in registers."""

    def __init__(self, initial: Vector) -> None:
        self.builder = initial.builder
        with self.builder.goto_entry_block():
            self.slot = self.builder.alloca(FLOATS)
        self.set(initial)

    def get(self) -> Vector:
        return Vector(self.builder, self.builder.load(self.slot))

    def set(self, vector: Vector) -> None:
        self.builder.store(vector.value, self.slot)


@dataclass(frozen=True)
class Integer:
    """A count, a stride or an address."""

    builder: ir.IRBuilder
    value: ir.Value

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __sub__ = _operator("sub")
    __floordiv__ = _operator("udiv")

    def like(self, other: Integer | int) -> Integer:
        return other if isinstance(other, Integer) else Integer(self.builder, INT64(other))

    def compare(self, comparison: str, other: Integer | int) -> ir.Value:
        return self.builder.icmp_signed(comparison, self.value, self.like(other).value)

    def at_most(self, limit: Integer | int) -> Integer:
        chosen = self.builder.select(self.compare("<", limit), self.value, self.like(limit).value)
        return Integer(self.builder, chosen)

    @contextmanager
    def times(self) -> Iterator[Integer]:
        """Repeat the block this many times, counting from zero."""
        builder, before = self.builder, self.builder.block
        head, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        index = builder.phi(INT64)
        index.add_incoming(INT64(0), before)
        builder.cbranch(self.compare(">", Integer(builder, index)), body, after)
        builder.position_at_end(body)
        yield Integer(builder, index)
        index.add_incoming(builder.add(index, INT64(1)), builder.block)
        _keep_rolled(builder.branch(head))
        builder.position_at_end(after)

    def pointer(self, kind: ir.Type, offset: Integer | int = 0) -> ir.Value:
        # An offset kept apart from its base becomes an addressing mode.
        base = self.builder.inttoptr((self * 4).value, FLOAT.as_pointer())
        word = self.builder.gep(base, [self.like(offset).value])
        return self.builder.bitcast(word, kind.as_pointer())

    def read(self, kind: ir.Type, offset: Integer | int = 0) -> ir.Value:
        return self.builder.load(self.pointer(kind, offset), align=4)

    def write(self, value: ir.Value, offset: Integer | int = 0) -> None:
        self.builder.store(value, self.pointer(value.type, offset), align=4)

    def load(self, offset: Integer | int = 0) -> Vector:
        return Vector(self.builder, self.read(FLOATS, offset))

    def store(self, vector: Vector, offset: Integer | int = 0) -> None:
        self.write(vector.value, offset)

    def broadcast(self, offset: Integer | int = 0) -> Vector:
        return Vector(self.builder, splat(self.builder, self.read(FLOAT, offset)))

    def prefetch(self, offset: Integer | int, *, to_write: bool = False) -> None:
        options = INT32(int(to_write)), INT32(3), INT32(1)  # into the nearest cache, as data
        call(self.builder, "llvm.prefetch.p0", ir.VoidType(), self.pointer(FLOAT, offset), *options)

    def _lanes_below(self) -> ir.Value:
        limit = splat(self.builder, self.builder.trunc(self.value, INT32))
        return self.builder.icmp_signed("<", WORDS(list(range(LANES))), limit)

    def load_first(self, count: Integer, offset: Integer | int, padding: Vector) -> Vector:
        """Load `count` lanes and touch no memory beyond them."""
        operands = self.pointer(FLOATS, offset), INT32(4), count._lanes_below(), padding.value
        name = f"llvm.masked.load.v{LANES}f32.p0"
        return Vector(self.builder, call(self.builder, name, FLOATS, *operands))

    def fill(self, count: Integer, make: Callable[[Integer], Vector]) -> None:
        """Write `count` floats here, from the vectors that `make` gives for each index."""
        whole = count // LANES
        with whole.times() as index:
            self.store(make(index), index * LANES)
        rest = count - whole * LANES
        with self.builder.if_then(rest.compare(">", 0)):
            self.store_first(rest, make(whole), whole * LANES)

    def store_first(self, count: Integer, vector: Vector, offset: Integer | int) -> None:
        operands = vector.value, self.pointer(FLOATS, offset), INT32(4), count._lanes_below()
        call(self.builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), *operands)

    def each_vector(
        self, count: Integer, padding: Vector, visit: Callable[[Integer, Vector], None]
    ) -> None:
        """Visit (index, vector) over the `count` floats here; `padding` completes the last."""
        whole = count // LANES
        with whole.times() as index:
            visit(index, self.load(index * LANES))
        rest = count - whole * LANES
        with self.builder.if_then(rest.compare(">", 0)):
            visit(whole, self.load_first(rest, whole * LANES, padding))
