"""Where to cut the sequence, and the search for the leak that reaches furthest."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import torch

from birnn.causality.prober import Probe, Prober, difference
from birnn.causality.timeline import Timeline
from birnn.errors import InputError

FEWEST_PROBES, MOST_PROBES = 48, 256
LARGE_MODEL, LARGE_MODEL_PROBES = 20_000_000, 16
PROBES_OF_A_LEAKY_MODEL = 32  # both ends of a long example, and some cuts between them
FLOAT64_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Leak:
    """Step `index` of `output` moved, though only inputs `lookahead` or more ahead of it did."""

    probe: Probe
    draw: int
    output: str
    index: int
    lookahead: int
    change: float  # the largest among the steps before the cut


def possible_cuts(timelines: dict[str, Timeline], length: int, lookahead: int) -> set[int]:
    """For each output step, the first input step that it may not see."""
    cuts = torch.cat([timeline.steps for timeline in timelines.values()]) + lookahead + 1
    return set(cuts[cuts < length].tolist())


def default_probes(cuts: int, parameters: int) -> int:
    """A count and not a time limit, so that the verdict is the same on every machine."""
    if parameters > LARGE_MODEL:
        return LARGE_MODEL_PROBES
    return min(max(cuts, FEWEST_PROBES), MOST_PROBES)


def plan_cuts(cuts: set[int], probes: int) -> list[int]:
    """One cut for each probe, latest first: the last cut shows the longest leaks."""
    ordered = sorted(cuts, reverse=True)
    if probes >= len(cuts):
        return list(islice(cycle(ordered), probes))
    # Padding goes wrong at the ends. Evenly spaced cuts could all fall between blocks.
    edge = min(8, probes // 4)
    head, middle = ordered[:edge], ordered[edge : len(cuts) - edge]
    return head + ordered[len(cuts) - edge :] + random.Random(0).sample(middle, probes - 2 * edge)


def find_leak(
    exact: Prober, plan: list[int], enough: float = math.inf
) -> tuple[Prober, Leak | None]:
    """The furthest-reaching leak, and the prober whose word was final.

    Most sound models keep their past bit for bit. When a bit moves, as it also does in a
    causal FFT convolution, the whole search is made again where rounding can be told apart.
    A leak that reaches past `enough` settles the verdict, and cuts the plan short.
    """
    if next(_longer_leaks(exact, plan), None) is None:
        return exact, None
    _require_repeatable(exact)
    prober = _in_float64(exact)
    if prober is None:
        prober, exact.tolerance = exact, _rounding_tolerance(exact)
    furthest = None
    for leak in _longer_leaks(prober, plan, enough):
        furthest = leak
    return prober, furthest


def _longer_leaks(prober: Prober, plan: list[int], enough: float = math.inf) -> Iterator[Leak]:
    """Yield leaks, each of which reaches further than the one before."""
    first_step = min(int(timeline.steps[0]) for timeline in prober.timelines.values())
    reach = 0
    for draw, cut in enumerate(plan):
        if reach > enough and draw >= PROBES_OF_A_LEAKY_MODEL:
            return
        leak = _leak_at(prober, cut, draw) if cut - first_step > reach else None
        if leak and leak.lookahead > reach:
            yield leak
            leak = _stretch(prober, leak)
            yield leak
            reach = leak.lookahead


def _stretch(prober: Prober, leak: Leak) -> Leak:
    """Bisect for the latest cut that the same output step still sees, such as its block's end."""
    present, unseen = leak.probe.cut - leak.lookahead, prober.length
    cut = leak.probe.cut + 1  # a leak that fades with distance ends here, with no search
    while cut < unseen:
        later = _leak_at(prober, cut, leak.draw)
        if later and cut - later.lookahead <= present:
            leak = later
        else:
            unseen = cut
        cut = (leak.probe.cut + unseen + 1) // 2
    return leak


def _leak_at(prober: Prober, cut: int, draw: int) -> Leak | None:
    probe = prober.probe(cut, draw)
    leaks = []
    for name, change in probe.changes.items():
        steps = prober.timelines[name].steps
        early = change[steps < cut]
        if early.any():
            index = int(early.nonzero()[0])
            lookahead = cut - int(steps[index])
            leaks.append(Leak(probe, draw, name, index, lookahead, float(early.max())))
    return max(leaks, key=lambda leak: leak.lookahead, default=None)


def _require_repeatable(prober: Prober) -> None:
    again = prober.runner(prober.example)
    for name in prober.timelines:
        output = prober.original.outputs[name]
        limit = _rounding_tolerance(prober) * prober.magnitudes[name]
        if output.shape != again[name].shape or difference(output, again[name]).max() > limit:
            raise InputError(
                f"The model's {name} differs between two calls with the same input and seed. "
                "Reset its state or its own random generator in a wrapper function."
            )


def _in_float64(exact: Prober) -> Prober | None:
    """A prober in float64, if the model runs there and still computes the same thing."""
    try:
        wide = Prober(
            exact.runner,
            exact.example,
            exact.time_dim,
            exact.timelines,
            float64=True,
            tolerance=FLOAT64_TOLERANCE,
        )
    except Exception:  # TorchScript, NumPy, integer kernels, a device without float64
        return None
    for name in exact.timelines:
        output, widened = exact.original.outputs[name], wide.original.outputs[name]
        if widened.shape != output.shape:
            return None
        # Rounding may flip a few discrete choices. Another code path moves far more.
        apart = difference(widened, output) > _epsilon(exact) ** 0.5 * exact.magnitudes[name]
        if apart.sum() > 0.05 * apart.numel():
            return None
    return wide


def _rounding_tolerance(prober: Prober) -> float:
    # Half-precision kernels add up in float32, so they err by fewer of their own units.
    return max(4 * _epsilon(prober), 32 * torch.finfo(torch.float32).eps)


def _epsilon(prober: Prober) -> float:
    """The coarsest precision in sight, and float32's at best."""
    tensors = [prober.example, *prober.original.outputs.values(), *prober.runner.parameters()]
    dtypes = {tensor.dtype for tensor in tensors if tensor.is_floating_point()}
    return max(torch.finfo(dtype).eps for dtype in dtypes | {torch.float32})
