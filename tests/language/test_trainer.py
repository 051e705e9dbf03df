import errno
import os
import random
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from birnn import Filler, InputError
from birnn.fill import train
from birnn.training.progress import Reporter

STEPS = 12
KILLED_AT_A_SAVE = """
import os, signal, sys
from birnn.fill import train
from birnn.training import loop

loop.SECONDS_BETWEEN_CHECKPOINTS = 0
saves = iter(range(13))
os.fsync = lambda _: next(saves, None) is None and os.kill(os.getpid(), signal.SIGKILL)
train(sys.argv[1], sys.argv[2], steps=int(sys.argv[3]))
"""


class Log(Reporter):
    def __init__(self):
        self.text = ""

    def say(self, message):
        self.text += message + "\n"


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def reference(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    train(corpus, folder, steps=STEPS)
    return folder


def test_a_seed_repeats_exactly(corpus, reference, tmp_path):
    train(corpus, tmp_path, steps=STEPS)
    assert files(tmp_path) == files(reference)
    with pytest.raises(InputError, match="--overwrite"):
        train(corpus, tmp_path, steps=STEPS, seed=1)
    train(corpus, tmp_path, steps=STEPS, seed=1, overwrite=True)
    assert files(tmp_path).keys() != files(reference).keys()


def test_the_folder_holds_no_path(corpus, reference):
    assert sorted(path.suffix for path in reference.iterdir()) == [".json", ".png", ".safetensors"]
    for content in files(reference).values():
        assert corpus.parent.name.encode() not in content


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_killed_run_leaves_a_model_and_resumes(corpus, reference, tmp_path):
    command = [sys.executable, "-c", KILLED_AT_A_SAVE, corpus, tmp_path / "model", str(STEPS)]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    unfinished = Filler.from_pretrained(tmp_path / "model")
    assert not unfinished.model.finished
    assert unfinished.fill("The ____ barks").filled == "The dog barks"

    changed = tmp_path / "changed.txt"
    changed.write_bytes(corpus.read_bytes().replace(b"cat", b"act", 1))
    with pytest.raises(InputError, match="changed since"):
        train(changed, tmp_path / "model", resume=True)
    with pytest.raises(InputError, match="--resume"):
        train(corpus, tmp_path / "model", steps=STEPS)

    resumed = train(corpus, tmp_path / "model", resume=True)
    assert resumed.model.finished
    left = files(tmp_path / "model")
    assert left.keys() == files(reference).keys()
    assert left["model.json"] == files(reference)["model.json"]


def test_a_full_disk_spares_the_model_being_replaced(corpus, reference, tmp_path, monkeypatch):
    saves = iter(range(5))

    def fsync(_):
        if next(saves, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    shutil.copytree(reference, tmp_path, dirs_exist_ok=True)
    with monkeypatch.context() as patch:
        patch.setattr("birnn.training.loop.SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match="No space"):
            train(corpus, tmp_path, steps=STEPS, seed=1, overwrite=True)
    assert files(reference).items() < files(tmp_path).items()
    assert train(corpus, tmp_path, resume=True).model.training["seed"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_learn_what_one_does(corpus, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    options = f"--steps={2 * STEPS}", "--word-share=0.5", "--device=cpu"
    birnn = ["-m", "birnn", "train", corpus, "-o", tmp_path / "two", *options]
    done = subprocess.run(
        [sys.executable, *torchrun.split(), *birnn],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("in 2 processes") == 2  # once for each network
    train(corpus, tmp_path / "one", steps=2 * STEPS, word_share=0.5, device="cpu")
    one, two = (
        Filler.from_pretrained(tmp_path / name).model.training["held_out"]
        for name in ("one", "two")
    )
    # Without averaged gradients the two differ by about 0.004.
    assert two["bits a character"] == pytest.approx(one["bits a character"], abs=0.002)
    assert two["bits a word"] == pytest.approx(one["bits a word"], abs=0.05)


def test_a_page_trains_in_the_default_time_and_is_called_little(sentences, tmp_path):
    (tmp_path / "page.txt").write_text("\n".join(sentences[:40]), "utf-8")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7")
    log = Log()
    filler = train(tmp_path, tmp_path / "model", reporter=log)
    assert filler.fill("The ____ barks").filled == "The dog barks"
    for news in ("page.txt", "scan.pdf is a PDF", "little text"):
        assert news in log.text


def test_ten_thousand_characters_above_the_basic_plane(tmp_path):
    characters = [chr(0x20000 + number) for number in range(10_000)]
    words = ["".join(characters[start : start + 4]) for start in range(0, 10_000, 4)] * 3
    random.Random(0).shuffle(words)
    lines = ("".join(words[start : start + 5]) for start in range(0, len(words), 5))
    (tmp_path / "corpus.txt").write_text("\n".join(lines), "utf-8")
    filler = train(tmp_path / "corpus.txt", tmp_path / "model", steps=2, megabytes=1)
    assert sum(map(len, files(tmp_path / "model").values())) <= 10**6
    word = "".join(characters[-4:])
    assert filler.fill(f"{word[0]}□□{word[3]}", gap_char="□").filled == word


def test_given_held_out_text_is_never_trained_on(corpus, tmp_path):
    shutil.copy(corpus, tmp_path)
    (tmp_path / "dev.txt").write_text("The dog barks at the zebra by the mill.\n", "utf-8")
    filler = train(tmp_path, tmp_path / "model", steps=2, dev=tmp_path / "dev.txt")
    assert "z" not in filler.model.script.characters
    assert filler.model.training["characters"] == len(corpus.read_text("utf-8")) + 2
