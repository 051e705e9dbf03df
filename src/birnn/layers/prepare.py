"""Deciding whether and how the kernels take a call. The next call like it finds the answer here."""

from functools import lru_cache
from typing import Any

import torch

from birnn.kernels.plan import FEW_ROWS
from birnn.kernels.precisions import precision_for
from birnn.layers.calls import Call, Sizes, state_shapes
from birnn.layers.design import AXES, Design, Form
from birnn.layers.memory import dense_strides
from birnn.layers.quantized import has_exact_input
from birnn.layers.support import obstacle

WRONG_SHAPES = "the input or a state has the wrong shape"


def _is_contiguous(shape: torch.Size, strides: tuple[int, ...]) -> bool:
    axes = zip(shape, strides, dense_strides(shape), strict=True)
    return all(size == 1 or stride == dense for size, stride, dense in axes)


@lru_cache(maxsize=1024)
def prepare(
    design: Design,
    form: Form,
    packed_sizes: tuple[int, int] | None,
    autocast: torch.dtype | None,
    int8: bool,
    dropout: float,
    threads: int,
    *tensors: tuple[Any, ...],
) -> Call | str:
    """`tensors` describe the input and the states. Text says why the kernels cannot take it."""
    if autocast not in (None, torch.bfloat16):
        return "autocast asks for float16"
    for index, tensor in enumerate(tensors):
        if reason := obstacle(tensor, autocast):
            return f"{'a state' if index else 'the input'} is {reason}"
    dtypes, (shape, *states), _, strides = zip(*tensors, strict=True)
    if (form, len(shape)) not in AXES or shape[-1] != design.input_size:
        return WRONG_SHAPES
    steps, batch = packed_sizes or [(*shape, 1)[axis] for axis in AXES[form, len(shape)]]
    sizes = Sizes(tuple(shape[:-1]), steps, batch)
    if states and states != state_shapes(design, form, sizes):
        return WRONG_SHAPES
    is_dense = strides[0][-1] == 1 and all(map(_is_contiguous, states, strides[1:]))
    int8 = int8 and precision_for("int8").name == "int8"
    # A short call spends its time reading the weights, and rounding them would only add to that.
    name = "int8" if int8 else "bf16" if autocast and steps * batch > FEW_ROWS else "float32"
    return Call(
        design,
        form,
        sizes,
        precision_for(name),
        exact_input=int8 and has_exact_input(design),
        dropout=dropout,
        threads=threads,
        strides=strides[0] if is_dense and torch.bfloat16 not in dtypes else None,
        has_states=bool(states),
    )
