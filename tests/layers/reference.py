"""PyTorch in float64, as the truth."""

import copy
from functools import partial

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

import birnn

CELLS = {
    "lstm": nn.LSTM,
    "gru": nn.GRU,
    "tanh": nn.RNN,
    "relu": partial(nn.RNN, nonlinearity="relu"),
}


def twins(cell="lstm", input_size=5, hidden_size=7, precision="float32", **options):
    """birnn's layer and torch.nn's, with equal weights."""
    theirs = CELLS[cell](input_size, hidden_size, **{"bidirectional": True} | options)
    return birnn.accelerate(copy.deepcopy(theirs), precision=precision), theirs


def flat(result):
    if isinstance(result, PackedSequence):
        return [result.data]
    return [result] if torch.is_tensor(result) else [t for part in result for t in flat(part)]


def random_state(layer, *batch):
    shape = layer.num_layers * (1 + layer.bidirectional), *batch
    hidden = torch.randn(*shape, layer.proj_size or layer.hidden_size)
    return (hidden, torch.randn(*shape, layer.hidden_size)) if layer.mode == "LSTM" else hidden


def one_by_one(layer, x, state, lengths):
    """What `lengths=` means: each sequence of a time-major batch is run alone."""
    states = flat(state if state is not None else random_state(layer, x.shape[1]))
    states = [part.to(x.dtype) * (state is not None) for part in states]
    width = (layer.proj_size or layer.hidden_size) * (1 + layer.bidirectional)
    outputs, finals = [], []
    for index, length in enumerate(lengths):
        own = [part[:, index].contiguous() for part in states]
        output = x.new_zeros(len(x), width) + 0 * sum(p.sum() for p in (x, *layer.parameters()))
        if length:
            rows, *own = flat(layer(x[:length, index], tuple(own) if len(own) == 2 else own[0]))
            output = torch.cat([rows, output[length:]])
        outputs.append(output)
        finals.append(own)
    return torch.stack(outputs, 1), *(torch.stack(part, 1) for part in zip(*finals, strict=True))


def with_gradients(run, layer, x, state=None):
    """The results of `run(layer, x, state)`, then every gradient of a random sum of them."""
    dtype = next(layer.parameters()).dtype
    x, *states = (
        t.detach().to(dtype).requires_grad_() for t in flat([x, () if state is None else state])
    )
    given = None if not states else tuple(states) if len(states) == 2 else states[0]
    results = flat(run(layer, x, given))
    generator = torch.Generator().manual_seed(1)
    loss = sum((r * torch.randn(r.shape, generator=generator)).sum() for r in results)
    return [*results, *torch.autograd.grad(loss, [x, *states, *layer.parameters()])]


def call(layer, x, state):
    return layer(x, state)


def error(actual, expected):
    assert actual.shape == expected.shape
    difference = (actual.detach().double() - expected.detach()).norm()
    return float(difference / expected.detach().norm().clamp(min=1e-30))


def assert_matches(actual, expected, tolerance=1e-5):
    for index, pair in enumerate(zip(flat(actual), flat(expected), strict=True)):
        assert error(*pair) < tolerance, f"tensor {index}"


def assert_same_function(ours, theirs, x, state=None, run=call, tolerance=1e-5):
    expected = with_gradients(run, theirs.double(), x, state)
    assert_matches(with_gradients(run, ours, x, state), expected, tolerance)
