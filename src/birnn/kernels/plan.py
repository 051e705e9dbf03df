"""Dividing a layer's work among threads, by fixed rules."""

from ctypes import Array, sizeof
from itertools import product
from typing import NamedTuple

from birnn.kernels.buffers import Buffer, Buffers, Share, backward_buffers, forward_buffers
from birnn.kernels.cpu import LANES
from birnn.kernels.precisions import Float32, Int8, Precision
from birnn.kernels.records import INPUT, PACK, PACKED, UNPACKED, Sweep, Worker
from birnn.kernels.shapes import Shape, vectors

_THREAD_WORK = 1_100_000  # multiplications of words that pay for waking a thread
_MEETING_WORK = 140_000  # and that, in each step, pay for a crew's meeting
_LOADING_ROWS = 3  # a step of fewer rows takes as long, for it waits for the weights
_CACHED_WEIGHTS = 100_000  # words that stay in a core's own cache
_ROWS_PER_COPY = 512  # rows that pay for a slice's own copy of large weights
_BLOCK_ROWS = 128
_STREAMED_WEIGHTS = 500_000  # floats that are worth a block of twice the rows, to be read less
FEW_ROWS = 32  # beyond these, packing always pays
_FEW_STEPS = 8  # and so it does for a matrix that is used more often
# Words between two workers' buffers. A core that prefetches past the end of its own would keep
# taking lines that its neighbour is writing.
_GAP = 16_384


class Division(NamedTuple):
    threads: int
    slices: int  # of the batch
    crew_size: int  # of the workers that split a slice's hidden units


class Plan(NamedTuple):
    workers: Array[Worker]
    head: int  # words of the Sweep and the crews' counters
    scratch: int  # words in all


def _work(precision: Precision, shape: Shape) -> int:
    """One direction's cost in multiplications, counting packing and the cell's equations."""
    each = precision.words(shape.weights) + 100 * shape.cell.gates * shape.hidden_size
    return each * (max(shape.rows, _LOADING_ROWS * shape.steps) + 8)


def divide(precision: Precision, shape: Shape, threads: int, largest_crew: int) -> Division:
    words, work = precision.words(shape.weights), _work(precision, shape)
    if threads == 1 or shape.directions * work < 2 * _THREAD_WORK:
        return Division(1, 1, 1)
    each = max(1, min(threads // shape.directions, work // _THREAD_WORK))
    choices = []
    for slices in range(1, min(each, shape.batch) + 1):
        sequences = shape.batch // slices
        worthwhile = words * max(sequences, _LOADING_ROWS) // _MEETING_WORK
        crew = max(1, min(each // slices, worthwhile, vectors(shape.hidden_size), largest_crew))
        # Slices never wait for one another, but each packs and streams all of the weights.
        cheap = words <= _CACHED_WEIGHTS or (
            sequences >= 12 and shape.rows >= _ROWS_PER_COPY * slices
        )
        choices.append((slices * crew, slices if cheap else -slices, slices, crew))
    busy, _, slices, crew = max(choices)
    return Division(1 if shape.directions * busy == 1 else threads, slices, crew)


def _route(loop: str, precision: Precision, shape: Shape, side: int, slices: int) -> int:
    if isinstance(precision, Int8):
        return PACKED
    rows, uses = -(-shape.rows // slices), 1 if side == INPUT else shape.steps
    if loop == "backward":
        return UNPACKED if rows <= FEW_ROWS and uses == 1 else PACK
    # Each dot product ends in a sum across lanes, and few registers allow only a low tile.
    columns = shape.matrices[side].columns
    is_short = rows <= min(FEW_ROWS, columns // 2, 2 * precision.tile.vectors)
    is_seldom = uses <= min(_FEW_STEPS, max(1, columns // 8))
    return UNPACKED if is_short and is_seldom and isinstance(precision, Float32) else PACK


def _place(buffers: Buffers, workers: list[Worker], start: int, *, shared: bool) -> int:
    """Give these workers their buffers of one kind, and return where the next may start."""
    for name, buffer in buffers.items():
        if isinstance(buffer, Buffer) and buffer.shared == shared:
            for worker in workers:
                worker.offsets[name], worker.strides[name] = start, buffer.stride
            start += buffer.rows * buffer.stride
    return start + _GAP


def make_plan(loop: str, precision: Precision, shape: Shape, division: Division) -> Plan:
    threads, slices, crew_size = division
    sequences = -(-shape.batch // slices)
    chunks = -(-sequences // _BLOCK_ROWS)
    chunk = -(-sequences // chunks)
    block = max(chunk, min(_BLOCK_ROWS * (1 + (shape.weights > _STREAMED_WEIGHTS)), shape.rows))
    routes = [_route(loop, precision, shape, side, slices) for side in range(len(shape.matrices))]
    buffers_of = forward_buffers if loop == "forward" else backward_buffers
    buffers = buffers_of(precision, shape, Share(crew_size, chunk, block, routes))
    counters = [
        vectors(sizeof(Sweep) // 4) * LANES + 2 * LANES * (crew + 1)
        for crew in range(shape.directions * slices + 1)
    ]
    workers, end = [], counters[-1]
    for number, (direction, part) in enumerate(product(range(shape.directions), range(slices))):
        crew = [
            Worker(
                direction,
                part,
                slices,
                chunk,
                block,
                crew_size,
                member,
                counters[number],
                tuple(routes),
            )
            for member in range(crew_size)
        ]
        # On one thread they run in turn, so they can take turns with one set of buffers.
        end = _place(buffers, crew, end if threads > 1 else counters[-1], shared=True)
        for worker in crew:
            end = _place(buffers, [worker], end, shared=False)
            for name, other in buffers.items():
                if isinstance(other, int):
                    worker.offsets[name] = worker.offsets[other]
                    worker.strides[name] = worker.strides[other]
        workers += crew
    return Plan((Worker * len(workers))(*workers), counters[-1], end)
