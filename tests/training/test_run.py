"""What a run may do to its folder, and how it resumes."""

from dataclasses import dataclass, field

import pytest
import safetensors.torch
import torch

from birnn import InputError
from birnn.storage import ModelFolder
from birnn.training.checkpoint import Checkpoint, State
from birnn.training.machines import Machine
from birnn.training.options import Options
from birnn.training.plot import save_plot
from birnn.training.run import start_run
from birnn.training.schedule import Budget, Evaluation, Schedule


@dataclass(frozen=True)
class ToyOptions(Options):
    megabytes: float = 20
    word_share: float | None = None
    dev: str | None = field(default=None, compare=False)


def start(path, kind="toy", **given):
    usual = {"minutes": None, "steps": None, "resume": False, "overwrite": False, "reporter": None}
    return start_run(kind, ToyOptions, path, device="cpu", **usual | given)


@pytest.fixture
def stopped(tmp_path):
    state = State("toy", ToyOptions(seed=5, megabytes=3, dev="old"), Budget(None, 7), "corpus")
    Checkpoint(state, {"weights": torch.ones(3)}).save(ModelFolder(tmp_path))
    return tmp_path


def test_options_that_are_not_given_again_keep_their_values(stopped):
    with start(stopped, resume=True, seed=None, megabytes=3, dev="moved") as run:
        assert (run.options.seed, run.options.dev, run.budget.steps) == (5, "moved", 7)
    assert not list(stopped.iterdir())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"seed": 0}, "began with --seed 5 and cannot resume with --seed 0"),
        ({"megabytes": 20}, "began with --megabytes 3 and"),
        ({"word_share": 0.5}, "began without --word-share and"),
        ({"kind": "fill"}, "holds a toy model's training"),
        ({"resume": False}, "--resume or --overwrite"),
    ],
)
def test_a_changed_run_is_refused_by_name(stopped, given, cause):
    with pytest.raises(InputError, match=cause), start(stopped, **{"resume": True} | given):
        pass
    assert [file.name for file in stopped.iterdir()] == ["checkpoint.safetensors"]


def test_a_loaded_checkpoint_no_longer_needs_its_file(stopped):
    """Windows cannot replace a file that is mapped into memory."""
    folder = ModelFolder(stopped)
    tensors = Checkpoint.load(folder).tensors
    with folder.checkpoint.open("r+b") as file:
        file.write(bytes(folder.checkpoint.stat().st_size))
    assert tensors["weights"].tolist() == [1, 1, 1]


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    folder = tmp_path / "deep" / "model"
    with start(folder), pytest.raises(InputError, match="another training"), start(folder):
        pass
    with start(folder):
        pass
    assert not list(tmp_path.iterdir())


def test_a_finished_model_is_replaced_only_when_asked(tmp_path):
    ModelFolder(tmp_path).save("toy", {}, {}, finished=True)
    for given, cause in [({}, "--overwrite"), ({"resume": True}, "no unfinished training")]:
        with pytest.raises(InputError, match=cause), start(tmp_path, **given):
            pass
    with start(tmp_path, overwrite=True):
        pass


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.json", b'{"format": "layers-model", "finished": false}'),
        ("checkpoint.safetensors", safetensors.torch.save({"a": torch.ones(1)}, {"state": "1"})),
        ("checkpoint.safetensors", b"something else"),
    ],
    ids=["description", "tensors", "bytes"],
)
def test_overwrite_spares_what_birnn_did_not_write(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is .* move it"), start(tmp_path, overwrite=True):
        pass
    assert (tmp_path / name).read_bytes() == content


def test_a_plot_replaces_only_an_earlier_runs(tmp_path):
    (tmp_path / "loss.png").write_text("theirs")
    for _ in range(2):
        save_plot(ModelFolder(tmp_path), {"bits": Schedule(history=[Evaluation(1, 1, 1, 1)])})
    assert sorted(file.name for file in tmp_path.iterdir()) == ["loss-2.png", "loss.png"]
    assert (tmp_path / "loss.png").read_text() == "theirs"


def test_cuda_trains_without_autocast(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    assert not Machine(torch.device("cuda")).bf16
