"""Long short-term memory."""

from birnn.kernels.activations import sigmoid, tanh
from birnn.kernels.cells import Cell, Vectors


def step(x: Vectors, h: Vectors, previous: Vectors) -> tuple[Vectors, Vectors]:
    write = sigmoid(x[0] + h[0])
    forget = sigmoid(x[1] + h[1])
    candidate = tanh(x[2] + h[2])
    output = sigmoid(x[3] + h[3])
    memory = forget * previous[1] + write * candidate
    hidden = output * tanh(memory)
    return (hidden, memory), (write, forget, candidate, output)


def derivative(
    saved: Vectors, previous: Vectors, d_state: Vectors
) -> tuple[Vectors, Vectors, Vectors]:
    write, forget, candidate, output = saved
    d_hidden, d_memory = d_state
    squashed = tanh(forget * previous[1] + write * candidate)
    d_memory = d_memory + d_hidden * output * (1 - squashed * squashed)
    d_gates = (
        d_memory * candidate * write * (1 - write),
        d_memory * previous[1] * forget * (1 - forget),
        d_memory * write * (1 - candidate * candidate),
        d_hidden * squashed * output * (1 - output),
    )
    return d_gates, d_gates, (d_hidden.like(0), d_memory * forget)


LSTM = Cell("lstm", gates=4, states=2, saved=4, step=step, derivative=derivative)
