"""A report of what runs each of a model's recurrent modules."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

from birnn.kernels.precisions import precision_for
from birnn.layers import gpu
from birnn.layers.accelerated import Accelerated
from birnn.layers.convert import check_is_module, recurrent_modules, why_passed_over
from birnn.layers.dequantize import quantized_kind
from birnn.layers.weights import check

_TIMED_RUNS = 3


@dataclass
class Entry:
    name: str
    module: str
    on_kernels: bool
    precision: str
    reason: str = ""  # for a fallback
    calls: int | None = None  # in one run of the example
    share: float | None = None  # of the model's time


@dataclass
class Explanation:
    entries: list[Entry]
    seconds: float | None = None  # for one run of the example

    def __str__(self) -> str:
        if not self.entries:
            return "The model has no recurrent layer or cell."
        rows = [["name", "module", "runs on", "precision", "calls", "time", "why"]]
        for entry in self.entries:
            runner = "birnn" if entry.on_kernels else "PyTorch"
            timing = ("", "") if entry.share is None else (str(entry.calls), f"{entry.share:.0%}")
            rows.append([entry.name, entry.module, runner, entry.precision, *timing, entry.reason])
        if self.seconds is None:
            rows = [row[:4] + row[6:] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        if self.seconds is not None:
            share = sum(entry.share or 0 for entry in self.entries)
            lines.append(f"These take {share:.0%} of the model's {self.seconds * 1e3:.3g} ms.")
        return "\n".join(lines)

    __repr__ = __str__


def _stock_precision(module: nn.Module) -> str:
    if quantized_kind(module):
        dtype = getattr(module, "dtype", None) or module.weight_dtype
    else:
        dtype = next((weight.dtype for weight in module.parameters()), torch.float32)
    return str(dtype).removeprefix("torch.").removeprefix("q")


def _entry(name: str, module: nn.Module) -> Entry:
    entry = Entry(name, module._get_name(), False, _stock_precision(module))
    if not isinstance(module, Accelerated):
        entry.reason = why_passed_over(module) or "birnn.accelerate has not converted it"
    elif reason := check(module._kernel_design(), module._kernel_weights()):
        entry.reason = reason
    else:
        asked = "int8" if module._quantized else "float32"
        entry.on_kernels, entry.precision = True, precision_for(asked).name
        entry.reason = "" if entry.precision == asked else "this CPU has no int8 instruction"
    return entry


def _now() -> float:
    """Once a GPU has done all that it was given."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


@contextmanager
def _watched(module: nn.Module, entry: Entry) -> Iterator[None]:
    """Correct the entry by what the calls really do, and add their seconds to its share."""
    entry.calls, entry.share = 0, 0.0
    stock_precision, forward = _stock_precision(module), module.forward

    def timed(*arguments: Any, **options: Any) -> Any:
        start = _now()
        result = forward(*arguments, **options)
        entry.share = (entry.share or 0) + _now() - start
        entry.calls = (entry.calls or 0) + 1
        return result

    def note(outcome: Any) -> None:
        if isinstance(outcome, str):
            entry.on_kernels, entry.precision, entry.reason = False, stock_precision, outcome
        elif isinstance(outcome, gpu.Plan):
            entry.on_kernels, entry.reason = True, ""
        elif entry.on_kernels:
            entry.precision = outcome.precision.name

    before: dict[str, Any] = {
        name: vars(module)[name] for name in ("forward", "_watcher") if name in vars(module)
    }
    vars(module).update(forward=timed, _watcher=note, _shortcut=None)
    try:
        yield
    finally:
        del vars(module)["forward"], vars(module)["_watcher"]
        vars(module).update(before)


@contextmanager
def _left_as_found(model: nn.Module) -> Iterator[None]:
    """A run in training mode draws random numbers and moves running statistics."""
    buffers = [(buffer, buffer.clone()) for buffer in model.buffers() if model.training]
    with torch.random.fork_rng([]), torch.no_grad():
        try:
            yield
        finally:
            for buffer, before in buffers:
                buffer.copy_(before)


def _runner(model: nn.Module, example: Any) -> Callable[[], Any]:
    if isinstance(example, Mapping):
        return lambda: model(**example)
    if isinstance(example, tuple) and not isinstance(example, PackedSequence):
        return lambda: model(*example)
    return example if callable(example) else lambda: model(example)


def explain(model: nn.Module, example: Any = None) -> Explanation:
    """For each recurrent module: whether the kernels run it, in which precision, and if not, why.

    `example` is the model's input, a tuple or dictionary of its arguments, or a function that uses
    it. It is run four times without gradients, to add each module's share of the time.

    >>> print(birnn.explain(model, torch.randn(35, 2, 43)))
    """
    check_is_module(model, "explain")
    modules = [(module, _entry(name, module)) for name, module in recurrent_modules(model)]
    entries = [entry for _, entry in modules]
    if example is None:
        return Explanation(entries)
    run = _runner(model, example)
    with _left_as_found(model), ExitStack() as stack:
        run()  # compiles
        for module, entry in modules:
            if not isinstance(module, torch.jit.ScriptModule):
                stack.enter_context(_watched(module, entry))
        start = _now()
        for _ in range(_TIMED_RUNS):
            run()
        seconds = _now() - start
    for entry in entries:
        if entry.calls is not None and entry.share is not None:
            entry.calls, entry.share = entry.calls // _TIMED_RUNS, entry.share / seconds
        if entry.calls == 0:
            entry.reason = entry.reason or "the example never calls it"
    return Explanation(entries, seconds / _TIMED_RUNS)
