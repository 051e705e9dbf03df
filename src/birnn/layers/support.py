"""Which calls the kernels cover."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch._C import _are_functorch_transforms_active, _is_tracing, _len_torch_dispatch_stack
from torch._C._dynamo import eval_frame
from torch.autograd import forward_ad, profiler
from torch.compiler import is_compiling

from birnn.kernels.precisions import BFloat16, precision_for

PLAIN_TYPES = Tensor, nn.Parameter
Function = TypeVar("Function", bound=Callable[..., Any])


def bf16_pays() -> bool:
    """Whether this CPU multiplies bf16 natively, so that autocast makes the layers faster.

    ARM's instruction is often no faster than its float32, and has not been timed.
    """
    precision = precision_for("bf16")
    return isinstance(precision, BFloat16) and precision.cpu.is_x86


def eager_under_compile(function: Function) -> Function:
    """`torch.compile` breaks its graph at any recurrent layer: keep it out of what runs then.

    `torch.compiler.disable` would add a second to each import, and stop `torch.export`.
    """
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return function


def is_being_recorded() -> bool:
    """Whether something is following PyTorch's operators, and would miss the kernels' work."""
    return (
        is_compiling()
        or _is_tracing()
        or _len_torch_dispatch_stack() > 0
        or _are_functorch_transforms_active()
        or forward_ad._current_level >= 0
    )


def is_fx_leaf(module: nn.Module, input: Any) -> bool:
    """Whether torch.fx is tracing a module that would be one node if it were torch.nn's."""
    is_ours = type(module).forward.__module__.startswith("birnn.layers.")
    return is_ours and isinstance(input, torch.fx.Proxy)


def as_fx_node(module: nn.Module, input: Any, hx: Any, **options: Any) -> Any:
    tracer = input.tracer
    return tracer.create_proxy("call_module", tracer.path_of_module(module), (input, hx), options)


def is_profiling() -> bool:
    return profiler._is_profiler_enabled


def profiled(function: Function, name: str) -> Function:
    return profiler.record_function(name)(function)


def describe(tensor: Any) -> tuple[Any, ...]:
    """All that decides how the kernels could read this, in a form that can key a cache."""
    if type(tensor) not in PLAIN_TYPES:
        return (type(tensor),)
    try:
        start = tensor.data_ptr()
        is_readable = start != 0 and not start & 3 and tensor.is_cpu and not tensor.is_neg()
        return tensor.dtype, tensor.shape, is_readable, tensor.stride()
    except RuntimeError:  # sparse, nested, batched or otherwise without storage
        return (Tensor,)


def obstacle(description: tuple[Any, ...], other_dtype: torch.dtype | None = None) -> str | None:
    """What keeps the kernels from reading a tensor, to follow "it is"."""
    if len(description) == 1:
        (kind,) = description
        return "not a dense tensor" if kind is Tensor else f"a {kind.__name__}"
    dtype, shape, is_readable, _ = description
    if dtype not in (torch.float32, other_dtype):
        return str(dtype).removeprefix("torch.")
    return "empty" if 0 in shape else None if is_readable else "not in the CPU's plain memory"


def is_plain(tensor: Any) -> bool:
    return not obstacle(describe(tensor))
