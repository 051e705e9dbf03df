"""What a run tells whoever is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from birnn.training.schedule import Schedule


class Reporter:
    """Says nothing. The command line's subclass draws a progress bar."""

    def say(self, message: str) -> None:
        """One line of news."""

    @contextmanager
    def steps(self, unit: str) -> Iterator[Callable[[Schedule], None]]:
        """Gives a function to call after each step. `unit` is that of the losses."""
        yield lambda schedule: None

    @contextmanager
    def counting(self, total: int, unit: str) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with each amount done."""
        yield lambda amount: None
