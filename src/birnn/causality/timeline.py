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
