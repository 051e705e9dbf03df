"""The sentences of a report."""

from collections.abc import Sequence

from torch import nn

from birnn.causality.prober import Prober
from birnn.causality.search import FLOAT64_TOLERANCE, Leak


def accusation(
    prober: Prober, leak: Leak, allowed: int, name: str, module: nn.Module | None
) -> str:
    extent = _steps(leak.lookahead) + " ahead"
    if leak.probe.cut == prober.length - 1 and leak.index == 0:
        extent += " (the whole example)"
    if allowed:
        extent += f", more than the {allowed} allowed"
    place = "the model's own code"
    if module is not None:
        place = f"{repr(name) if name else 'the top module itself'} ({type(module).__name__})"
    return (
        f"Not causal: the model sees {extent}, and the future first enters in {place}. "
        f"Changing the input from step {leak.probe.cut} on moved the past of {leak.output} by up "
        f"to {leak.change:.2g}, as far back as its step {leak.index}."
    )


def acquittal(lookahead: int, allowed: int, tried: int, possible: int) -> str:
    finding = "no output depended on a later input"
    if lookahead:
        finding = f"the model sees {_steps(lookahead)} ahead, within the {allowed} allowed"
    cuts = f"all {possible}" if tried == possible else f"{tried} of {possible}"
    return f"Causal: {finding} ({cuts} cut points tried)."


def caveats(prober: Prober, output: str, unchecked: Sequence[str]) -> list[str]:
    """What the verdict assumed and what it left out."""
    notes = []
    timeline = prober.timelines[output]
    if len(timeline.steps) != prober.length:
        notes.append(
            f"The {len(timeline.steps)} steps of {output} were aligned with the start of the "
            f"{prober.length} input steps, at a stride of {timeline.stride}."
        )
    if prober.tolerance > FLOAT64_TOLERANCE:
        notes.append(
            f"The model does not run alike in float64, so changes under {prober.tolerance:.0e} "
            "of the output's magnitude were put down to rounding."
        )
    if unchecked:
        more = f" and {len(unchecked) - 3} more" if len(unchecked) > 3 else ""
        notes.append(f"Not checked (no time axis, or constant): {', '.join(unchecked[:3])}{more}.")
    return notes


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
