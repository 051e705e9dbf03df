import errno
import json
import os

import numpy as np
import pytest
import torch

from birnn import InputError
from birnn.training.folder import ModelFolder
from birnn.training.weights import pack_weights, unpack_weights


def save(folder, value, finished=True):
    folder.save("toy", {"value": value}, {"array": np.full(3, value)}, finished)


def load(folder):
    with folder.open("toy") as (description, arrays):
        return description["value"], arrays["array"][0]


@pytest.fixture
def folder(tmp_path):
    folder = ModelFolder(tmp_path / "model")
    save(folder, 1)
    return folder


def test_a_new_model_leaves_nothing_of_the_old(folder):
    save(folder, 2)
    assert load(folder) == (2, 2)
    assert len(list(folder.path.iterdir())) == 2


@pytest.mark.parametrize("files_written", [0, 1])
def test_a_full_disk_leaves_the_old_model_whole(folder, monkeypatch, files_written):
    room = iter(range(files_written))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        save(folder, 2)
    assert load(folder) == (1, 1)
    assert not list(folder.path.glob(".*"))


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda description, weights: weights.unlink(), "is gone"),
        (lambda description, weights: weights.write_bytes(weights.read_bytes()[:-1]), "checksum"),
        (lambda description, weights: description.unlink(), "not a model folder"),
        (lambda description, weights: description.write_text("{"), "damaged"),
        (lambda description, weights: description.write_text("[]"), "damaged"),
        (lambda description, weights: edit(description, format_version=99), "upgrade birnn"),
        (lambda description, weights: edit(description, kind="tagger"), "is a tagger model"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder.path / "model.json", next(folder.path.glob("weights*")))
    with pytest.raises(InputError, match=message):
        load(folder)


def test_a_finished_model_is_replaced_only_when_asked(folder):
    with pytest.raises(InputError, match="--overwrite"):
        folder.check_writable(resume=False, overwrite=False)
    with pytest.raises(InputError, match="no unfinished training"):
        folder.check_writable(resume=True, overwrite=False)
    folder.check_writable(resume=False, overwrite=True)


def test_matrices_take_a_byte_a_weight_and_lose_little():
    generator = torch.Generator().manual_seed(0)
    rows = torch.randn(4, 50, generator=generator) * torch.tensor([[0], [1e-3], [1], [50]])
    packed = pack_weights({"matrix": rows, "bias": rows[2]})
    restored = unpack_weights(packed)
    assert packed["matrix"].dtype == np.int8
    assert torch.equal(restored["bias"], rows[2])
    assert ((restored["matrix"] - rows).abs() <= rows.abs().amax(1, keepdim=True) / 250).all()
