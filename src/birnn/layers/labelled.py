"""Input of a Tensor subclass that only labels its values, as fastai's do."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from birnn.layers.support import PLAIN_TYPES

Outcome = Sequence[Tensor] | str  # the results, or why the call is left to torch.nn


def through_subclass(tensors: Sequence[Any], run: Callable[..., Outcome]) -> Outcome | None:
    """Hand the call to the subclass, as PyTorch does an operator. None if there is none."""
    kinds = tuple(dict.fromkeys(type(t) for t in tensors if type(t) not in PLAIN_TYPES))
    if not kinds or not all(
        issubclass(kind, Tensor) and kind.__torch_dispatch__ is Tensor.__torch_dispatch__
        for kind in kinds
    ):
        return None
    reasons = []

    def recurrence(*given: Tensor) -> tuple[Tensor, ...]:
        with torch._C.DisableTorchFunctionSubclass():
            plain = [Tensor.as_subclass(tensor, Tensor) for tensor in given]
        outcome = run(*plain)
        if isinstance(outcome, str):
            reasons.append(outcome)
            return ()
        return tuple(outcome)

    if torch.overrides.has_torch_function(tensors):
        results = kinds[0].__torch_function__(recurrence, kinds, tuple(tensors), {})
    else:
        results = recurrence(*tensors)
    return reasons[0] if reasons else None if results is NotImplemented else results
