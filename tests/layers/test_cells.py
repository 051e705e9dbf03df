"""`RNNCell`, `GRUCell` and `LSTMCell`."""

import copy
from functools import partial

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import assert_matches, assert_same_function, call, flat, with_gradients
from torch import nn
from torch.nn.utils import parametrizations

import birnn

KINDS = {
    "lstm": nn.LSTMCell,
    "gru": nn.GRUCell,
    "tanh": nn.RNNCell,
    "relu": partial(nn.RNNCell, nonlinearity="relu"),
}
kinds = pytest.mark.parametrize("kind", KINDS)
sizes = st.sampled_from([3, 16, 33, 64, 150])


def twins(kind, input_size=5, hidden_size=7, precision="float32", **options):
    theirs = KINDS[kind](input_size, hidden_size, **options)
    return birnn.accelerate(copy.deepcopy(theirs), precision=precision), theirs


def random_state(cell, *batch):
    states = torch.randn(2, *batch, cell.hidden_size)
    return tuple(states) if isinstance(cell, nn.LSTMCell) else states[0]


def three_steps(cell, x, state):
    for scale in (1, -1, 2):
        state = cell(x * scale, state)
    return state


class Decoder(nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cell = cell

    def forward(self, x):
        return self.cell(x.tanh(), self.cell(x))


@kinds
@settings(max_examples=20)
@given(
    sizes,
    sizes,
    st.sampled_from([(), (1,), (3,), (5,), (16,), (40,)]),
    st.booleans(),
    st.booleans(),
)
def test_results_and_gradients(kind, input_size, hidden_size, batch, bias, has_state):
    torch.manual_seed(0)
    ours, theirs = twins(kind, input_size, hidden_size, bias=bias)
    state = random_state(ours, *batch) if has_state else None
    x = (
        torch.randn(*batch, input_size) / input_size**0.5
    )  # a saturated unit's slope is all rounding
    assert_same_function(ours, theirs, x, state, three_steps)


@pytest.mark.parametrize("kind", ["lstm", "gru", "tanh"])
def test_every_precision_runs_on_the_kernels(kind, no_stock_operator):
    ours, theirs = twins(kind, 50, 70, "int8")
    x, state = torch.randn(40, 50), random_state(ours, 40)
    exact = with_gradients(call, theirs, x, state)
    no_stock_operator()
    assert_matches(with_gradients(call, ours, x, state), exact)
    assert_matches(with_gradients(torch.autocast("cpu")(call), ours, x, state), exact, 0.01)
    with torch.no_grad():
        result = ours(x, state)
    assert type(result) is type(state)
    assert_matches(result, exact[: len(flat(result))], 0.03)


def test_states_that_are_columns_of_one_tensor_and_a_normalised_weight():
    cells = [parametrizations.weight_norm(cell, "weight_hh") for cell in twins("lstm")]

    def run(cell, x, state):
        return cell(x[:, ::2], state.chunk(2, dim=1))

    assert_same_function(*cells, torch.randn(3, 10), torch.randn(3, 14), run)


@pytest.mark.parametrize("kind", ["lstm", "gru"])
def test_second_derivatives(kind):
    def run(cell, x, state):
        loss = sum(result.square().sum() for result in flat(three_steps(cell, x, state)))
        return torch.autograd.grad(loss, [x, cell.weight_hh], create_graph=True)

    assert_same_function(*twins(kind), torch.randn(3, 5), run=run)


@pytest.mark.parametrize(
    "arguments",
    [
        (torch.zeros(2, 6),),
        (torch.zeros(1, 2, 5),),
        (torch.zeros(2, 5).double(),),
        (torch.zeros(2, 5), torch.zeros(3, 7)),
        (torch.zeros(2, 5), (torch.zeros(2, 7),) * 3),
    ],
)
@pytest.mark.parametrize("kind", ["lstm", "gru"])
def test_mistakes_raise_pytorchs_error(kind, arguments):
    raised = []
    for cell in twins(kind):
        with pytest.raises((RuntimeError, ValueError, TypeError, AttributeError)) as caught:
            cell(*arguments)
        raised.append((caught.type, str(caught.value)))
    assert raised[0] == raised[1]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "record",
    [
        lambda model, x: torch.jit.script(model),
        torch.jit.trace,
        lambda model, x: torch.fx.symbolic_trace(model),
        lambda model, x: torch.export.export(model, (x,)).module(),
        lambda model, x: torch.compile(model, backend="eager", fullgraph=True),
    ],
    ids=["script", "trace", "fx", "export", "compile"],
)
@pytest.mark.parametrize("kind", ["lstm", "relu"])
def test_a_recorded_model_works_on_new_input(kind, record):
    ours, theirs = map(Decoder, twins(kind))
    x = torch.randn(3, 5)
    assert_matches(record(ours, torch.zeros(3, 5))(x), theirs(x))
