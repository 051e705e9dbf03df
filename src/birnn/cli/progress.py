"""A training run on standard error: a bar on a terminal, a line for each evaluation elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from birnn.cli.console import say
from birnn.storage import ModelFolder
from birnn.training.progress import Reporter
from birnn.training.schedule import Schedule


class ConsoleReporter(Reporter):
    def say(self, message: str) -> None:
        say(message)

    @contextmanager
    def steps(self, unit: str) -> Iterator[Callable[[Schedule], None]]:
        if not sys.stderr.isatty():
            yield lambda schedule: _log(schedule, unit)
            return
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as bar:
            task = bar.add_task("", total=1)
            yield lambda schedule: bar.update(
                task, completed=_done(schedule), description=_status(schedule, unit)
            )


@contextmanager
def resumable(output: Path) -> Iterator[None]:
    """After Ctrl-C, say how to carry on."""
    try:
        yield
    except KeyboardInterrupt:
        if ModelFolder(output).checkpoint.exists():
            say("Stopped; the same command with --resume carries on")
        raise


def _log(schedule: Schedule, unit: str) -> None:
    if schedule.history and schedule.history[-1].step == schedule.step:
        say(f"{_done(schedule):4.0%}  step {schedule.step}, {_status(schedule, unit)}")


def _done(schedule: Schedule) -> float:
    return 1 if schedule.finished else schedule.done


def _status(schedule: Schedule, unit: str) -> str:
    done = _done(schedule)
    left = f"{timedelta(seconds=round(schedule.seconds * (1 - done) / done))} left"
    if not schedule.history:
        return left
    return f"{left}, held out: {schedule.history[-1].held_out_loss:.3f} {unit}"
