"""What this CPU can do, and the tile sizes that suit it."""

import ctypes
import os
import sys
from dataclasses import dataclass
from functools import cache

from llvmlite import binding

from birnn.errors import InputError

# A vector is one cache line of floats: one AVX-512 register, two of AVX2, four of NEON or SSE.
LANES = 16
WIDEST = 4  # vectors across a tile
_HWCAPS = {"dotprod": (16, 20), "bf16": (26, 14)}  # Linux's AT_HWCAP or AT_HWCAP2, and the bit


@dataclass(frozen=True)
class TileSize:
    """A tile keeps at most `vectors` sums in registers, over at most `rows` rows."""

    rows: int
    vectors: int


@dataclass(frozen=True)
class InstructionSet:
    features: tuple[str, ...]  # what a CPU must have, by LLVM's names
    model: str  # the plainest CPU that has them
    register_lanes: int
    float_tile: TileSize
    integer_tile: TileSize | None  # None: int8 runs as float32


# Widest first.
INSTRUCTION_SETS = {
    "avx512": InstructionSet(("avx512bw",), "x86-64-v4", 16, TileSize(6, 24), TileSize(6, 24)),
    "avx2": InstructionSet(("avx2", "fma"), "haswell", 8, TileSize(6, 6), TileSize(4, 4)),
    "sse": InstructionSet(("sse2",), "x86-64", 4, TileSize(2, 2), None),
    "neon": InstructionSet((), "generic", 4, TileSize(6, 6), TileSize(4, 4)),
}


@dataclass(frozen=True, eq=False)
class Cpu:
    instructions: InstructionSet
    model: str
    features: frozenset[str]

    @property
    def is_x86(self) -> bool:
        return self.instructions is not INSTRUCTION_SETS["neon"]

    def target_machine(self) -> binding.TargetMachine:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        # Features that the model implies but a hypervisor hides must be switched off by name.
        flags = [("+" if name in self.features else "-") + name for name in _host_features()]
        return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            cpu=self.model,
            features=",".join(flags) if self.features else "",
            opt=3,
            codemodel="jitdefault",
            jit=True,
        )


def _arm_features() -> dict[str, bool]:
    """LLVM does not look for these."""
    if sys.platform == "linux":
        read = ctypes.CDLL(None).getauxval
        read.argtypes, read.restype = [ctypes.c_ulong], ctypes.c_ulong
        return {name: bool(read(word) >> bit & 1) for name, (word, bit) in _HWCAPS.items()}
    return {"dotprod": True} if sys.platform == "darwin" else {}  # every Mac has it


def _host_features() -> dict[str, bool]:
    is_arm = binding.get_process_triple().startswith(("aarch64", "arm64"))
    return dict(binding.get_host_cpu_features()) | (_arm_features() if is_arm else {})


@cache
def this_cpu() -> Cpu:
    """The host, or the narrower instruction set that `BIRNN_CPU` names."""
    features = frozenset(name for name, present in _host_features().items() if present)
    usable = {
        name: instructions
        for name, instructions in INSTRUCTION_SETS.items()
        if features.issuperset(instructions.features) and ("sse2" in features) != (name == "neon")
    }
    name = os.environ.get("BIRNN_CPU")
    if not name:
        return Cpu(next(iter(usable.values())), binding.get_host_cpu_name(), features)
    if name not in usable:
        raise InputError(f"BIRNN_CPU is {name!r}, but this CPU runs only: {', '.join(usable)}")
    return Cpu(usable[name], usable[name].model, frozenset())
