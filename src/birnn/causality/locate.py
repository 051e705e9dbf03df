"""Find the submodule that first lets the future in."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from birnn.causality.prober import Prober, Run, difference, largest_by_step, magnitude
from birnn.causality.runner import Outputs, named_tensors
from birnn.causality.search import Leak
from birnn.causality.timeline import Layouts, Timeline


class _Call(NamedTuple):
    module: nn.Module
    number: int  # a shared module is called many times


class _Site(NamedTuple):
    """One tensor going into or coming out of one call."""

    call: _Call
    is_output: bool
    name: str


_Visitor = Callable[[_Site, Tensor], None]


def locate(prober: Prober, leak: Leak, allowed: int) -> nn.Module | None:
    """The first module to return a past that moved, though the past it was given had not.

    Calls are taken as they finish, so a layer comes before the block around it. One whose leak
    never reaches the model's output, as in a branch used for training only, is passed over.
    """
    probe = leak.probe
    horizon = probe.cut - allowed  # steps before this one should not have moved
    baseline: dict[_Site, Tensor] = {}
    _trace(prober, probe.baseline, lambda site, tensor: baseline.update({site: tensor.clone()}))
    shapes = {site: tensor.shape for site, tensor in baseline.items()}
    layouts = Layouts(lambda short: _shapes(prober, short), prober.example, prober.time_dim, shapes)
    timelines = {site: _timeline(layouts, site, shapes[site], prober.length) for site in shapes}
    moved: list[_Site] = []

    def compare(site: _Site, tensor: Tensor) -> None:
        if (timeline := timelines.get(site)) and tensor.shape == shapes[site]:
            change = largest_by_step(difference(baseline[site], tensor), timeline.axis)
            early = change[timeline.steps < horizon]
            if early.any() and early.max() > prober.tolerance * magnitude(baseline[site], tensor):
                moved.append(site)

    def reaches_output(call: _Call) -> bool:
        def repair(site: _Site, tensor: Tensor) -> None:
            if site.call == call and site in moved and (timeline := timelines[site]):
                past = (timeline.steps < horizon).to(tensor.device)
                past = past.view(-1, *[1] * (tensor.ndim - 1 - timeline.axis))
                tensor.data = torch.where(past, baseline[site], tensor)

        changes = prober.compare(probe.varied.outputs, _trace(prober, probe.varied, repair))
        return bool(changes[leak.output][prober.timelines[leak.output].steps < horizon].any())

    _trace(prober, probe.varied, compare)
    inherited = {site.call for site in moved if not site.is_output}
    suspects = dict.fromkeys(site.call for site in moved if site.call not in inherited)
    return next((call.module for call in suspects if reaches_output(call)), None)


def _timeline(layouts: Layouts, site: _Site, shape: torch.Size, length: int) -> Timeline | None:
    axes = layouts.axes(site)
    if len(axes) != 1 or (stride := layouts.stride(site, axes[0])) is None:
        return None
    if layouts.merges_batch(site, axes[0]):
        return Timeline(0, stride, torch.arange(shape[0], device="cpu") % length)
    return Timeline.regular(axes[0], shape[axes[0]], stride)


def _shapes(prober: Prober, sequence: Tensor) -> dict[_Site, torch.Size]:
    shapes: dict[_Site, torch.Size] = {}
    hooks = _watching(prober, lambda site, tensor: shapes.update({site: tensor.shape}))
    prober.runner(sequence, hooks=hooks)
    return shapes


def _trace(prober: Prober, run: Run, visit: _Visitor) -> Outputs:
    hooks = _watching(prober, visit)
    return prober.runner(run.sequence, seed=run.seed, float64=prober.float64, hooks=hooks)


@contextmanager
def _watching(prober: Prober, visit: _Visitor) -> Iterator[None]:
    calls: Counter[nn.Module] = Counter()
    running: list[_Call] = []

    def before(module: nn.Module, args: Any, kwargs: Any) -> None:
        calls[module] += 1
        running.append(_Call(module, calls[module]))
        for name, tensor in named_tensors((args, kwargs)):
            visit(_Site(running[-1], False, name), tensor)

    def after(module: nn.Module, args: Any, output: Any) -> None:
        call = running.pop()
        for name, tensor in named_tensors(output):
            visit(_Site(call, True, name), tensor)

    with ExitStack() as hooks:
        for module in prober.runner.named_modules():
            if not isinstance(module, torch.jit.ScriptModule):  # these take no hooks
                hooks.enter_context(module.register_forward_pre_hook(before, with_kwargs=True))
                hooks.enter_context(module.register_forward_hook(after, always_call=True))
        yield
