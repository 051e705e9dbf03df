"""What long work tells whoever is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from birnn.training.schedule import Schedule

Advance = Callable[[float], None]  # is called with each further amount that is done


def unheard(amount: float) -> None:
    """For a caller who does not ask."""


def scaled(advance: Advance, whole: float) -> Advance:
    """For a step that counts to 1, and is worth `whole` to its caller."""
    return lambda share: advance(share * whole)


class Reporter:
    """Says nothing. The command line's subclass draws a progress bar."""

    def say(self, message: str) -> None:
        """One line of news."""

    @contextmanager
    def steps(self, unit: str) -> Iterator[Callable[[Schedule], None]]:
        """Gives a function to call after each step. `unit` is that of the losses."""
        yield lambda schedule: None

    @contextmanager
    def counting(self, total: int, unit: str) -> Iterator[Advance]:
        """Gives a function to call with each amount done."""
        yield unheard
