"""A module's weights, once they are known to be all that the kernels take them to be."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from torch import Tensor

from birnn.layers import memory
from birnn.layers.design import Design
from birnn.layers.support import describe, obstacle


def stamp(settings: Any, weights: Sequence[Tensor]) -> Any:
    """While this stays the same, what `check` found still holds."""
    try:
        return settings, [(w.data_ptr(), w.shape, w.dtype, w.is_contiguous()) for w in weights]
    except (AttributeError, RuntimeError):  # missing, or without storage
        return None


def check(design: Design, weights: Sequence[Tensor]) -> str | None:
    """Why the kernels cannot use these, if they cannot."""
    for weight in weights:
        if reason := obstacle(describe(weight)):
            return f"a weight is {reason}"
    if not has_shapes(design, weights):
        return "the weights do not have the shapes that its sizes call for"
    return None


def has_shapes(design: Design, weights: Sequence[Tensor]) -> bool:
    return [weight.shape for weight in weights] == _shapes(design)


@lru_cache(maxsize=256)
def _shapes(design: Design) -> list[tuple[int, ...]]:
    layers = (design.weight_shapes(layer) * design.directions for layer in range(design.layers))
    return [shape for own in layers for shape in own]


class Checked:
    """Where the weights lie. It keeps none of them alive, and is left out of any copy."""

    def __init__(self, design: Design, weights: Sequence[Tensor], stamp: Any) -> None:
        self.design, self.stamp, self.table = design, stamp, memory.addresses(weights)
        self.last_call: object = None
        self.repeats = 0  # of that call, one after another

    def repeats_often(self, call: object) -> bool:
        """True on a call's second, fourth, eighth... time in a row, so seldom if it is in vain."""
        self.last_call, self.repeats = call, self.repeats + 1 if call is self.last_call else 1
        return self.repeats > 1 and self.repeats.bit_count() == 1

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()
