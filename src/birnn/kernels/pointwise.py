"""A cell's equations and their derivative, applied along one sequence's hidden units.

A row of states holds each state whole, one after another. Gates and the tape are interleaved.
"""

from birnn.kernels.cells import Cell, Vectors
from birnn.kernels.cpu import LANES
from birnn.kernels.intrinsics import attribute, generated
from birnn.kernels.vector import Integer, Vector

gates_of = attribute("gates")
states_of = attribute("states")
taped_of = generated(lambda cell: cell.states + cell.saved)
adds_projections = attribute("adds_projections")


def _load(address: Integer, first: Integer, count: int, stride: Integer | int = 1) -> Vectors:
    return tuple(address.load((first + stride * index) * LANES) for index in range(count))


def _store(address: Integer, first: Integer, vectors: Vectors, stride: Integer | int = 1) -> None:
    for index, vector in enumerate(vectors):
        address.store(vector, (first + stride * index) * LANES)


@generated
def advance(
    cell: Cell,
    states: Integer,
    x: Integer,
    h: Integer,
    output: Integer,
    tape: Integer,
    units: Integer,
) -> None:
    """Take one step in place, and write it to the output, and to the tape if there is one."""
    vectors = (units + (LANES - 1)) // LANES

    def step(index: Integer) -> Vector:
        previous = _load(states, index, cell.states, vectors)
        gates = [_load(side, index * cell.gates, cell.gates) for side in (x, h)]
        state, saved = cell.step(gates[0], gates[1], previous)
        _store(states, index, state, vectors)
        with tape.builder.if_then(tape.compare("!=", 0)):
            _store(tape, index * (cell.states + cell.saved), previous + saved)
        return state[0]

    output.fill(units, step)


@generated
def retreat(
    cell: Cell,
    d_states: Integer,
    d_output: Integer,
    d_x: Integer,
    d_h: Integer,
    tape: Integer,
    hidden: Integer,
    units: Integer,
) -> None:
    """Undo one step of the gradient in place, and copy the H that it read to `hidden`."""
    vectors = (units + (LANES - 1)) // LANES
    zero = Vector.constant(units.builder, 0)

    def visit(index: Integer, d_hidden: Vector, partial: Integer | None) -> None:
        first, count = index * (cell.states + cell.saved), cell.states + cell.saved
        taped = _load(tape, first, count)
        if partial:  # padding lanes may hold NaN, which the next product would spread
            taped = tuple(tape.load_first(partial, (first + i) * LANES, zero) for i in range(count))
        d_state = _load(d_states, index, cell.states, vectors)
        d_state = (d_state[0] + d_hidden, *d_state[1:])
        d_input, d_recurrent, d_previous = cell.derivative(
            taped[cell.states :], taped[: cell.states], d_state
        )
        _store(d_x, index * cell.gates, d_input)
        if not cell.adds_projections:
            _store(d_h, index * cell.gates, d_recurrent)
        _store(d_states, index, d_previous, vectors)
        _store(hidden, index, taped[:1])

    whole = units // LANES
    with whole.times() as index:
        visit(index, d_output.load(index * LANES), None)
    rest = units - whole * LANES
    with units.builder.if_then(rest.compare(">", 0)):
        visit(whole, d_output.load_first(rest, whole * LANES, zero), rest)
