"""Calls that go to PyTorch's operator, and stay right."""

import io

import onnxruntime
import pytest
import torch
from reference import (
    CELLS,
    assert_matches,
    assert_same_function,
    flat,
    one_by_one,
    random_state,
    twins,
    with_gradients,
)
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning",
    "ignore::FutureWarning",
    "ignore::UserWarning",
    "ignore::torch.jit.TracerWarning",
)
LENGTHS = [2, 4, 0]
cells = pytest.mark.parametrize("cell", ["lstm", "gru"])


class Model(nn.Module):
    def __init__(self, rnn):
        super().__init__()
        self.rnn = rnn

    def forward(self, x):
        return self.rnn(x.tanh())[0] * 2


class Ragged(Model):
    def forward(self, x, lengths):
        return self.rnn(x, lengths=lengths)[0]


def needs(device, is_there):
    return pytest.param({"device": device}, marks=pytest.mark.skipif(not is_there, reason=device))


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": torch.float64},
        {"dtype": torch.float64, "proj_size": 3},
        needs("cuda", torch.cuda.is_available()),
        needs("mps", torch.backends.mps.is_available()),
    ],
    ids=str,
)
def test_other_dtypes_devices_and_projections(options):
    ours, theirs = twins(num_layers=2, **options)
    x, state, place = torch.randn(4, 3, 5), random_state(ours, 3), ours.weight_ih_l0

    def run(layer, x, state):
        x, state = x.to(place), tuple(part.to(place) for part in state)
        if layer is ours:
            results = layer(x, state), layer(x, state, lengths=LENGTHS)
        else:
            results = layer(x, state), one_by_one(layer, x, state, LENGTHS)
        return [result.cpu() for result in flat(results)]

    tolerance = 1e-2 if "device" in options else 1e-5  # cuDNN rounds to TF32
    assert_matches(*(with_gradients(run, layer, x, state) for layer in (ours, theirs)), tolerance)


@cells
@pytest.mark.parametrize("form", ["dense", "batch first", "lengths", "packed"])
def test_second_derivatives(cell, form):
    options = {"num_layers": 2, "dropout": 0.3 * (form != "lengths")}
    ours, theirs = twins(cell, **options, batch_first=form == "batch first")

    def run(layer, x, state):
        torch.manual_seed(2)
        x = x.transpose(0, 1) if layer.batch_first else x
        if form == "lengths":
            on_ours = layer is ours
            results = layer(x, state, LENGTHS) if on_ours else one_by_one(layer, x, state, LENGTHS)
        else:
            results = layer(pack_padded_sequence(x, [4, 3, 1]) if form == "packed" else x, state)
        loss = sum(result.square().sum() for result in flat(results))
        return torch.autograd.grad(loss, [x, layer.weight_hh_l0], create_graph=True)

    assert_same_function(ours, theirs, torch.randn(4, 3, 5), random_state(ours, 3), run)


def test_function_transforms_and_batched_gradients():
    def jacobians(layer):
        model, x = Model(layer), torch.linspace(-1, 1, 15).view(3, 1, 5)
        return (
            torch.func.grad(lambda x: model(x).sum())(x),
            torch.autograd.functional.jacobian(model, x, vectorize=True),
        )

    assert_matches(*map(jacobians, twins("gru")))


def through_onnx(model, arguments):
    file, names = io.BytesIO(), ["x", "lengths"][: len(arguments)]
    torch.onnx.export(model, arguments, file, input_names=names, dynamo=False)
    session = onnxruntime.InferenceSession(file.getvalue())

    def run(*given):
        feed = {name: tensor.numpy() for name, tensor in zip(names, given, strict=True)}
        return torch.from_numpy(session.run(None, feed)[0])

    return run


RECORDERS = {
    "onnx": through_onnx,
    "export": lambda model, arguments: torch.export.export(model, arguments).module(),
    "trace": torch.jit.trace,
    "fx": lambda model, _: torch.fx.symbolic_trace(model),
    "compile": lambda model, _: torch.compile(model, backend="aot_eager"),
    "script": lambda model, _: torch.jit.script(model),
}


@cells
@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_recorded_model_works_on_new_input(recorder, cell):
    ours, theirs = map(Model, twins(cell))
    recorded = RECORDERS[recorder](ours.eval(), (torch.zeros(4, 3, 5),))
    x = torch.randn(4, 3, 5)
    assert_matches(recorded(x), theirs(x))


@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_recorded_model_works_on_new_lengths(recorder):
    ours, theirs = twins()
    example = torch.zeros(4, 3, 5), torch.tensor([4, 3, 3])
    recorded = RECORDERS[recorder](Ragged(ours).eval(), example)
    x = torch.randn(4, 3, 5)
    assert_matches(recorded(x, torch.tensor(LENGTHS)), one_by_one(theirs, x, None, LENGTHS)[0])


@pytest.mark.parametrize("cell", CELLS)
def test_a_scripted_model_takes_every_form_and_leaves_the_original_alone(cell):
    class Forms(nn.Module):
        def __init__(self, rnn):
            super().__init__()
            self.rnn = rnn

        def forward(self, x):
            output, state = self.rnn(x)
            packed = pack_padded_sequence(x, torch.tensor([2, 4, 1]), True, enforce_sorted=False)
            rows, later = self.rnn(packed, state)
            return output, rows.data, later, self.rnn(x[0], self.rnn(x[1])[1])

    ours, theirs = map(Forms, twins(cell, precision="int8", batch_first=True))
    layer, file, x = ours.rnn, io.BytesIO(), torch.randn(3, 4, 5)
    torch.jit.save(torch.jit.script(ours), file)
    assert_matches(torch.jit.load(io.BytesIO(file.getvalue()))(x), theirs(x))
    assert ours.rnn is layer


def test_tracing_a_layer_with_a_hook():
    ours, theirs = map(Model, twins())
    for model in (ours, theirs):
        model.rnn.register_forward_pre_hook(lambda _, arguments: (arguments[0] * 3,))
    x = torch.randn(4, 3, 5)
    assert_matches(torch.jit.trace(ours, x, check_trace=False)(x), theirs(x))


def test_compile_breaks_the_graph_no_more_often():
    ours, theirs = (torch._dynamo.explain(Model(layer))(torch.randn(4, 3, 5)) for layer in twins())
    assert ours.graph_break_count <= theirs.graph_break_count
    assert ours.graph_count <= theirs.graph_count


def test_a_compiled_model_still_runs_the_kernels(no_stock_operator):
    torch.compiler.reset()
    ours, theirs = map(Model, twins())
    x = torch.randn(4, 3, 5)
    expected = with_gradients(lambda model, x, _: model(x), theirs, x)
    no_stock_operator()
    compiled = torch.compile(ours, backend="aot_eager")
    assert_matches(with_gradients(lambda model, x, _: model(x), compiled, x), expected)
