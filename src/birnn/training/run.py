"""A training run of any kind of model, begun or resumed: its options, its plan and its stages."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch

from birnn.errors import InputError
from birnn.storage import ModelFolder, prefixed, section
from birnn.storage.lock import locked
from birnn.storage.saved import typed
from birnn.storage.weights import load_weights
from birnn.text import StrPath
from birnn.training import machines
from birnn.training.checkpoint import Checkpoint, State, saved_state
from birnn.training.loop import Rates, Task, Trainer
from birnn.training.options import Options
from birnn.training.progress import Reporter
from birnn.training.schedule import Budget, Schedule
from birnn.training.threads import sharing_cores

OwnOptions = TypeVar("OwnOptions", bound=Options)
Plan = TypeVar("Plan")

_FINISHED = "finished"  # in a checkpoint, the prefix of finished stages' weights


@dataclass
class Run(Generic[OwnOptions]):
    options: OwnOptions
    folder: ModelFolder
    machine: machines.Machine
    reporter: Reporter
    _checkpoint: Checkpoint
    _share_cores: Callable[[], None]
    _started: float = field(default_factory=time.monotonic)

    @property
    def budget(self) -> Budget:
        return self._checkpoint.state.budget

    def check_data(self, fingerprint: str) -> None:
        """Record what the run learns from. A resumed run refuses anything else."""
        state = self._checkpoint.state
        if state.fingerprint not in ("", fingerprint):
            raise InputError(
                "the corpus, or the held-out text, changed since this run began; "
                "restore it, or start again with --overwrite"
            )
        state.fingerprint = fingerprint

    def plan(self, kind: type[Plan], make: Callable[[], Plan]) -> Plan:
        """What the run decides at its start, as a dataclass. A resumed run reads it back."""
        state = self._checkpoint.state
        if state.plan is None:
            state.plan = self.machine.ask_leader(make)
            return state.plan
        with self.folder.reporting_damage():
            return typed(state.plan, kind)

    def loop_budget(self, seconds_after: float) -> Budget:
        """What is left for the stages, after all that went before and less what must follow."""
        state = self._checkpoint.state
        if state.seconds_before is None:
            state.seconds_before = self.machine.agree(time.monotonic() - self._started)
        if not (seconds := state.budget.seconds):
            return state.budget
        return Budget(max(seconds - state.seconds_before - seconds_after, seconds / 2), None)

    def train(
        self, stage: str, task: Task, budget: Budget, rates: Rates, *, may_stall: bool
    ) -> Schedule:
        """Leave the stage's best weights in the task's module, training only what is left to do."""
        checkpoint, state = self._checkpoint, self._checkpoint.state
        finished = section(checkpoint.tensors, _FINISHED)
        if stage in state.finished_stages:
            with self.folder.reporting_damage():
                load_weights(task.module, section(finished, stage))
            task.module.to(self.machine.device).eval()
            return state.finished_stages[stage]
        self._share_cores()
        trainer = Trainer(task, checkpoint, self.folder, self.machine, rates)
        with self.reporter.steps(task.unit) as show:

            def on_step(schedule: Schedule) -> None:
                show(schedule)
                self._share_cores()

            schedule = trainer.run(budget, self.options.seed, on_step, may_stall=may_stall)
        state.finished_stages[stage], state.schedule = schedule, Schedule()
        checkpoint.tensors = prefixed(_FINISHED, finished | prefixed(stage, trainer.best))
        return schedule


@contextmanager
def start_run(
    kind: str,
    options: type[OwnOptions],
    output: StrPath,
    *,
    minutes: float | None,
    steps: int | None,
    resume: bool,
    overwrite: bool,
    device: str | None,
    reporter: Reporter | None,
    **given: Any,
) -> Iterator[Run[OwnOptions]]:
    """Holds the folder for one run, and removes the checkpoint once the run has ended well.

    `given` are fields of `options`. None stands for the default, or on resuming for the recorded
    value. The caller's random state is kept.
    """
    given = {name: _storable(value) for name, value in given.items() if value is not None}
    folder, chosen, budget = ModelFolder(output), options(**given), Budget.of(minutes, steps)
    with machines.join(device) as machine, torch.random.fork_rng(devices=[]), ExitStack() as stack:

        def begin() -> Checkpoint:
            stack.enter_context(locked(folder.path))
            _check_nothing_is_lost(folder, resume=resume, overwrite=overwrite)
            return Checkpoint.load(folder) if resume else Checkpoint(State(kind, chosen, budget))

        checkpoint = machine.ask_leader(begin)
        state = checkpoint.state
        if state.kind != kind:
            raise InputError(f"{output} holds a {state.kind} model's training, not a {kind} one's")
        if resume:
            with folder.reporting_damage():
                state.options = typed(state.options, options).resumed_with(given)
            state.budget = budget if minutes or steps else state.budget
        reporter = reporter if reporter and machine.leads else Reporter()
        share_cores = stack.enter_context(sharing_cores())
        yield Run(state.options, folder, machine, reporter, checkpoint, share_cores)
        if machine.leads and saved_state(folder):
            folder.checkpoint.unlink()


def _storable(value: object) -> object:
    return str(Path(value).absolute()) if isinstance(value, os.PathLike) else value


def _check_nothing_is_lost(folder: ModelFolder, *, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise InputError("choose one of --resume and --overwrite")
    finished, unfinished = folder.holds_finished_model(), saved_state(folder) is not None
    if resume and not unfinished:
        raise InputError(f"{folder.path} holds no unfinished training to resume")
    if unfinished and not (resume or overwrite):
        raise InputError(f"{folder.path} holds unfinished training; --resume or --overwrite")
    if finished and not (resume or overwrite):
        raise InputError(f"{folder.path} already holds a model; --overwrite replaces it")
