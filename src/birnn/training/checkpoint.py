"""Everything that an interrupted run needs to carry on, in one safetensors file."""

import json
from dataclasses import dataclass, field
from typing import Any

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from birnn.storage import ModelFolder
from birnn.storage.folder import foreign
from birnn.storage.saved import parse, typed
from birnn.training.schedule import Budget, Schedule

_KEY = "birnn"


@dataclass
class State:
    """`options` and `plan` are dataclasses of the kind of model, which `Run` types again."""

    kind: str
    options: Any
    budget: Budget
    fingerprint: str = ""  # of the training data
    plan: Any = None
    seconds_before: float | None = None  # spent before the first step
    finished_stages: dict[str, Schedule] = field(default_factory=dict)
    schedule: Schedule = field(default_factory=Schedule)  # of the stage under way


@dataclass
class Checkpoint:
    state: State
    tensors: dict[str, torch.Tensor] = field(default_factory=dict)

    def save(self, folder: ModelFolder) -> None:
        saved_state(folder)
        metadata = {_KEY: json.dumps(msgspec.to_builtins(self.state))}
        folder.write(folder.checkpoint, safetensors.torch.save(self.tensors, metadata))

    @classmethod
    def load(cls, folder: ModelFolder) -> "Checkpoint":
        with folder.reporting_damage():
            state = typed(parse(saved_state(folder) or ""), State)
        # Read, not mapped: Windows could not replace a file whose tensors are still in use.
        return cls(state, safetensors.torch.load(folder.checkpoint.read_bytes()))


def saved_state(folder: ModelFolder) -> str | None:
    """None if there is no checkpoint. Refuses one that birnn may not replace."""
    if not folder.checkpoint.exists():
        return None
    try:
        with safe_open(folder.checkpoint, "np") as file:
            return (file.metadata() or {})[_KEY]
    except (SafetensorError, KeyError):
        raise foreign(folder.checkpoint) from None
