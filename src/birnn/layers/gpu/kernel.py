# mypy: ignore-errors
"""The time loop in Triton. A program keeps its hidden units' weights in registers throughout.

A layer too wide for one program is cut into slices. They meet through the output itself: it starts
as PENDING, and each program waits there for the others' part of the last step.

This is Triton's Gluon dialect, in which layouts are stated. Triton's own choice spills the weights.
"""

from functools import cache
from types import CellType, FunctionType

from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.extra import libdevice

from birnn.kernels import activations
from birnn.kernels.cells import Cell

PENDING = gl.constexpr(0x7FC0DEAD)  # a NaN that no arithmetic makes
# Each thread waits for its own word, which needs no barrier.
_AWAIT = gl.constexpr(
    "{ .reg .pred waits; again: ld.relaxed.gpu.global.b32 $0, [$1];"
    f" setp.eq.b32 waits, $0, {PENDING.value}; @waits bra again; }}"
)


@gluon.jit
def _sigmoid(x):
    return 1 / (1 + gl.exp(-x))


@gluon.jit
def _tanh(x):
    return libdevice.tanh(x)


@gluon.jit
def _relu(x):
    return gl.where(x < 0, 0.0, x)


_ACTIVATIONS = {activations.sigmoid: _sigmoid, activations.tanh: _tanh, activations.relu: _relu}


@cache
def equations(cell: Cell):
    """The cell's own `step`, compiled with the GPU's activations in place of the CPU's."""
    scope = {cpu.__name__: gpu for cpu, gpu in _ACTIVATIONS.items()}
    scope |= {"__name__": __name__, "Vectors": gl.constexpr(None)}
    closure = [CellType(_ACTIVATIONS[held.cell_contents]) for held in cell.step.__closure__ or ()]
    step = FunctionType(cell.step.__code__, scope, closure=tuple(closure))
    step.__qualname__ = cell.name
    return gluon.jit(step)


@gluon.jit
def _load_each(places, stride, mask, COUNT: gl.constexpr):
    loaded = ()
    for number in gl.static_range(COUNT):
        loaded += (gl.load(places + number * stride, mask, 0.0),)
    return loaded


@gluon.jit
def _publish(places, values, mask):
    bits = values.to(gl.int32, bitcast=True)
    bits = gl.where(bits == PENDING, PENDING + 1, bits)  # or a wait for it would never end
    gl.store(places, bits.to(gl.float32, bitcast=True), mask)


@gluon.jit
def _awaited(places):
    bits = gl.inline_asm_elementwise(_AWAIT, "=r,l", [places], gl.int32, is_pure=False, pack=1)
    return bits.to(gl.float32, bitcast=True)


@gluon.jit(do_not_specialize=["steps", "batch", "layer", "layers"])
def sweep(
    projected,  # (directions, steps, batch, gates × hidden): the inputs' products, with their bias
    weights,  # W_hh of the first direction
    last_weights,
    biases,  # or None
    last_biases,
    lengths,  # or None
    initial,  # (states, layers × directions, batch, hidden)
    final,
    output,  # (steps, batch, directions × hidden)
    steps,
    batch,
    layer,
    layers,
    STEP: gl.constexpr,
    GATES: gl.constexpr,
    STATES: gl.constexpr,
    DIRECTIONS: gl.constexpr,
    HIDDEN: gl.constexpr,
    WIDTH: gl.constexpr,  # the hidden size, rounded up to a power of two
    UNITS: gl.constexpr,  # of this program
    WARPS: gl.constexpr,
):
    """The grid is slices by groups of sequences by directions."""
    # A unit's weights are with a few threads of one warp, so its sums need no shared memory.
    lanes: gl.constexpr = 32 * WARPS // UNITS
    held: gl.constexpr = gl.BlockedLayout([1, 4], [32 // lanes, lanes], [WARPS, 1], [1, 0])
    across: gl.constexpr = gl.SliceLayout(0, held)
    one_each: gl.constexpr = gl.BlockedLayout([1], [32], [WARPS], [0])
    direction = gl.program_id(2)
    units = gl.program_id(0) * UNITS + gl.arange(0, UNITS, gl.SliceLayout(1, held))
    columns, awaited = gl.arange(0, WIDTH, across), gl.arange(0, WIDTH, one_each)
    is_unit, is_column = units < HIDDEN, columns < HIDDEN
    places = (weights if direction == 0 else last_weights) + units[:, None] * HIDDEN
    is_weight = is_unit[:, None] & is_column[None, :]
    matrices = _load_each(places + columns[None, :], HIDDEN * HIDDEN, is_weight, GATES)
    if biases is not None:
        own_biases = biases if direction == 0 else last_biases
        offsets = _load_each(own_biases + units, HIDDEN, is_unit, GATES)
    onward, state_size = (1 - 2 * direction) * batch, layers * DIRECTIONS * batch * HIDDEN
    inputs = projected + direction * steps * batch * GATES * HIDDEN + units
    outputs = output + direction * HIDDEN

    for sequence in range(gl.program_id(1), batch, gl.num_programs(1)):
        length = steps if lengths is None else gl.load(lengths + sequence).to(gl.int32)
        first = ((layer * DIRECTIONS + direction) * batch + sequence) * HIDDEN
        state = _load_each(initial + first + units, state_size, is_unit, STATES)
        whole = gl.load(initial + first + awaited, awaited < HIDDEN, 0.0)
        row = direction * (length - 1) * batch + sequence
        x = _load_each(inputs + row * GATES * HIDDEN, HIDDEN, is_unit & (length > 0), GATES)
        for step in range(length):
            goes_on = is_unit & (step + 1 < length)
            following = _load_each(inputs + (row + onward) * GATES * HIDDEN, HIDDEN, goes_on, GATES)
            if WIDTH == UNITS:
                before = gl.convert_layout(gl.where(is_unit, state[0], 0.0), across)
            else:
                before = gl.convert_layout(gl.where(awaited < HIDDEN, whole, 0.0), across)
            h = ()
            for gate in gl.static_range(GATES):
                total = gl.sum(matrices[gate] * before[None, :], 1)
                h += (total if biases is None else total + offsets[gate],)
            state = STEP(x, h, state)[0]
            written = outputs + row * DIRECTIONS * HIDDEN
            _publish(written + units, state[0], is_unit)
            if WIDTH != UNITS:
                whole = _awaited(written + gl.minimum(awaited, HIDDEN - 1))
            row, x = row + onward, following
        for padding in range(length * batch + sequence, steps * batch, batch):
            gl.store(outputs + padding * DIRECTIONS * HIDDEN + units, 0.0, is_unit)
        for number in gl.static_range(STATES):
            gl.store(final + number * state_size + first + units, state[number], is_unit)
