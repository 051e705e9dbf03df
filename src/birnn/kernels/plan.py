"""Dividing a layer's work among threads, by fixed rules, and laying out their buffers."""

from ctypes import Array
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from birnn.kernels.cells import Cell
from birnn.kernels.cpu import LANES, WIDEST
from birnn.kernels.precisions import Precision
from birnn.kernels.records import Worker

_THREAD_WORK = 100_000  # multiplications that pay for waking a thread
_MEETING_WORK = 24_000  # multiplications a step that pay for a crew's meeting
_CACHED_WEIGHTS = 100_000  # floats that stay in a core's own cache
_ROWS_PER_COPY = 512  # rows that pay for a slice's own copy of large weights
_BLOCK_ROWS = 128
_STREAMED_WEIGHTS = 500_000  # floats that are worth a block of twice the rows, to be read less
# Words between two workers' buffers. A core that prefetches past the end of its own would keep
# taking lines that its neighbour is writing.
_GAP = 16_384


class Shape(NamedTuple):
    input_size: int
    hidden_size: int
    directions: int
    batch: int
    rows: int  # at most
    exact_input: bool = False


class Plan(NamedTuple):
    workers: Array[Worker]
    threads: int
    slices: int
    crew_size: int
    scratch: int  # words


def _vectors(floats: int) -> int:
    return -(-floats // LANES)


def _weights(cell: Cell, shape: Shape) -> int:
    return cell.gates * shape.hidden_size * (shape.input_size + shape.hidden_size)


def _work(cell: Cell, shape: Shape) -> int:
    """One direction's cost in multiplications, counting packing and the cell's equations."""
    return (_weights(cell, shape) + 100 * cell.gates * shape.hidden_size) * (shape.rows + 8)


def _divide(cell: Cell, shape: Shape, threads: int, largest_crew: int) -> tuple[int, int]:
    """The slices of the batch, and the crew that splits each slice's hidden units."""
    weights = _weights(cell, shape)
    threads = max(1, min(threads // shape.directions, _work(cell, shape) // _THREAD_WORK))
    choices = []
    for slices in range(1, min(threads, shape.batch) + 1):
        sequences = shape.batch // slices
        worthwhile = weights * sequences // _MEETING_WORK
        crew = max(1, min(threads // slices, worthwhile, _vectors(shape.hidden_size), largest_crew))
        # Slices never wait for one another, but each packs and streams all of the weights.
        cheap = weights <= _CACHED_WEIGHTS or (
            sequences >= 12 and shape.rows >= _ROWS_PER_COPY * slices
        )
        choices.append((slices * crew, slices if cheap else -slices, slices, crew))
    return max(choices)[2:]


def _block(cell: Cell, shape: Shape, chunk: int) -> int:
    """The most rows in one product."""
    most = _BLOCK_ROWS * (2 if _weights(cell, shape) > _STREAMED_WEIGHTS else 1)
    return max(chunk, min(most, shape.rows))


def _buffers(
    loop: str, cell: Cell, precision: Precision, shape: Shape, crew_size: int, chunk: int
) -> tuple[dict[str, int], dict[str, int]]:
    """The sizes in vectors of a worker's own buffers, and of those that its crew shares."""
    inputs, hidden = _vectors(shape.input_size), _vectors(shape.hidden_size)
    own_inputs, own_hidden = -(-inputs // crew_size), -(-hidden // crew_size)
    gates, own_gates = hidden * cell.gates, own_hidden * cell.gates
    block, widest = _block(cell, shape, chunk), max(inputs, hidden) + 2
    words = LANES // precision.per_word  # that a vector of floats becomes
    own = {
        "states": chunk * (own_hidden * cell.states + 1),
        "input_bias": own_gates,
        "hidden_bias": own_gates,
    }
    if loop == "forward":
        # int8 weights come packed, unless they are an exact input's float32.
        input_words = LANES * shape.exact_input if precision.trailer else words
        words = 0 if precision.trailer else words
        is_used_once = block >= shape.rows and chunk == shape.batch
        return own | {
            "input_panels": (WIDEST if is_used_once else own_gates) * inputs * input_words + 4,
            "hidden_panels": own_gates * hidden * words + 4,
            "encoded": block * widest,  # the inputs, then the previous outputs
            "operands": LANES * widest,  # a panel's rows of weights
            "input_gates": block * (own_gates + 1),
            "hidden_gates": chunk * (own_gates + 1),
        }, {}
    return own | {
        "input_panels": own_inputs * (gates * words + 1),
        "hidden_panels": own_hidden * (gates * words + 1),
        "zeros": widest,
        "encoded": 0 if precision.per_word == 1 else block * (gates // 2 + 2),
        "gate_panel": block,
        "operands": block * (inputs + 1),  # the inputs, then their gradient
        "operand_panels": (block // precision.per_word + 2) * widest,
    }, {
        "input_gates": block * (gates + 1),
        "hidden_gates": 0 if cell.adds_projections else block * (gates + 1),
        "previous": block * (hidden + 1),
    }


@lru_cache(maxsize=256)
def make_plan(
    loop: str, cell: Cell, precision: Precision, shape: Shape, threads: int, largest_crew: int
) -> Plan:
    slices, crew_size = _divide(cell, shape, threads, largest_crew)
    if shape.directions * slices * crew_size == 1 or _work(cell, shape) < _THREAD_WORK:
        threads = 1
    sequences = -(-shape.batch // slices)
    chunks = -(-sequences // _BLOCK_ROWS)
    chunk = -(-sequences // chunks)
    block = _block(cell, shape, chunk)
    own, shared = _buffers(loop, cell, precision, shape, crew_size, chunk)
    scratch = 0

    def allocate(sizes: dict[str, int]) -> dict[str, int]:
        nonlocal scratch
        offsets = {}
        for name, vectors in sizes.items():
            offsets[name] = scratch
            scratch += vectors * LANES
        scratch += _GAP
        return offsets

    workers = []
    for crew, (direction, part) in enumerate(product(range(shape.directions), range(slices))):
        offsets = allocate(shared)
        workers += [
            Worker(
                direction,
                part,
                slices,
                chunk,
                block,
                crew,
                crew_size,
                member,
                **offsets,
                **allocate(own),
            )
            for member in range(crew_size)
        ]
    if threads == 1:  # they run in turn, so they can take turns with one set of buffers
        scratch //= len(workers)
        workers = [Worker.from_buffer_copy(workers[0]) for _ in workers]
        for direction, worker in enumerate(workers):
            worker.direction = direction
    return Plan((Worker * len(workers))(*workers), threads, slices, crew_size, scratch)
