"""Each library's ways to run a shape, from a padded batch to a padded output."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from shapes import Shape
from torch import Tensor, nn
from torch.ao.quantization import quantize_dynamic
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import birnn


class Run(NamedTuple):
    call: Callable[[], Any]  # gives the output, or a sequence that begins with it
    setting: Callable[[], AbstractContextManager] = nullcontext  # is entered before the timing


@contextmanager
def setting(*, gradients: bool = False, bf16: bool = False, onednn: bool = True) -> Iterator[None]:
    with (
        torch.inference_mode(not gradients),
        torch.autocast("cpu") if bf16 else nullcontext(),
        torch.backends.mkldnn.flags(enabled=onednn, allow_tf32=None),
    ):
        yield


def through_packing(layer: nn.Module, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    return pad_packed_sequence(layer(pack_padded_sequence(x, lengths))[0])


def bound(module: nn.Module, shape: Shape, x: Tensor) -> Callable[[], Any]:
    """A stream's step is given its states, and gives them back."""
    if shape.streams:
        is_cell = "Cell" in type(module).__name__
        x, *states = (tensor[0] if is_cell else tensor for tensor in (x, *shape.states()))
        return partial(module, x, tuple(states) if len(states) == 2 else states[0])
    if not shape.ragged:
        return partial(module, x)
    if isinstance(module, (birnn.LSTM, birnn.GRU, birnn.RNN)):
        return partial(module, x, lengths=shape.lengths())
    return partial(through_packing, module, x, shape.lengths())


def inferring(module: nn.Module, shape: Shape, **options: bool) -> Run:
    return Run(bound(module.eval(), shape, shape.inputs()), partial(setting, **options))


def training(module: nn.Module, shape: Shape, *, bf16: bool = False, onednn: bool = True) -> Run:
    """The output, then the gradients of the input and of every weight."""
    x = shape.inputs().requires_grad_()
    forward, leaves = bound(module, shape, x), [x, *module.parameters()]
    forward = torch.autocast("cpu")(forward) if bf16 else forward
    d_output = torch.randn(shape.steps, shape.batch, shape.hidden_size * (1 + shape.bidirectional))

    def run() -> Tensor:
        for leaf in leaves:
            leaf.grad = None
        output = forward()[0]
        output.backward(d_output.to(output.dtype))
        return output.detach()

    return Run(run, partial(setting, gradients=True, onednn=onednn))


class Exportable(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.rnn, self.shape = shape.module(), shape

    def forward(self, x: Tensor, *others: Tensor) -> Any:
        if self.shape.streams:
            return self.rnn(x, others if len(others) == 2 else others[0])
        return (through_packing(self.rnn, x, *others) if others else self.rnn(x))[0]


def exported(shape: Shape) -> dict[str, Run]:
    """ONNX Runtime and OpenVINO, with static shapes. Short calls may do better on one thread."""
    import onnxruntime
    import openvino
    from onnxruntime import quantization

    others = shape.states() if shape.streams else [shape.lengths()] * shape.ragged
    tensors = {f"input{index}": tensor for index, tensor in enumerate([shape.inputs(), *others])}
    feed = {name: tensor.numpy() for name, tensor in tensors.items()}
    core, counts = openvino.Core(), {torch.get_num_threads(): ""}
    if shape.rows <= 256:
        counts.setdefault(1, ", one thread")

    def on_onnxruntime(path: Path, threads: int) -> Run:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        return Run(partial(session.run, [output.name for output in session.get_outputs()], feed))

    def on_openvino(path: Path, threads: int, precision: str) -> Run:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": precision,
        }
        request = core.compile_model(path, "CPU", settings).create_infer_request()
        return Run(partial(request.infer, feed, share_inputs=True, share_outputs=True))

    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        model, arguments = Exportable(shape).eval(), tuple(tensors.values())
        torch.onnx.export(model, arguments, path, input_names=list(feed), dynamo=False)
        if shape.cell == "LSTM":  # the only cell that it quantizes
            quantization.quantize_dynamic(path, small)
        for threads, note in counts.items():
            runs[f"ONNX Runtime{note}"] = on_onnxruntime(path, threads)
            if small.exists():
                runs[f"ONNX Runtime int8{note}"] = on_onnxruntime(small, threads)
        for threads, note in {} if shape.streams else counts.items():
            runs[f"OpenVINO{note}"] = on_openvino(path, threads, "f32")
            if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
                runs[f"OpenVINO bf16{note}"] = on_openvino(path, threads, "bf16")
    return runs


def contenders(shape: Shape, *, every_peer: bool, trains: bool) -> dict[str, Run]:
    """A name is a library, then any of "training", a precision, and a comma and a way."""
    runs = {}
    ways = {"": shape.module} | ({", cell": shape.cell_module} if shape.streams else {})
    for way, module in ways.items():
        runs[f"birnn{way}"] = inferring(birnn.accelerate(module()), shape)
        runs[f"birnn int8{way}"] = inferring(birnn.accelerate(module(), precision="int8"), shape)
        runs[f"PyTorch{way}"] = inferring(module(), shape)
    uses_onednn = shape.cell == "LSTM" and not shape.ragged
    for way, onednn in ({"": True} | ({", no oneDNN": False} if uses_onednn else {})).items():
        runs[f"PyTorch{way}"] = inferring(shape.module(), shape, onednn=onednn)
        if trains:
            runs[f"PyTorch training{way}"] = training(shape.module(), shape, onednn=onednn)
    if trains:
        runs["birnn training"] = training(birnn.accelerate(shape.module()), shape)
    if every_peer and not shape.streams:
        if shape.cell != "RNN":
            runs["PyTorch int8"] = inferring(
                quantize_dynamic(nn.Sequential(shape.module()))[0], shape
            )
        if birnn.layers.bf16_pays():
            runs["PyTorch bf16"] = inferring(shape.module(), shape, bf16=True)
            if trains:
                ours = birnn.accelerate(shape.module())
                runs["birnn training bf16"] = training(ours, shape, bf16=True)
                runs["PyTorch training bf16"] = training(shape.module(), shape, bf16=True)
    return runs | (exported(shape) if every_peer else {})
