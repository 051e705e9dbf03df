"""Which calls the kernels cover."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch._C._dynamo import eval_frame
from torch.autograd import forward_ad

from birnn.kernels.precisions import BFloat16, precision_for

_PLAIN_TYPES = Tensor, nn.Parameter
Function = TypeVar("Function", bound=Callable[..., Any])


def bf16_pays() -> bool:
    """Whether this CPU multiplies bf16 natively, so that autocast makes the layers faster."""
    return isinstance(precision_for("bf16"), BFloat16)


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
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack() > 0
        or torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
    )


def is_plain(tensor: Any, other_dtype: torch.dtype | None = None) -> bool:
    """Whether this is a float32 tensor whose memory the kernels can read."""
    if type(tensor) not in _PLAIN_TYPES or not tensor.is_cpu:
        return False
    try:
        start = tensor.data_ptr()
    except RuntimeError:  # sparse, batched or otherwise without storage
        return False
    if tensor.dtype is not torch.float32:
        return start != 0 and tensor.dtype is other_dtype
    return start != 0 and start % 4 == 0 and not (tensor.is_nested or tensor.is_neg())
