"""The training loop, for any module that turns a batch into a loss."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import nn

from birnn.storage import ModelFolder, prefixed, section
from birnn.storage.weights import load_weights
from birnn.training.checkpoint import Checkpoint
from birnn.training.interrupts import deferred_interrupt
from birnn.training.machines import Machine
from birnn.training.muon import InnerLinear, Muon
from birnn.training.schedule import Budget, Schedule

Weights = dict[str, torch.Tensor]

SECONDS_BETWEEN_CHECKPOINTS = 30.0


class Task(Protocol):
    unit: str  # of its losses

    @property
    def module(self) -> nn.Module:
        """Called with a batch's items, it returns the loss."""

    def batch(self, index: int) -> tuple[Any, ...]:
        """The same batch whenever the index is the same, so that a run can be resumed."""

    def held_out_loss(self) -> float: ...

    def publish(self, weights: Weights) -> None:
        """Leave a usable model in the folder, in case the run never ends."""


@dataclass(frozen=True)
class Rates:
    recurrent: float = 0.012  # Muon, on the matrices of recurrent and inner linear layers
    other: float = 0.006  # AdamW
    weight_decay: float = 0.05
    coarse: bool = False  # Muon in bfloat16, where native: for batches so small that its cost shows


class Trainer:
    """Runs a task to the end of its budget, and leaves the best held-out weights in its module."""

    def __init__(
        self,
        task: Task,
        checkpoint: Checkpoint,
        folder: ModelFolder,
        machine: Machine,
        rates: Rates,
    ) -> None:
        self.task, self.checkpoint, self.folder, self.machine = task, checkpoint, folder, machine
        self.module = task.module.to(machine.device)
        self.optimizers = _optimizers(self.module, rates, machine)
        self.best: Weights = {}
        if checkpoint.state.schedule.step:
            with folder.reporting_damage():
                self._restore(checkpoint.tensors)

    def run(
        self, budget: Budget, seed: int, on_step: Callable[[Schedule], None], *, may_stall: bool
    ) -> Schedule:
        schedule, machine = self.checkpoint.state.schedule, self.machine
        replica = machine.replicate(self.module)
        saved = time.monotonic()
        started = saved - schedule.seconds
        losses = []
        with deferred_interrupt() as interrupted:
            while not schedule.finished:
                losses.append(self._step(replica, schedule, seed))
                schedule.advance(machine.agree(time.monotonic() - started), budget)
                if schedule.evaluation_due:
                    self._evaluate(schedule, float(np.mean(losses)), may_stall)
                    losses.clear()
                on_step(schedule)
                if interrupted() or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
                    saved = time.monotonic()
                    if interrupted():
                        raise KeyboardInterrupt
            self._save()
        self.module.load_state_dict(self.best)
        self.module.eval()
        return schedule

    def _step(self, replica: nn.Module, schedule: Schedule, seed: int) -> float:
        index = schedule.step * self.machine.processes + self.machine.rank
        torch.manual_seed(int(np.random.SeedSequence([seed, index]).generate_state(1)[0]))
        batch = [_moved(item, self.machine.device) for item in self.task.batch(index)]
        replica.train()
        with self.machine.on_tensor_cores():
            with self.machine.autocast():
                loss = replica(*batch)
            loss.backward()
        nn.utils.clip_grad_norm_(self.module.parameters(), 1.0, error_if_nonfinite=True)
        value = loss.item()  # now, so that a GPU updates the weights while the next batch is made
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = optimizer.defaults["lr"] * schedule.rate
            optimizer.step()
            optimizer.zero_grad()
        return value

    def _evaluate(self, schedule: Schedule, training_loss: float, may_stall: bool) -> None:
        self.module.eval()
        with torch.no_grad():
            loss = self.machine.ask_leader(self.task.held_out_loss)
        schedule.record(training_loss, loss, may_stall)
        if schedule.best is schedule.history[-1]:
            self.best = _copied(self.module.state_dict())

    def _save(self) -> None:
        if not self.machine.leads:
            return
        current = _copied(self.module.state_dict())
        tensors = {**prefixed("current", current), **prefixed("best", self.best)}
        for number, optimizer in enumerate(self.optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                tensors |= prefixed(f"optimizer{number}.{parameter}", _copied(state))
        self.checkpoint.tensors |= tensors
        self.checkpoint.save(self.folder)
        if not self.folder.holds_finished_model():
            self.task.publish(self.best or current)

    def _restore(self, tensors: Weights) -> None:
        load_weights(self.module, section(tensors, "current"))
        self.best = section(tensors, "best")
        for number, optimizer in enumerate(self.optimizers):
            saved = optimizer.state_dict()
            for parameter in saved["param_groups"][0]["params"]:
                if state := section(tensors, f"optimizer{number}.{parameter}"):
                    saved["state"][parameter] = state
            optimizer.load_state_dict(saved)


def _optimizers(module: nn.Module, rates: Rates, machine: Machine) -> list[torch.optim.Optimizer]:
    inner = [layer for layer in module.modules() if isinstance(layer, nn.RNNBase | InnerLinear)]
    matrices = [p for layer in inner for p in layer.parameters() if p.ndim == 2]
    taken = set(map(id, matrices))
    others = [p for p in module.parameters() if id(p) not in taken]
    return [
        Muon(matrices, rates.recurrent, rates.weight_decay, bf16=rates.coarse and machine.bf16),
        torch.optim.AdamW(
            others, rates.other, (0.9, 0.98), weight_decay=rates.weight_decay, fused=True
        ),
    ]


def _copied(tensors: Weights) -> Weights:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in tensors.items()}


def _moved(item: Any, device: torch.device) -> Any:
    return item.to(device) if isinstance(item, torch.Tensor) else item
