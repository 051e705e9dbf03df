"""Compiling a kernel into machine code that runs without Numba."""

from llvmlite import binding
from numba import njit, types

from birnn.kernels.backward import backward
from birnn.kernels.cells import Cell
from birnn.kernels.forward import forward
from birnn.kernels.precisions import Precision
from birnn.kernels.team import thread_function

_LOOPS = {"forward": forward, "backward": backward}
# Numba's own C wrapper calls back into Numba to report errors; a kernel raises none.
_ENTRY = """
define void @{symbol}(i64 %team) {{
  %result = alloca ptr
  %error = alloca ptr
  call i32 @"{function}"(ptr %result, ptr %error, i64 %team)
  ret void
}}
"""


def build(loop: str, cell: Cell, precision: Precision, symbol: str) -> bytes:
    """An object file that exports `void symbol(Sweep *)`."""
    function = thread_function(_LOOPS[loop], cell, precision)
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = njit(types.void(types.int64), error_model="numpy", **options)(function)
    (result,) = compiled.overloads.values()
    entry = _ENTRY.format(symbol=symbol, function=result.fndesc.mangled_name)
    module = binding.parse_assembly(result.library.get_llvm_str() + entry)
    for value in (*module.functions, *module.global_variables):
        if value.name != symbol and not value.is_declaration:
            value.linkage = "internal"
    machine = precision.cpu.target_machine()
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)
