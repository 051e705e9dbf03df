"""Where training runs: the device, its precision, and the other processes under torchrun."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import torch.distributed as distributed
from torch import nn

from birnn import layers
from birnn.errors import InputError
from birnn.kernels.cpu import this_cpu

Value = TypeVar("Value")

# Only for choosing a model's size, which must not depend on a noisy measurement.
_FLOPS_OF_A_LANE = 7e9
_CORES_THAT_HELP = 8
_FLOPS_OF_A_MULTIPROCESSOR = 7.5e10  # of which an H100 has 132, and a laptop's GPU about 30
_FLOPS_OF_ANOTHER_GPU = 3e12


@dataclass(frozen=True)
class Machine:
    device: torch.device
    rank: int = 0
    processes: int = 1

    def __str__(self) -> str:
        precision = " with bfloat16" if self.bf16 else ""
        team = f" in {self.processes} processes" if self.processes > 1 else ""
        return f"{self.device}{precision}{team}"

    @property
    def leads(self) -> bool:
        """Only the leading process reports, keeps time and writes files."""
        return self.rank == 0

    @property
    def bf16(self) -> bool:
        """Never on CUDA, where autocast runs cuDNN's LSTM in float16 whatever is asked for.

        Small gradients would vanish. In float32, cuDNN still uses the tensor cores, through TF32.
        """
        return self.device.type == "cpu" and layers.bf16_pays()

    @property
    def flops(self) -> float:
        """A rough rate of arithmetic for all the processes together."""
        if self.device.type == "cuda":
            count = torch.cuda.get_device_properties(self.device).multi_processor_count
            return count * _FLOPS_OF_A_MULTIPROCESSOR * self.processes
        if self.device.type != "cpu":
            return _FLOPS_OF_ANOTHER_GPU * self.processes
        cores = min(torch.get_num_threads(), _CORES_THAT_HELP) * (1.5 if self.bf16 else 1)
        lanes = max(this_cpu().instructions.register_lanes, 8)  # narrower ones have more pipes
        return cores * lanes * _FLOPS_OF_A_LANE * self.processes

    def autocast(self) -> torch.autocast:
        return torch.autocast("cpu", torch.bfloat16, enabled=self.bf16)

    @contextmanager
    def on_tensor_cores(self) -> Iterator[None]:
        """Lets a GPU's other products round to TF32, as cuDNN's do. Muon's must not."""
        products = torch.backends.cuda.matmul
        before = products.fp32_precision
        products.fp32_precision = "tf32" if self.device.type == "cuda" else before
        try:
            yield
        finally:
            products.fp32_precision = before

    def replicate(self, module: nn.Module) -> nn.Module:
        """The module with its gradients averaged over the processes."""
        return nn.parallel.DistributedDataParallel(module) if self.processes > 1 else module

    def agree(self, value: Value) -> Value:
        """The leading process's value."""
        box = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(box)
        return box[0]

    def ask_leader(self, function: Callable[[], Value]) -> Value:
        """Call it in the leading process alone. All get its result, or its refusal."""
        outcome: Any = None
        try:
            outcome = function() if self.leads else None
        except InputError as refusal:
            outcome = refusal
        if isinstance(outcome := self.agree(outcome), InputError):
            raise outcome
        return outcome


@contextmanager
def join(device: str | None) -> Iterator[Machine]:
    """This process's place in the run. The default device is a CUDA GPU, if there is one."""
    chosen = usable_device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Machine(chosen)
        return
    if chosen.type == "cuda":
        chosen = usable_device(f"cuda:{os.environ.get('LOCAL_RANK', '0')}")
        torch.cuda.set_device(chosen)
    distributed.init_process_group("nccl" if chosen.type == "cuda" else "gloo")
    try:
        yield Machine(chosen, distributed.get_rank(), distributed.get_world_size())
        # A process that exits right after a broadcast can abort, and torchrun then ends the leader.
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


def usable_device(name: str) -> torch.device:
    try:
        torch.ones(1, device=name).item()
    except Exception:  # each backend has its own kind
        raise InputError(f"the device {name!r} is not available here; try cpu") from None
    return torch.device(name)
