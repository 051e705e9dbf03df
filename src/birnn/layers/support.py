"""Which calls the kernels cover."""

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

from birnn.kernels.precisions import BFloat16, precision_for


def bf16_pays() -> bool:
    """Whether this CPU multiplies bf16 natively, so that autocast makes the layers faster."""
    return isinstance(precision_for("bf16"), BFloat16)


def is_being_recorded() -> bool:
    """Whether something is following PyTorch's operators, and would miss the kernels' work."""
    return (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack() > 0
        or torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
    )


def is_plain(tensor: object, other_dtype: torch.dtype | None = None) -> bool:
    """Whether this is a float32 tensor whose memory the kernels can read."""
    return (
        isinstance(tensor, Tensor)
        and type(tensor) in (Tensor, nn.Parameter)
        and tensor.is_cpu
        and (tensor.dtype is torch.float32 or tensor.dtype is other_dtype)
        and tensor.layout is torch.strided
        and not (tensor.is_nested or tensor.is_neg())
        and torch._C._has_storage(tensor)
        and (start := tensor.data_ptr()) != 0
        and start % tensor.element_size() == 0
    )
