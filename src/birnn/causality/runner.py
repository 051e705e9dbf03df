"""Call a model again and again, each time from the state in which it was handed over."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from copy import deepcopy
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_pre_hook

from birnn.causality.precision import InFloat64, widen
from birnn.causality.randomness import SteadyRReLU, seeded
from birnn.causality.snapshot import Snapshot
from birnn.causality.tensors import named_tensors

Outputs = dict[str, Tensor]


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
