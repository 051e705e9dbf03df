"""One layer's kernel call, with all that its sizes decide worked out once."""

import ctypes
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from struct import Struct

from birnn.kernels.buffers import gradient_stride, tape_columns
from birnn.kernels.cache import load
from birnn.kernels.plan import Division, divide, make_plan
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Sweep
from birnn.kernels.shapes import Shape
from birnn.layers import memory, threads
from birnn.layers.design import Design

_SHAPES, _LAYER, _REFUSED = Sweep.steps.offset, Sweep.threads.offset, Sweep.refused.offset
Bound = Callable[[int, int, int, list[int]], None]  # of `Sweep`'s first four fields


@cache
def _packer(count: int) -> Callable[..., bytes]:
    return Struct(f"{count}q {_LAYER - _SHAPES - 8 * count}x").pack


@cache
def _writer(tensors: int, head: int) -> Callable[..., None]:
    count = Sweep.tensors.offset // 8 + tensors
    return Struct(f"{count}q {_SHAPES - 8 * count}x {4 * head - _SHAPES}s").pack_into


class Sweeper:
    def __init__(
        self, loop: str, precision: Precision, shape: Shape, division: Division, sweep: Sweep
    ) -> None:
        self.loop, self.precision, self.shape, self.division = loop, precision, shape, division
        self.plan = make_plan(loop, precision, shape, division)
        self.tape_stride = shape.directions * sweep.tape_stride
        count, workers = division.threads, self.plan.workers
        if count > 1 and threads.openmp:
            # Always the whole team: libgomp ends the threads that a smaller one leaves idle.
            sweep.thread_number, sweep.count_threads, sweep.pause = threads.openmp.callbacks
        else:
            count = sweep.threads = min(count, len(workers))
        sweep.workers, sweep.worker_count = ctypes.addressof(workers) // 4, len(workers)
        sweep.crew_size = division.crew_size
        self.sweep = bytes(sweep)
        self.launch = threads.launcher(load(loop, shape.cell, precision), count)

    def bind(self, count: int, *shapes: int) -> Bound:
        """Given how many tensors there are, and the fields of `Sweep` from `steps` on."""
        rest = _packer(len(shapes))(*shapes) + self.sweep[_LAYER:]
        write, words, launch = _writer(count, self.plan.head), self.plan.scratch, self.launch
        scratch, has_crews = memory.scratch, self.division.crew_size > 1

        def run(weights: int, tables: int, tape: int, tensors: list[int]) -> None:
            room = scratch(words)
            write(room.bytes, 0, weights, tables, tape, *tensors, rest)
            launch(room.start)
            if has_crews and room.bytes[_REFUSED]:
                self._without_crews.bind(count, *shapes)(weights, tables, tape, tensors)

        return run

    @cached_property
    def _without_crews(self) -> "Sweeper":
        """OpenMP may grant fewer threads than a crew needs."""
        division, sweep = self.division._replace(crew_size=1), Sweep.from_buffer_copy(self.sweep)
        return Sweeper(self.loop, self.precision, self.shape, division, sweep)


def _record(design: Design, layer: int, shape: Shape, packed: bool) -> Sweep:
    matrices, columns = shape.matrices, tape_columns(shape)
    return Sweep(
        first_direction=layer * design.directions,
        packed=packed,
        exact_input=shape.exact_input,
        heights=tuple(matrix.height for matrix in matrices),
        columns=tuple(matrix.columns for matrix in matrices),
        weight_count=len(design.weight_shapes(layer)),
        weight_places=design.weight_places,
        gradient_strides=tuple(gradient_stride(matrix.columns) for matrix in matrices),
        tape_stride=columns[-1],
        taped_operands=(0, *columns[:-1]),
    )


@lru_cache(maxsize=512)
def sweepers(
    loop: str,
    design: Design,
    precision: Precision,
    batch: int,
    rows: int,
    exact_input: bool,
    packed: bool,
    count: int,
) -> list[Sweeper]:
    """Each layer's, for at most so many sequences and rows, on `count` threads."""
    found = []
    for layer in range(design.layers):
        shape = design.shape(layer, batch, rows, exact_input)
        division = divide(precision, shape, count, count if threads.openmp else 1)
        found.append(
            Sweeper(loop, precision, shape, division, _record(design, layer, shape, packed))
        )
    return found
