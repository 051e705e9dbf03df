"""Each library's way to run a shape, from a padded batch to a padded output."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from shapes import Shape
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import birnn

Run = Callable[[], Tensor | np.ndarray]


class Stock(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.rnn = shape.module()

    def forward(self, x: Tensor, lengths: Tensor | None = None) -> Tensor:
        if lengths is None:
            return self.rnn(x)[0]
        return pad_packed_sequence(self.rnn(pack_padded_sequence(x, lengths))[0])[0]


class Ours(Stock):
    def __init__(self, shape: Shape, precision: str = "float32") -> None:
        super().__init__(shape)
        birnn.accelerate(self, precision=precision)

    def forward(self, x: Tensor, lengths: Tensor | None = None) -> Tensor:
        return self.rnn(x, lengths=lengths)[0]


def inferring(model: nn.Module, shape: Shape) -> Run:
    return torch.inference_mode()(partial(model.eval(), shape.inputs(), shape.lengths()))


def training(model: nn.Module, shape: Shape, *, bf16: bool = False) -> Run:
    """The output, then the gradients of the input and of every weight."""
    x, lengths = shape.inputs().requires_grad_(), shape.lengths()
    d_output = torch.randn(shape.steps, shape.batch, shape.hidden_size * (1 + shape.bidirectional))

    def run() -> Tensor:
        model.zero_grad()
        x.grad = None
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            output = model(x, lengths)
        output.backward(d_output.to(output.dtype))
        return output.detach()

    return run


def quantized_pytorch(shape: Shape) -> Run:
    return inferring(torch.ao.quantization.quantize_dynamic(Stock(shape), {nn.LSTM, nn.GRU}), shape)


def exported(shape: Shape) -> dict[str, Run]:
    """ONNX Runtime and OpenVINO, with static shapes and PyTorch's thread count."""
    import onnxruntime
    import openvino
    from onnxruntime.quantization import quantize_dynamic

    given = {"x": shape.inputs(), "lengths": shape.lengths()}
    tensors = {name: tensor for name, tensor in given.items() if tensor is not None}
    feed = {name: tensor.numpy() for name, tensor in tensors.items()}
    threads, core = torch.get_num_threads(), openvino.Core()

    def on_onnxruntime(path: Path) -> Run:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        return lambda: session.run(None, feed)[0]

    def on_openvino(path: Path, precision: str) -> Run:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": precision,
        }
        request = core.compile_model(path, "CPU", settings).create_infer_request()
        return lambda: request.infer(feed, share_inputs=True, share_outputs=True)[0]

    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        arguments = tuple(tensors.values())
        torch.onnx.export(
            Stock(shape).eval(), arguments, path, input_names=list(feed), dynamo=False
        )
        runs = {"ONNX Runtime": on_onnxruntime(path), "OpenVINO": on_openvino(path, "f32")}
        if shape.cell == "LSTM":  # the only cell that it quantizes
            quantize_dynamic(path, small)
            runs["ONNX Runtime int8"] = on_onnxruntime(small)
        if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
            runs["OpenVINO bf16"] = on_openvino(path, "bf16")
    return runs


def contenders(shape: Shape, *, every_peer: bool) -> dict[str, Run]:
    runs = {
        "birnn": inferring(Ours(shape), shape),
        "PyTorch": inferring(Stock(shape), shape),
        "birnn int8": inferring(Ours(shape, "int8"), shape),
        "birnn training": training(Ours(shape), shape),
        "PyTorch training": training(Stock(shape), shape),
    }
    if every_peer:
        runs |= exported(shape)
        if shape.cell != "RNN":
            runs["PyTorch int8"] = quantized_pytorch(shape)
        if birnn.layers.bf16_pays():
            runs["PyTorch bf16"] = torch.autocast("cpu")(inferring(Stock(shape), shape))
            runs["birnn training bf16"] = training(Ours(shape), shape, bf16=True)
            runs["PyTorch training bf16"] = training(Stock(shape), shape, bf16=True)
    return runs
