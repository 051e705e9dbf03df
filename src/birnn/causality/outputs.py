"""Choose the outputs to check, and refuse those whose place in time is in doubt."""

from fractions import Fraction

from torch import Tensor

from birnn.causality.runner import Outputs, Runner
from birnn.causality.timeline import Layouts, Timeline
from birnn.errors import InputError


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
