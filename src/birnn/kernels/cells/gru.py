"""The gated recurrent unit, with the reset gate after the product, as in PyTorch."""

from birnn.kernels.activations import sigmoid, tanh
from birnn.kernels.cells import Cell, Vectors


def step(x: Vectors, h: Vectors, previous: Vectors) -> tuple[Vectors, Vectors]:
    reset = sigmoid(x[0] + h[0])
    update = sigmoid(x[1] + h[1])
    candidate = tanh(x[2] + reset * h[2])
    hidden = candidate + update * (previous[0] - candidate)
    return (hidden,), (reset, update, candidate, h[2])


def derivative(
    saved: Vectors, previous: Vectors, d_state: Vectors
) -> tuple[Vectors, Vectors, Vectors]:
    reset, update, candidate, recurrent = saved
    (d_hidden,) = d_state
    d_candidate = d_hidden * (1 - update) * (1 - candidate * candidate)
    d_update = d_hidden * (previous[0] - candidate) * update * (1 - update)
    d_reset = d_candidate * recurrent * reset * (1 - reset)
    return (
        (d_reset, d_update, d_candidate),
        (d_reset, d_update, d_candidate * reset),
        (d_hidden * update,),
    )


GRU = Cell(
    "gru", gates=3, states=1, saved=4, step=step, derivative=derivative, adds_projections=False
)
