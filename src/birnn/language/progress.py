"""Telling a caller how work is getting on."""

from collections.abc import Callable

Advance = Callable[[float], None]  # is called with each further amount that is done


def unheard(amount: float) -> None:
    """For a caller who does not ask."""


def scaled(advance: Advance, whole: float) -> Advance:
    """For a step that counts to 1, and is worth `whole` to its caller."""
    return lambda share: advance(share * whole)
