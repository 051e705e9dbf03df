"""Everything that an interrupted run needs to carry on, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import safetensors.torch
import torch
from safetensors import safe_open

from birnn.errors import InputError
from birnn.training.folder import ModelFolder
from birnn.training.schedule import Schedule


@dataclass
class Checkpoint:
    fingerprint: str  # of the training data
    settings: dict[str, Any]  # whatever the caller needs to rebuild the same run
    schedule: Schedule = field(default_factory=Schedule)
    tensors: dict[str, torch.Tensor] = field(default_factory=dict)

    def save(self, folder: ModelFolder) -> None:
        state = json.dumps([self.fingerprint, self.settings, asdict(self.schedule)])
        folder.write(folder.checkpoint, safetensors.torch.save(self.tensors, {"state": state}))

    @classmethod
    def load(cls, folder: ModelFolder) -> "Checkpoint":
        with folder.reporting_damage(), safe_open(folder.checkpoint, "pt") as file:
            fingerprint, settings, fields = json.loads(file.metadata()["state"])
            schedule, names = Schedule.from_json(fields), file.keys()
            return cls(fingerprint, settings, schedule, {n: file.get_tensor(n) for n in names})

    def check_data(self, fingerprint: str) -> None:
        if fingerprint != self.fingerprint:
            raise InputError(
                "the corpus, or the options for reading it, changed since this run began; "
                "restore them, or start again with --overwrite"
            )
