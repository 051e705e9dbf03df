"""Long work on standard error: a bar on a terminal, and a line now and then elsewhere."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

from birnn.cli.console import say
from birnn.storage import ModelFolder
from birnn.training.progress import Advance, Reporter
from birnn.training.schedule import Schedule

_QUIET_SECONDS = 1
_SECONDS_A_LINE = 20


class ConsoleReporter(Reporter):
    def say(self, message: str) -> None:
        say(message)

    @contextmanager
    def steps(self, unit: str) -> Iterator[Callable[[Schedule], None]]:
        if not sys.stderr.isatty():
            yield lambda schedule: _log(schedule, unit)
            return
        with _bar() as bar:
            task = bar.add_task("", total=1)
            yield lambda schedule: bar.update(
                task, completed=_done(schedule), description=_status(schedule, unit)
            )

    @contextmanager
    def counting(self, total: int, unit: str) -> Iterator[Advance]:
        with counting(total, unit) as advance:
            yield advance


@contextmanager
def counting(total: int | None, unit: str, *, bar: bool = True) -> Iterator[Advance]:
    """Gives a function for any thread to call with each amount done. Short work shows nothing."""
    started = shown = latest = time.monotonic()
    done, lock = 0.0, threading.Lock()
    display = _bar(transient=True) if bar and total and sys.stderr.isatty() else None
    task = display.add_task("", total=total) if display else TaskID(0)

    def status() -> str:
        if not total:
            return f"{done:,.0f} {unit}"
        return f"{done:,.0f} of {total:,} {unit}, {_time_left(latest - started, done / total)}"

    def advance(amount: float) -> None:
        nonlocal done, latest, shown
        with lock:
            now = time.monotonic()
            # Work arrives in batches, so the count is true to its time only before the next one.
            if not display and done and now - shown >= _SECONDS_A_LINE:
                say(status())
                shown = now
            done, latest = done + amount, now
            if display and done and now - started >= _QUIET_SECONDS:
                display.update(task, completed=done, description=status())
                display.start()

    try:
        yield advance
    finally:
        if display and display.live.is_started:
            display.stop()


@contextmanager
def following(unit: str) -> Iterator[Callable[[int, int], None]]:
    """`counting`, for work that tells how much is done and of how much."""
    with ExitStack() as stack:
        start = cache(lambda total: stack.enter_context(counting(total, unit)))
        counted = 0

        def follow(done: int, total: int) -> None:
            nonlocal counted
            start(total)(done - counted)
            counted = done

        yield follow


@contextmanager
def resumable(output: Path) -> Iterator[None]:
    """After Ctrl-C, say how to carry on."""
    try:
        yield
    except KeyboardInterrupt:
        if ModelFolder(output).checkpoint.exists():
            say("Stopped; the same command with --resume carries on")
        raise


def _bar(*, transient: bool = False) -> Progress:
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    return Progress(
        *columns, console=console, refresh_per_second=2, transient=transient, redirect_stdout=False
    )


def _time_left(seconds: float, done: float) -> str:
    return f"{timedelta(seconds=round(seconds * max(1 - done, 0) / done))} left"


def _log(schedule: Schedule, unit: str) -> None:
    if schedule.history and schedule.history[-1].step == schedule.step:
        say(f"{_done(schedule):4.0%}  step {schedule.step}, {_status(schedule, unit)}")


def _done(schedule: Schedule) -> float:
    return 1 if schedule.finished else schedule.done


def _status(schedule: Schedule, unit: str) -> str:
    left = _time_left(schedule.seconds, _done(schedule))
    if not schedule.history:
        return left
    return f"{left}, held out: {schedule.history[-1].held_out_loss:.3f} {unit}"
