"""How large a network should be for the time that it gets."""

import math
from typing import NamedTuple

from birnn.training.schedule import Budget

FEWEST_STEPS = 100


class Allowance(NamedTuple):
    """A network's own part of a run."""

    budget: Budget
    flops: float
    disk: float  # bytes

    def part(self, share: float, disk_share: float) -> "Allowance":
        return Allowance(self.budget.part(share), self.flops, self.disk * disk_share)

    def work(self) -> float:
        """Parameters times symbols read, for a budget of time."""
        return self.flops * (self.budget.seconds or 0) / 6

    def parameters(self, symbols_a_step: int, symbols_a_parameter: float) -> float:
        """As many as can each be given that many symbols to learn from."""
        if self.budget.steps:
            return self.budget.steps * symbols_a_step / symbols_a_parameter
        return math.sqrt(self.work() / symbols_a_parameter)
