"""Each CPU's instructions for sums of bf16 and int8 products, on one register."""

from llvmlite import ir

from birnn.kernels.cpu import LANES, Cpu
from birnn.kernels.vector import WORDS, Vector, call

BYTE, SHORT = ir.IntType(8), ir.IntType(16)


class _BFloat(ir.Type):
    """LLVM's own type, which llvmlite lacks."""

    def _to_string(self) -> str:
        return "bfloat"


_BFLOAT = _BFloat()


def has_bf16(cpu: Cpu) -> bool:
    return ("avx512bf16" if cpu.is_x86 else "bf16") in cpu.features


def has_int8(cpu: Cpu) -> bool:
    return bool(cpu.instructions.integer_tile) and (cpu.is_x86 or "dotprod" in cpu.features)


def sums_bytes_at_once(cpu: Cpu) -> bool:
    """Otherwise two products share a 16-bit sum, which 8-bit weights would overflow."""
    vnni = "avx512vnni" if cpu.instructions.register_lanes == LANES else "avxvnni"
    return not cpu.is_x86 or vnni in cpu.features


def to_bf16(cpu: Cpu, vector: Vector) -> ir.Value:
    builder, shorts = vector.builder, ir.VectorType(SHORT, LANES)
    if cpu.is_x86:
        return call(builder, "llvm.x86.avx512bf16.cvtneps2bf16.512", shorts, vector.value)
    # Round to the nearest, and ties to even. Rounding a NaN could carry it over into zero.
    bits = vector.where("==", vector, vector, vector.like(float("nan"))).bits
    half = builder.add(builder.and_(builder.lshr(bits, WORDS(16)), WORDS(1)), WORDS(0x7FFF))
    return builder.trunc(builder.lshr(builder.add(bits, half), WORDS(16)), shorts)


def dot_bf16(
    cpu: Cpu, builder: ir.IRBuilder, total: ir.Value, left: ir.Value, right: ir.Value
) -> ir.Value:
    floats = builder.bitcast(total, ir.VectorType(ir.FloatType(), total.type.count))
    if cpu.is_x86:
        name, operands = "llvm.x86.avx512bf16.dpbf16ps.512", [left, right]
    else:
        name = "llvm.aarch64.neon.bfdot.v4f32.v8bf16"
        operands = [builder.bitcast(side, ir.VectorType(_BFLOAT, 8)) for side in (left, right)]
    return builder.bitcast(call(builder, name, floats.type, floats, *operands), total.type)


def dot_int8(
    cpu: Cpu, builder: ir.IRBuilder, total: ir.Value, left: ir.Value, right: ir.Value
) -> ir.Value:
    """The left bytes are unsigned on x86, and signed on ARM."""
    lanes = total.type.count
    if cpu.is_x86 and sums_bytes_at_once(cpu):
        name = f"llvm.x86.avx512.vpdpbusd.{32 * lanes}"
        return call(builder, name, total.type, total, left, right)
    octets = [builder.bitcast(side, ir.VectorType(BYTE, 4 * lanes)) for side in (left, right)]
    if not cpu.is_x86:
        return call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", total.type, total, *octets)
    pair_up, widen = {
        8: ("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd"),
        16: ("llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512"),
    }[lanes]
    shorts = ir.VectorType(SHORT, 2 * lanes)
    pairs = call(builder, pair_up, shorts, *octets)
    return builder.add(total, call(builder, widen, total.type, pairs, shorts([1] * 2 * lanes)))
