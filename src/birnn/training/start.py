"""What every training run does first."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from birnn.errors import InputError
from birnn.training import machines
from birnn.training.folder import ModelFolder
from birnn.training.progress import Reporter


@contextmanager
def start_run(
    folder: ModelFolder,
    reporter: Reporter | None,
    *,
    device: str | None,
    seed: int,
    resume: bool,
    overwrite: bool,
) -> Iterator[tuple[machines.Machine, Reporter]]:
    """Refuses a run that could not end well. The caller's random state is kept."""
    if not 0 <= seed < 2**63:
        raise InputError(f"--seed must be 0 to 2^63 - 1, not {seed}")
    with machines.join(device) as machine, torch.random.fork_rng(devices=[]):
        machine.ask_leader(lambda: folder.check_writable(resume=resume, overwrite=overwrite))
        yield machine, reporter if reporter and machine.leads else Reporter()
