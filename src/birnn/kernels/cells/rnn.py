"""The notebook's cell: H_t = φ(X_t W_xh + H_{t-1} W_hh + b_h)."""

from collections.abc import Callable

from birnn.kernels.activations import relu, tanh
from birnn.kernels.cells import Cell, Vectors
from birnn.kernels.vector import Vector


def _cell(
    name: str, phi: Callable[[Vector], Vector], through_phi: Callable[[Vector, Vector], Vector]
) -> Cell:
    def step(x: Vectors, h: Vectors, previous: Vectors) -> tuple[Vectors, Vectors]:
        hidden = phi(x[0] + h[0])
        return (hidden,), (hidden,)

    def derivative(
        saved: Vectors, previous: Vectors, d_state: Vectors
    ) -> tuple[Vectors, Vectors, Vectors]:
        d_sum = through_phi(saved[0], d_state[0])
        return (d_sum,), (d_sum,), (d_sum.like(0),)

    return Cell(name, gates=1, states=1, saved=1, step=step, derivative=derivative)


RNN_TANH = _cell("rnn_tanh", tanh, lambda hidden, d_hidden: d_hidden * (1 - hidden * hidden))
RNN_RELU = _cell("rnn_relu", relu, lambda hidden, d_hidden: hidden.where("<=", 0, 0, d_hidden))
