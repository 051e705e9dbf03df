"""Call a model again and again, each time from the same state and with the same random numbers."""

import inspect
import random
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Distribution
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.overrides import TorchFunctionMode

from birnn.causality.snapshot import Snapshot

Outputs = dict[str, Tensor]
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


class Runner:
    """A model with its extra arguments, as a pure function of a sequence and a seed."""

    def __init__(
        self, model: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        self.model = getattr(model, "_orig_mod", model)  # what torch.compile wrapped
        self._extras = (tuple(args), dict(kwargs))
        self._owners = _owners(self.model)

    @contextmanager
    def preserving(self) -> Iterator[None]:
        """The span in which the model may be run. It comes out as it went in."""
        self._snapshot, self._first_run = Snapshot(), True
        for owner in (_holder(self.model), *self._owners.values()):
            self._snapshot.add(owner)
        with ExitStack() as stack:
            stack.callback(delattr, self, "_snapshot")  # a report must not keep the weights' copy
            stack.callback(self._snapshot.restore, every_parameter=True)
            if "torch._dynamo" in sys.modules:  # every probe would compile anew
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            if not isinstance(self.model, nn.Module):
                adopt = partial(self._adopt, threading.get_ident())
                stack.enter_context(register_module_forward_pre_hook(adopt))
            yield

    def __call__(
        self,
        sequence: Tensor,
        *,
        seed: int = 0,
        float64: bool = False,
        hooks: AbstractContextManager[None] | None = None,
    ) -> Outputs:
        # The model may write into its arguments: a cache, or the sequence itself.
        copies = {id(tensor): tensor.detach().clone() for _, tensor in named_tensors(self._extras)}
        args, kwargs = deepcopy(self._extras, copies)
        sequence = widen(sequence.clone()) if float64 else sequence.clone()
        has_rrelu = any(isinstance(module, nn.RReLU) for module in self.named_modules())
        try:
            with (
                hooks or nullcontext(),
                seeded(seed),
                torch.no_grad(),
                SteadyRReLU() if has_rrelu else nullcontext(),
                InFloat64() if float64 else nullcontext(),
            ):
                result = self.model(sequence, *args, **kwargs)
            return {name: tensor.detach().clone() for name, tensor in named_tensors(result)}
        finally:
            self._snapshot.restore(every_parameter=self._first_run)
            self._first_run = False

    def named_modules(self) -> dict[nn.Module, str]:
        """Qualified names, led by the owner's name when a function uses several modules."""
        names: dict[nn.Module, str] = {}
        for prefix, owner in self._owners.items():
            for name, module in owner.named_modules(prefix=prefix if len(self._owners) > 1 else ""):
                names.setdefault(module, name)
        return names

    def parameters(self) -> set[nn.Parameter]:
        return {parameter for owner in self._owners.values() for parameter in owner.parameters()}

    def _adopt(self, thread: int, module: nn.Module, _: object) -> None:
        """Take charge of a module that a plain function turns out to call."""
        if thread == threading.get_ident() and module not in self._snapshot:
            self._snapshot.add(module)
            name = type(module).__name__
            self._owners[f"{name}_{len(self._owners)}" if name in self._owners else name] = module


def _holder(model: Any) -> Any:
    return model.__self__ if inspect.ismethod(model) else model


def _owners(model: Any) -> dict[str, nn.Module]:
    """The modules that a callable visibly holds, by the names it knows them under."""
    holder = _holder(model)
    if isinstance(holder, nn.Module):
        return {"self": holder}
    held = getattr(holder, "__dict__", {})
    if inspect.isfunction(holder):
        variables = inspect.getclosurevars(holder)
        held = {**variables.globals, **variables.nonlocals}
    return {name: value for name, value in held.items() if isinstance(value, nn.Module)}


def named_tensors(value: object, name: str = "output") -> Iterator[tuple[str, Tensor]]:
    """Yield each tensor in `value` with the expression that reaches it, such as `output[0]`."""
    if isinstance(value, Tensor):
        if value.layout == torch.strided and not value.is_nested and value.numel():
            yield name, value.dequantize() if value.is_quantized else value
    elif isinstance(value, np.ndarray):
        if value.dtype.kind in "biufc":
            yield from named_tensors(torch.from_numpy(value.copy()), name)
    else:
        for suffix, part in _parts(value):
            yield from named_tensors(part, name + suffix)


def _parts(value: object) -> list[tuple[str, object]]:
    if isinstance(value, Mapping):
        return [(f"[{key!r}]", part) for key, part in value.items()]
    if isinstance(value, list | tuple):
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    if is_dataclass(value):
        return [(f".{field.name}", getattr(value, field.name, None)) for field in fields(value)]
    if isinstance(value, Distribution | SimpleNamespace):
        return [(f".{key}", part) for key, part in vars(value).items()]
    return []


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


class InFloat64(TorchFunctionMode):
    """Runs any torch code in float64, where rounding noise shrinks and a real leak does not.

    It widens the arguments and results of each call. The model's own tensors stay as they are.
    """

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
