"""The public leak check."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from torch import Tensor

from birnn.causality.locate import locate
from birnn.causality.prober import Prober
from birnn.causality.report import (
    CausalityReport,
    accusation,
    acquittal,
    caveats,
    measure_dependence,
)
from birnn.causality.runner import Runner
from birnn.causality.search import default_probes, find_leak, plan_cuts, possible_cuts
from birnn.causality.timeline import output_timelines
from birnn.errors import InputError


def check_causal(
    model: Callable[..., Any],
    example: Tensor,
    time_dim: int = 1,
    *,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    max_lookahead: int = 0,
    output_time_dim: int | None = None,
    stride: float | Fraction | None = None,
    probes: int | None = None,
) -> CausalityReport:
    """Say whether an output of `model(example, *args, **kwargs)` depends on a later input.

    The model is checked in the mode that it is in, and left as it was.

        >>> model = torch.nn.Sequential(torch.nn.Conv1d(4, 4, 5, padding="same"))
        >>> report = check_causal(model, torch.randn(1, 4, 32), time_dim=2)
        >>> report.causal, report.lookahead, report.module
        (False, 2, '0')

    Args:
        model: A module, or any function of a tensor.
        example: Real or complex values, or token ids.
        time_dim: The example's time axis.
        args, kwargs: Further arguments, the same in every call.
        max_lookahead: Input steps that the model may see ahead: a streaming model's latency.
        output_time_dim: The output's time axis, where it cannot be found.
        stride: Input steps per output step, where that cannot be found.
        probes: How many futures to try. By default one for each step, but 48 to 256;
            16 for a model of over 20 million parameters. A longer example that leaks gets 32.

    Raises:
        InputError: The check would prove nothing, as with one step or a constant output.
    """
    _require_sequence(model, example, time_dim)
    _require_options(args, max_lookahead, stride, probes)
    example, time_dim = example.detach().resolve_conj().clone(), time_dim % example.ndim
    runner = Runner(model, args, kwargs or {})
    with runner.preserving():
        outputs = runner(example)
        timelines = output_timelines(
            runner,
            example,
            outputs,
            time_dim=time_dim,
            output_time_dim=output_time_dim,
            stride=Fraction(stride).limit_denominator(10**6) if stride else None,
        )
        prober = Prober(runner, example, time_dim, timelines)
        prober.drop_constant_outputs()
        cuts = possible_cuts(prober.timelines, prober.length, max_lookahead)
        if not cuts:
            raise InputError(
                f"No output has a future to see in {prober.length} steps with "
                f"max_lookahead={max_lookahead}. Give a longer example."
            )
        cuts |= possible_cuts(prober.timelines, prober.length, 0)
        parameters = sum(parameter.numel() for parameter in runner.parameters())
        plan = plan_cuts(cuts, probes or default_probes(len(cuts), parameters))
        is_sample = probes is None and len(plan) < len(cuts)
        prober, leak = find_leak(prober, plan, max_lookahead if is_sample else math.inf)

        lookahead, name = leak.lookahead if leak else 0, None
        if leak and lookahead > max_lookahead:
            module = locate(prober, leak, max_lookahead)
            name = "" if module is None else runner.named_modules()[module]
            verdict = accusation(prober, leak, max_lookahead, name, module)
        else:
            verdict = acquittal(lookahead, max_lookahead, len(set(plan)), len(cuts))

    checked = tuple(prober.timelines)
    unchecked = tuple(output for output in outputs if output not in checked)
    shown = leak.output if leak else checked[0]
    return CausalityReport(
        causal=name is None,
        lookahead=lookahead,
        module=name,
        checked=checked,
        unchecked=unchecked,
        tolerance=prober.tolerance,
        summary=" ".join([verdict, *caveats(prober, shown, unchecked)]),
        _measure=partial(measure_dependence, prober, shown),
    )


def assert_causal(
    model: Callable[..., Any], example: Tensor, time_dim: int = 1, **options: Any
) -> CausalityReport:
    """`check_causal` for a test suite: a leak raises AssertionError with the report's words."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check_causal(model, example, time_dim, **options)
    if not report.causal:
        raise AssertionError(str(report))
    return report


def _require_sequence(model: object, example: object, time_dim: int) -> None:
    if not callable(model):
        raise InputError(f"The model must be a module or a function, not {type(model).__name__}.")
    if not isinstance(example, Tensor):
        raise InputError(
            f"The example must be one tensor, not {type(example).__name__}. "
            "Pass the model's other arguments in args= and kwargs=."
        )
    shape = tuple(example.shape)
    if not -example.ndim <= time_dim < example.ndim:
        raise InputError(f"The example {shape} has no axis time_dim={time_dim}.")
    if shape[time_dim] < 2 or not example.numel():
        raise InputError(
            f"The example {shape} needs values at two or more steps along time_dim={time_dim}."
        )
    if not example.isfinite().all():
        raise InputError("The example holds NaN or infinity. Give one with finite values.")


def _require_options(
    args: object, max_lookahead: int, stride: float | Fraction | None, probes: int | None
) -> None:
    if not isinstance(args, list | tuple):
        raise InputError(f"args must be a tuple of arguments, not {type(args).__name__}.")
    if max_lookahead < 0:
        raise InputError(f"max_lookahead must be 0 or more, not {max_lookahead}.")
    if stride is not None and not 1e-6 <= stride < math.inf:
        raise InputError(f"stride must be a positive number, not {stride}.")
    if probes is not None and probes < 1:
        raise InputError(f"probes must be 1 or more, not {probes}.")
