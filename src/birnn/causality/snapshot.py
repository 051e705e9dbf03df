"""Undo what a forward pass does to a model."""

from collections import deque
from dataclasses import dataclass
from inspect import isclass, ismodule, isroutine
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from birnn.errors import InputError


class _SavedTensor:
    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self.memory = tensor, tensor.data
        self.values = tensor.detach().to("cpu", copy=True)
        # Comparing every weight after every run would cost as much as the run.
        self.volatile = not isinstance(tensor, nn.Parameter)

    def restore(self) -> None:
        if (self.tensor.data_ptr(), self.tensor.shape) != (
            self.memory.data_ptr(),
            self.memory.shape,
        ):
            self.tensor.data = self.memory
            self.volatile = True
        if not torch.equal(self.memory.cpu(), self.values):
            self.memory.copy_(self.values)
            self.volatile = True


@dataclass
class _SavedContainer:
    container: Any
    contents: list[object]

    def restore(self) -> None:
        if list(map(id, _contents(self.container))) == list(map(id, self.contents)):
            return
        self.container.clear()
        if isinstance(self.container, dict):
            self.container.update(dict(zip(self.contents[::2], self.contents[1::2], strict=True)))
        else:
            self.container.extend(self.contents)


def _contents(container: Any) -> list[object]:
    """A sequence's items, or a dict's keys and values in turn."""
    return list(chain(*container.items()) if isinstance(container, dict) else container)


class Snapshot:
    """The attributes, buffers and parameters of some modules, as they were when added."""

    def __init__(self) -> None:
        self._seen: dict[int, object] = {}  # holds each object, so that its id stays its own
        self._tensors: list[_SavedTensor] = []
        self._containers: list[_SavedContainer] = []
        self._generators: list[tuple[torch.Generator, Tensor]] = []

    def __contains__(self, value: object) -> bool:
        return id(value) in self._seen

    def add(self, value: object, *, open_objects: bool = True) -> None:
        """Save `value` and what it holds.

        Plain objects, such as a streaming cache, are opened one level deep: further on
        lie loggers, trainers and data sets.
        """
        if value in self:
            return
        self._seen[id(value)] = value
        if isinstance(value, Tensor):
            if nn.parameter.is_lazy(value):
                raise InputError("The model has lazy parameters. Run it once before checking it.")
            if value.layout == torch.strided and not value.is_meta:
                self._tensors.append(_SavedTensor(value))
        elif isinstance(value, torch.Generator):
            self._generators.append((value, value.get_state()))
        elif isinstance(value, dict | list | deque | tuple):
            contents = _contents(value)
            if not isinstance(value, tuple):
                self._containers.append(_SavedContainer(value, contents))
            for part in contents:
                self.add(part, open_objects=open_objects)
        elif isinstance(value, torch.jit.ScriptModule):  # its state lives outside its __dict__
            self.add([*value.parameters(), *value.buffers()])
        elif isinstance(value, nn.Module):
            self.add(vars(value))
        elif open_objects and _is_plain_object(value):
            self.add(vars(value), open_objects=False)

    def restore(self, *, every_parameter: bool) -> None:
        """Put everything back. Parameters never yet seen to change are compared only on request."""
        for container in self._containers:
            container.restore()
        for generator, state in self._generators:
            generator.set_state(state)
        for tensor in self._tensors:
            if every_parameter or tensor.volatile:
                tensor.restore()


def _is_plain_object(value: object) -> bool:
    return hasattr(value, "__dict__") and not (
        isclass(value) or ismodule(value) or isroutine(value)
    )
