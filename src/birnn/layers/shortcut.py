"""Repeating a module's last call with few checks, for the checks take longer than a step does."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from torch import Tensor, is_grad_enabled
from torch._C._dynamo.guards import TensorGuards
from torch.autograd import forward_ad, profiler

from birnn.layers import layout, threads
from birnn.layers.calls import Call
from birnn.layers.layout import Lengths
from birnn.layers.quantized import Copy
from birnn.layers.weights import Checked


class Shortcut:
    """It is left out of any copy of the module."""

    def __init__(self, run: Callable[..., list[Tensor] | None], source: Checked | Copy) -> None:
        self.run, self.source = run, source

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


def _guard(*tensors: Tensor) -> Callable[..., bool]:
    """A compiled graph's check of types, dtypes, devices, sizes, strides and `requires_grad`.

    It also fails once autocast, tracing or a dispatch mode is switched on.
    """
    sizes: Any = [list(tensor.shape) for tensor in tensors]
    strides: Any = [list(tensor.stride()) for tensor in tensors]
    return TensorGuards(*tensors, dynamic_dims_sizes=sizes, dynamic_dims_strides=strides).check


def shortcut(
    call: Call,
    given: Sequence[Tensor],
    weights: Sequence[Tensor],
    parameters: Mapping[str, Any],
    source: Checked | Copy,
) -> Shortcut | None:
    """For a call that takes no gradients. None unless each weight is a parameter of its own."""
    names = {id(parameter): name for name, parameter in parameters.items()}
    known = {names[id(weight)]: weight for weight in weights if id(weight) in names}
    if len(known) < len(weights):
        return None
    guard, weights_in = _guard(*given, *weights), itemgetter(*known)
    count = len(given)
    places, had_gradients = [weight.data_ptr() for weight in weights], is_grad_enabled()
    fingerprint, expected = source.fingerprint(call.rows) if isinstance(source, Copy) else (None, 0)
    versions = [
        (i, w._version) for i, w in enumerate(weights) if fingerprint and not w.is_inference()
    ]

    def run(
        parameters: Mapping[str, Any], x: Any, states: Sequence[Any], lengths: Lengths | None
    ) -> list[Tensor] | None:
        """The results, unless this call differs from the last in more than its values."""
        pointers = []
        try:
            tensors = x, *states
            for tensor in tensors:
                pointers.append(pointer := tensor.data_ptr())
                if not pointer or pointer & 3 or tensor.is_nested:  # the guard would abort on that
                    return None
            weights = weights_in(parameters)
            for weight, place in zip(weights, places):  # noqa: B905 - a keyword costs 0.2 µs
                if weight.data_ptr() != place:
                    return None
        except (AttributeError, KeyError, RuntimeError):  # no tensor, or one without storage
            return None
        if (
            len(tensors) != count
            or not guard(*tensors + weights)
            or is_grad_enabled() != had_gradients
            or threads.available() != call.threads
            or profiler._is_profiler_enabled
            or forward_ad._current_level >= 0
        ):
            return None
        if fingerprint:
            for index, version in versions:
                if weights[index]._version != version:
                    return None
            if fingerprint() != expected:
                return None
        ragged = None if lengths is None else layout.padded(lengths, call.steps, call.batch)
        return call.forward(pointers, source.table.address, ragged)

    return Shortcut(run, source)
