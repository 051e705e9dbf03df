"""Which axis of a tensor is time, and to which input step each of its indices belongs."""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import torch
from torch import Tensor

from birnn.causality.runner import Outputs, Runner
from birnn.errors import InputError


@dataclass(frozen=True, eq=False)
class Timeline:
    axis: int
    stride: Fraction  # input steps per index
    steps: Tensor  # for each index, the last input step that is not its future

    @classmethod
    def regular(cls, axis: int, size: int, stride: Fraction) -> "Timeline":
        """Index j stands for the inputs from j * stride up to (j + 1) * stride."""
        ends = torch.arange(1, size + 1, device="cpu") * stride.numerator
        return cls(axis, stride, (ends - 1) // stride.denominator)


class Layouts:
    """Learns the layout of tensors from how their shapes follow the length of the input.

    A size alone misleads: a hidden state of 64 is no sequence, though the example has 64 steps.
    """

    def __init__(
        self,
        measure: Callable[[Tensor], Mapping[Any, torch.Size]],
        example: Tensor,
        time_dim: int,
        shapes: Mapping[Any, torch.Size],
    ) -> None:
        @cache
        def shapes_at(length: int) -> Mapping[Any, torch.Size]:
            try:
                return measure(example.narrow(time_dim, 0, length).contiguous())
            except Exception:  # many models take some lengths only, and each objects in its way
                return {}

        self._shapes, self._shapes_at = shapes, shapes_at
        self._time_dim, self._length = time_dim, example.shape[time_dim]
        self._batch = math.prod(example.shape[:time_dim])
        shorter = (self._length - max(1, self._length // part) for part in (2, 3, 4, self._length))
        self._short = next(filter(shapes_at, shorter), self._length)

    def axes(self, key: Hashable) -> list[int]:
        """The axes of a tensor that may be time."""
        shape = self._shapes[key]
        if short := self._short_shape(key):
            return [axis for axis, size in enumerate(shape) if short[axis] < size]
        axes = [axis for axis, size in enumerate(shape) if size == self._length]
        return [self._time_dim] if self._time_dim in axes else axes

    def is_measured(self, key: Hashable) -> bool:
        """Whether `axes` rests on a second length, and not on sizes alone."""
        return self._short_shape(key) is not None

    def stride(self, key: Hashable, axis: int) -> Fraction | None:
        """Input steps per index of `axis`, or None when the shapes do not tell."""
        size = self._shapes[key][axis]
        ratio = Fraction(self._length, size)
        short = self._short_shape(key)
        if ratio != 1 and short and short[axis] < size:
            slope = Fraction(self._length - self._short, size - short[axis])
            if slope.numerator == 1:
                return slope
            hop = self._hop(key, axis)
            if hop and abs((self._length - self._short) / hop - (size - short[axis])) < 1:
                return Fraction(hop)
            if slope == ratio:
                return ratio
        return ratio if 1 in (ratio.numerator, ratio.denominator) else None

    def merges_batch(self, key: Hashable, axis: int) -> bool:
        """Whether the axis looks like batch and time flattened together."""
        return axis == 0 and self._batch > 1 and self._shapes[key][0] == self._batch * self._length

    def _hop(self, key: Hashable, axis: int) -> int | None:
        """How much longer the input must grow to give one more frame."""
        lengths = range(self._short, self._length)

        def size_at(length: int) -> int:
            return self._shapes_at(length)[key][axis]

        size = self._shapes[key][axis]
        try:
            previous, last = (bisect_left(lengths, n, key=size_at) for n in (size - 1, size))
        except LookupError:
            return None
        return last - previous if previous else None

    def _short_shape(self, key: Hashable) -> torch.Size | None:
        shape = self._shapes_at(self._short).get(key) if self._short < self._length else None
        return shape if shape is not None and len(shape) == len(self._shapes[key]) else None


def output_timelines(
    runner: Runner,
    example: Tensor,
    outputs: Outputs,
    *,
    time_dim: int,
    output_time_dim: int | None,
    stride: Fraction | None,
) -> dict[str, Timeline]:
    """The timeline of each output that is a sequence. There is at least one."""
    if not outputs:
        raise InputError("The model returned no tensor. Wrap it in a function that returns one.")
    length = example.shape[time_dim]
    shapes = {name: tensor.shape for name, tensor in outputs.items()}
    layouts = Layouts(
        lambda sequence: {name: tensor.shape for name, tensor in runner(sequence).items()},
        example,
        time_dim,
        shapes,
    )
    axes = _found_axes(layouts, outputs, time_dim, length)
    if output_time_dim is not None:
        axes |= _given_axes(outputs, output_time_dim)

    timelines = {}
    for name, axis in axes.items():
        size = shapes[name][axis]
        if size < 2:
            continue
        if stride is None and output_time_dim is None and layouts.merges_batch(name, axis):
            raise InputError(
                f"{name} {tuple(shapes[name])} seems to merge batch and time. "
                "Reshape it, or give an example with a batch of one."
            )
        rate = stride if stride and size != length else layouts.stride(name, axis)
        if rate is None:
            raise InputError(
                f"{name} has {size} steps for {length} input steps, at no rate that could be "
                "found. Pass stride=, the number of input steps per output step."
            )
        timelines[name] = Timeline.regular(axis, size, rate)
    if not timelines:
        listed = ", ".join(f"{name} {tuple(shape)}" for name, shape in list(shapes.items())[:4])
        raise InputError(
            f"Found no time axis of two or more steps in {listed}, for an input of {length} steps "
            f"along time_dim={time_dim}. If there is one, pass output_time_dim=."
        )
    return timelines


def _found_axes(layouts: Layouts, outputs: Outputs, time_dim: int, length: int) -> dict[str, int]:
    # Where a width equals the length, a final state would pass for a sequence on size alone.
    size_misleads = any(tensor.shape.count(length) > 1 for tensor in outputs.values())
    return {
        name: axes[0]
        for name in outputs
        if len(axes := layouts.axes(name)) == 1
        and (layouts.is_measured(name) or axes[0] == time_dim or not size_misleads)
    }


def _given_axes(outputs: Outputs, axis: int) -> dict[str, int]:
    """`axis` of the first output that has one, and of the others that are as long there."""
    sizes = {name: out.shape[axis] for name, out in outputs.items() if -out.ndim <= axis < out.ndim}
    if not sizes:
        raise InputError(f"No output has an axis output_time_dim={axis}.")
    first = next(iter(sizes.values()))
    return {name: axis % outputs[name].ndim for name, size in sizes.items() if size == first}
