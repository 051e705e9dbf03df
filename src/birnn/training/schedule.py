"""How far a run has come, how fast it should learn, and when it ends."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from birnn.errors import InputError

DEFAULT_MINUTES = 10.0
_WARM_UP_STEPS = 20
_STEADY_SHARE = 0.3  # of the run, before the rate starts its linear fall to zero
_EVALUATIONS = 20
_PATIENCE = 3
_COOL_DOWN_SHARE = 0.2


class Budget(NamedTuple):
    """A run ends at whichever comes first. None is no limit."""

    seconds: float | None
    steps: int | None

    @classmethod
    def of(cls, minutes: float | None, steps: int | None) -> "Budget":
        if minutes is not None and steps is not None:
            raise InputError("choose one of --minutes and --steps")
        if steps is not None:
            if steps < 1:
                raise InputError(f"--steps must be at least 1, not {steps}")
            return cls(None, steps)
        minutes = DEFAULT_MINUTES if minutes is None else minutes
        if not 0 < minutes < math.inf:
            raise InputError(f"--minutes must be above zero, not {minutes}")
        return cls(60 * minutes, None)

    def part(self, share: float) -> "Budget":
        steps = self.steps and max(1, round(share * self.steps))
        return Budget(self.seconds and share * self.seconds, steps)


class Evaluation(NamedTuple):
    step: int
    seconds: float
    training_loss: float
    held_out_loss: float


@dataclass
class Schedule:
    """The part of a run's state that is not tensors."""

    step: int = 0
    seconds: float = 0.0
    done: float = 0.0  # the share of the budget that is spent
    next_evaluation: float = 1 / _EVALUATIONS
    cool_down: tuple[int, int] | None = None  # its first and last step
    history: list[Evaluation] = field(default_factory=list)

    @property
    def best(self) -> Evaluation | None:
        """Of two that tie, the later."""
        return min(self.history[::-1], key=lambda e: e.held_out_loss, default=None)

    @property
    def finished(self) -> bool:
        return self.done >= 1 or self._warmth <= 0

    @property
    def evaluation_due(self) -> bool:
        return self.finished or self.done >= self.next_evaluation

    @property
    def rate(self) -> float:
        """The share of the full learning rate for the next step."""
        rising = min(1, (self.step + 1) / _WARM_UP_STEPS)
        return rising * min(1, (1 - self.done) / (1 - _STEADY_SHARE)) * self._warmth

    def advance(self, seconds: float, budget: Budget) -> None:
        self.step += 1
        self.seconds = seconds
        by_time = seconds / budget.seconds if budget.seconds else 0
        self.done = min(1, max(by_time, self.step / budget.steps if budget.steps else 0))

    def record(self, training_loss: float, held_out_loss: float, may_stall: bool) -> None:
        """When the loss stalls, a short cool-down collects what a falling rate can still gain."""
        self.history.append(Evaluation(self.step, self.seconds, training_loss, held_out_loss))
        self.next_evaluation = self.done + 1 / _EVALUATIONS
        stalled = self.best not in self.history[-_PATIENCE:]
        if may_stall and stalled and self.cool_down is None:
            self.cool_down = (self.step, self.step + math.ceil(_COOL_DOWN_SHARE * self.step))

    @property
    def _warmth(self) -> float:
        if self.cool_down is None:
            return 1
        first, last = self.cool_down
        return (last - self.step) / (last - first)
