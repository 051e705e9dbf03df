import signal
from itertools import count

import pytest
import torch
from torch import nn

from birnn import InputError
from birnn.storage import ModelFolder
from birnn.training import machines
from birnn.training.checkpoint import Checkpoint, State
from birnn.training.loop import Rates, Trainer
from birnn.training.muon import InnerLinear, Muon, orthogonalize
from birnn.training.schedule import Budget


class Regression(nn.Module):
    """Both the module and the task. `losses` stand in for its held-out loss."""

    def __init__(self, losses):
        super().__init__()
        torch.manual_seed(0)
        self.layers = nn.Sequential(InnerLinear(4, 8), nn.Dropout(0.1), nn.Linear(8, 1))
        self.losses, self.evaluated = losses, []

    @property
    def module(self):
        return self

    def forward(self, inputs):
        return (self.layers(inputs) - inputs[:, :1]).square().mean()

    def batch(self, index):
        return (torch.randn(16, 4, generator=torch.Generator().manual_seed(index)),)

    def held_out_loss(self):
        self.evaluated.append(self.weights())
        return next(self.losses)

    def publish(self, weights):
        pass

    def weights(self):
        return nn.utils.parameters_to_vector(self.parameters()).detach()


def run(task, path, steps, checkpoint=None, on_step=lambda schedule: None, may_stall=False):
    machine = machines.Machine(torch.device("cpu"))
    checkpoint = checkpoint or Checkpoint(State("toy", None, Budget(None, steps)))
    trainer = Trainer(task, checkpoint, ModelFolder(path), machine, Rates())
    return trainer.run(Budget(None, steps), 0, on_step, may_stall=may_stall)


def test_the_loss_falls(tmp_path):
    history = run(Regression(count(0, -1)), tmp_path, 100).history
    assert history[-1].training_loss < history[0].training_loss / 5


def test_the_best_weights_are_kept(tmp_path):
    task = Regression(abs(number - 2) for number in count())
    assert run(task, tmp_path, 40).step == 40
    assert torch.equal(task.weights(), task.evaluated[2])
    assert not torch.equal(task.weights(), task.evaluated[-1])


def test_a_stalled_run_ends_early(tmp_path):
    assert run(Regression(count()), tmp_path, 100, may_stall=True).step < 40


@pytest.fixture
def in_the_foreground():
    """A shell starts background jobs with Ctrl-C ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_loses_nothing(tmp_path, in_the_foreground):
    whole, resumed = Regression(count(0, -1)), Regression(count(-100, -1))
    run(whole, tmp_path / "whole", 30)

    def interrupt(schedule):
        if schedule.step == 13:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run(Regression(count(0, -1)), tmp_path, 30, on_step=interrupt)
    checkpoint = Checkpoint.load(ModelFolder(tmp_path))
    assert checkpoint.state.schedule.step == 13
    run(resumed, tmp_path, 30, checkpoint)
    assert torch.equal(resumed.weights(), whole.weights())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("shape", [(64, 16), (16, 64)])
def test_muon_evens_out_singular_values(shape, dtype):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=generator), full_matrices=False)
    evened = orthogonalize((left * torch.logspace(2, 0.5, 16) @ right).to(dtype)).float()
    values = (left.T @ evened @ right.T).diagonal()
    assert 0.6 < values.min() < values.max() < 1.25


@pytest.mark.parametrize(("minutes", "steps"), [(1, 1), (0, None), (float("nan"), None), (None, 0)])
def test_bad_budgets_are_refused(minutes, steps):
    with pytest.raises(InputError):
        Budget.of(minutes, steps)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="cuda")
def test_muon_takes_the_same_steps_on_a_gpu():
    starts, gradients, ends = torch.randn(2, 48, 16), torch.randn(3, 2, 48, 16), []
    for device in ("cpu", "cuda"):
        matrices = [start.to(device, copy=True) for start in starts]
        optimizer = Muon(matrices, 0.1, 0, bf16=False)
        for step in gradients:
            for matrix, gradient in zip(matrices, step, strict=True):
                matrix.grad = gradient.to(device)
            optimizer.step()
        ends.append(torch.stack(matrices).cpu())
    torch.testing.assert_close(*ends, atol=1e-3, rtol=0)


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_a_missing_device_is_named(device):
    with pytest.raises(InputError, match=device), machines.join(device):
        pass
