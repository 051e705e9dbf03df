"""Give every run the same random numbers, and leave the global generators as they were."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the generators of torch, NumPy and Python, then put them back."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    devices = range(torch.accelerator.device_count())
    try:
        with torch.random.fork_rng(devices):
            (torch.manual_seed if devices else torch.default_generator.manual_seed)(seed)
            random.seed(seed)
            np.random.seed(seed)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


class SteadyRReLU(TorchFunctionMode):
    """Draws a slope for every element.

    RReLU draws for negative elements only, so one row's future would shift the next row's slopes.
    """

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not torch.nn.functional.rrelu or not (kwargs and kwargs["training"]):
            return func(*args, **(kwargs or {}))
        (values,) = args
        slopes = torch.empty_like(values).uniform_(kwargs["lower"], kwargs["upper"])
        result = torch.where(values < 0, values * slopes, values)
        return values.copy_(result) if kwargs["inplace"] else result
