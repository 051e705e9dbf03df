"""Compiling a function into machine code that runs without Numba."""

from collections.abc import Callable
from inspect import signature

from llvmlite import binding
from numba import njit, types

from birnn.kernels import chores
from birnn.kernels.backward import backward
from birnn.kernels.cells import Cell
from birnn.kernels.cpu import Cpu
from birnn.kernels.forward import forward
from birnn.kernels.precisions import Precision
from birnn.kernels.team import thread_function

_LOOPS = {"forward": forward, "backward": backward}
# Numba's own C wrapper calls back into Numba to report errors; a kernel raises none.
# Intel's and LLVM's OpenMP pass two arguments of their own first.
_ENTRIES = """
define i64 @birnn_entry({arguments}) noinline {{
  %result = alloca i64
  %error = alloca ptr
  call i32 @"{function}"(ptr %result, ptr %error, {arguments})
  %value = load i64, ptr %result
  ret i64 %value
}}
define void @birnn_task(ptr %thread, ptr %bound, {arguments}) {{
  call i64 @birnn_entry({arguments})
  ret void
}}
"""


def _build(function: Callable[..., int], cpu: Cpu) -> bytes:
    """An object file that exports a function of int64s as `birnn_entry` and `birnn_task`."""
    names = signature(function).parameters
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    kind = types.int64(*[types.int64] * len(names))
    (result,) = njit(kind, error_model="numpy", **options)(function).overloads.values()
    entries = _ENTRIES.format(
        arguments=", ".join(f"i64 %given.{name}" for name in names),
        function=result.fndesc.mangled_name,
    )
    module = binding.parse_assembly(result.library.get_llvm_str() + entries)
    for value in (*module.functions, *module.global_variables):
        if not value.name.startswith("birnn_") and not value.is_declaration:
            value.linkage = "internal"
    machine = cpu.target_machine()
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


def build_kernel(loop: str, cell: Cell, precision: Precision) -> bytes:
    return _build(thread_function(_LOOPS[loop], cell, precision), precision.cpu)


def build_chore(name: str, cpu: Cpu) -> bytes:
    return _build(getattr(chores, name), cpu)
