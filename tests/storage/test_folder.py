import errno
import json
import os
from dataclasses import dataclass

import numpy as np
import pytest
import torch

from birnn import InputError
from birnn.storage import ModelFolder
from birnn.storage.weights import pack_weights, unpack_weights


@dataclass
class Toy:
    value: int


def save(folder, value, finished=True):
    folder.save("toy", Toy(value), {"array": np.full(3, value)}, finished=finished)


def load(folder):
    with folder.open("toy") as saved:
        return saved.description(Toy).value, saved.arrays["array"][0]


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
        (lambda description, weights: edit(description, value=2), "model.json does not match"),
        (lambda description, weights: edit(description, format_version=2), "does not match"),
        (lambda description, weights: edit(description, description_sha256=None), "does not match"),
        (lambda description, weights: edit(description, finished="yes"), "bool.*finished"),
    ],
)
def test_damage_is_named(folder, damage, message):
    damage(folder.path / "model.json", next(folder.path.glob("weights*")))
    with pytest.raises(InputError, match=message):
        load(folder)


def test_a_wrongly_typed_field_of_an_old_format_is_named(folder):
    edit(folder.path / "model.json", format_version=2, description_sha256=None, value="1")
    with pytest.raises(InputError, match=r"damaged: Expected `int`, got `str` - at `\$.value`"):
        load(folder)


def test_other_line_ends_are_no_damage(folder):
    description = folder.path / "model.json"
    description.write_bytes(description.read_bytes().replace(b"\n", b"\r\n"))
    assert load(folder) == (1, 1)


def test_a_programming_error_is_not_called_damage(folder):
    with pytest.raises(TypeError), folder.open("toy") as saved:
        len(saved.version)


@pytest.mark.parametrize("name", ["bert-base-v1", "0123456789ab"])
def test_weights_of_the_users_own_are_spared(folder, name):
    (theirs := folder.path / f"weights-{name}.safetensors").write_text("theirs")
    save(folder, 2)
    assert theirs.read_text() == "theirs"


def test_matrices_take_a_byte_a_weight_and_lose_little():
    generator = torch.Generator().manual_seed(0)
    rows = torch.randn(4, 50, generator=generator) * torch.tensor([[0], [1e-3], [1], [50]])
    packed = pack_weights({"matrix": rows, "bias": rows[2]})
    restored = unpack_weights(packed)
    assert packed["matrix"].dtype == np.int8
    assert torch.equal(restored["bias"], rows[2])
    assert ((restored["matrix"] - rows).abs() <= rows.abs().amax(1, keepdim=True) / 250).all()
