"""Which calls the GPU kernel takes, and how it divides them among a GPU's multiprocessors."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from birnn.layers.design import Design
from birnn.layers.support import PLAIN_TYPES
from birnn.layers.weights import has_shapes

WARPS = 8  # of 32 threads, in a program
_HELD = 128 * 32 * WARPS  # weights that a program's registers have room for
_MOST_TURNS = 4  # sequences that a program takes one after another, before cuDNN is faster
_MOST_UNSLICED = 4  # programs for each multiprocessor, likewise
_FEWEST_STEPS = 8
# cuDNN has a persistent kernel too, for a narrow layer without lengths, and launches it sooner.
_NARROW, _FEWEST_STEPS_IF_NARROW = 128, 256
_MOST_WORDS = 1 << 31  # the kernel's indices have 32 bits


class Plan(NamedTuple):
    width: int  # the hidden size, rounded up to a power of two
    units: int  # of one program
    slices: int
    groups: int  # of sequences, which run side by side


def plan_for(
    design: Design, weights: Sequence[Tensor], x: Tensor, states: Sequence[Tensor], ragged: bool
) -> Plan | None:
    """None leaves the call to PyTorch. `x` is time-major, and fits the design and the states."""
    (steps, batch, _), device = x.shape, x.device
    if not ragged and design.hidden_size <= _NARROW and steps < _FEWEST_STEPS_IF_NARROW:
        return None
    plan, tensors = divide(design, steps, batch, _multiprocessors(device)), (x, *states, *weights)
    if not plan or torch.is_autocast_enabled("cuda"):
        return None
    if not all(type(t) in PLAIN_TYPES and t.dtype is torch.float32 for t in tensors):
        return None
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        return None
    if not all(t.device == device for t in tensors) or not all(map(Tensor.is_contiguous, weights)):
        return None
    return plan if has_shapes(design, weights) and _can_compile() else None


@lru_cache(maxsize=1024)
def divide(design: Design, steps: int, batch: int, multiprocessors: int) -> Plan | None:
    """Slices wait for each other, so every program needs a multiprocessor of its own."""
    hidden, gates, directions = design.hidden_size, design.cell.gates, design.directions
    words = max(steps, design.layers) * batch * directions * gates * hidden
    if design.proj_size or steps < _FEWEST_STEPS or not 0 < words < _MOST_WORDS:
        return None
    width = max(1 << (hidden - 1).bit_length(), 32)
    if gates * width * width <= _HELD:
        is_small = batch * directions <= _MOST_UNSLICED * multiprocessors
        return Plan(width, width, 1, batch) if is_small else None
    plans, units = [], WARPS
    while gates * width * units <= _HELD:
        slices = -(-hidden // units)
        plans += [Plan(width, units, slices, min(batch, multiprocessors // (slices * directions)))]
        units *= 2
    plan = max(plans, key=lambda plan: plan.groups, default=None)
    return plan if plan and plan.groups * _MOST_TURNS >= batch else None


@cache
def _multiprocessors(device: torch.device) -> int:
    """0 unless it is of NVIDIA's Hopper generation, the only one on which this has been run."""
    found = torch.cuda.get_device_properties(device)
    return found.multi_processor_count * (found.major == 9 and not torch.version.hip)


@cache
def _can_compile() -> bool:
    try:
        from triton.runtime import driver

        driver.active.get_current_target()
    except Exception:  # Windows has no Triton, and Triton needs a C compiler and Python's headers
        return False
    return True
