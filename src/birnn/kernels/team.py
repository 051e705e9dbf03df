"""What each thread runs: its part of the call's list of workers."""

from collections.abc import Callable

from llvmlite import ir

from birnn.kernels.cells import Cell
from birnn.kernels.intrinsics import address_of, generated, kernel, record_reader, static
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Sweep, Worker
from birnn.kernels.vector import INT32, INT64, Integer, call

_sweep_at, _worker_at = map(record_reader, (Sweep, Worker))
_DRAWN = Sweep.drawn.offset // 4
_FLUSH_DENORMALS = 0x8040  # MXCSR's flush-to-zero and denormals-are-zero bits
_SPINS_BEFORE_PAUSING = 2000


@generated
def _increment(counter: Integer) -> Integer:
    before = counter.builder.atomic_rmw("add", counter.pointer(INT64), INT64(1), "acq_rel")
    return Integer(counter.builder, before)


@generated
def _read(counter: Integer) -> Integer:
    now = counter.builder.load_atomic(counter.pointer(INT64), "acquire", 8, typ=INT64)
    return Integer(counter.builder, now)


@generated
def _call_c(function: Integer) -> Integer:
    """Call an `int f(void)` at this address in bytes."""
    builder = function.builder
    pointer = builder.inttoptr(function.value, ir.FunctionType(INT32, []).as_pointer())
    return Integer(builder, builder.sext(builder.call(pointer, []), INT64))


@generated
def _set_float_mode(precision: Precision, keep: Integer, bits: Integer) -> Integer | None:
    """Set the mode to `mode & keep | bits`, and return the old one."""
    if not precision.cpu.is_x86:  # only x86 is slow on denormals
        return None
    builder = bits.builder
    with builder.goto_entry_block():
        slot = builder.alloca(INT32)
    call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), slot)
    before = builder.zext(builder.load(slot), INT64)
    mode = builder.or_(builder.and_(before, keep.value), bits.value)
    builder.store(builder.trunc(mode, INT32), slot)
    call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), slot)
    return Integer(builder, before)


@kernel
def meet(sweep: Sweep, worker: Worker) -> None:
    """Wait until the whole crew has come this far."""
    if worker.crew_size == 1:
        return
    counter = address_of(sweep) + worker.counter
    everyone = (_increment(counter) // worker.crew_size + 1) * worker.crew_size
    spins = 0
    while _read(counter) < everyone:
        spins += 1
        if spins > _SPINS_BEFORE_PAUSING:
            _call_c(sweep.pause)


def thread_function(
    loop: Callable[[Cell, Precision, Sweep, Worker], None], cell: Cell, precision: Precision
) -> Callable[[int], int]:
    """The function of a `Sweep`'s address, in bytes, that runs `loop` for these static values."""
    the_cell, the_precision = static(cell), static(precision)

    def run(address: int) -> int:
        sweep = _sweep_at(address // 4, 0)
        if sweep.count_threads:  # the same thread each time finds its buffers in its own cache
            number, threads = _call_c(sweep.thread_number), _call_c(sweep.count_threads)
        else:
            number, threads = _increment(address // 4 + _DRAWN), sweep.threads
        if threads < sweep.crew_size:
            sweep.refused = 1  # a crew would wait for ever
            return 0
        mode = _set_float_mode(the_precision(), -1, _FLUSH_DENORMALS)
        for index in range(number, sweep.worker_count, threads):
            loop(the_cell(), the_precision(), sweep, _worker_at(sweep.workers, index))
        _set_float_mode(the_precision(), 0, mode)
        return 0

    return run
