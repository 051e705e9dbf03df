"""Run any torch code in float64, where rounding noise shrinks and a real leak does not."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_WIDER = {
    torch.float16: torch.float64,
    torch.bfloat16: torch.float64,
    torch.float32: torch.float64,
    torch.complex64: torch.complex128,
}
_CASTS: dict[object, Callable[..., Tensor]] = {
    Tensor.half: Tensor.double,
    Tensor.bfloat16: Tensor.double,
    Tensor.float: Tensor.double,
    Tensor.cfloat: Tensor.cdouble,  # type: ignore[attr-defined]
}
_EXITS = {Tensor.numpy, Tensor.__array__, Tensor.__dlpack__}


class InFloat64(TorchFunctionMode):
    """Widens the arguments and results of each torch call. The model's own tensors stay as is."""

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func in _EXITS:
            raise NotImplementedError("the precision of code outside torch is unknown")
        if getattr(func, "__name__", "") == "__get__":  # reading weight.shape must not copy it
            return widen(func(*args))
        return widen(_CASTS.get(func, func)(*widen(args), **widen(kwargs or {})))


def widen(value: Any) -> Any:
    """`value` with its floating-point tensors and dtypes at double precision."""
    if isinstance(value, Tensor):
        return value.to(_WIDER[value.dtype]) if value.dtype in _WIDER else value
    if isinstance(value, torch.dtype):
        return _WIDER.get(value, value)
    if type(value) in (list, tuple):
        return type(value)(map(widen, value))
    if type(value) is dict:
        return {key: widen(part) for key, part in value.items()}
    return value
