import os
import random
import signal
import sys

import pytest
import torch
from hypothesis import HealthCheck, settings

from birnn.cli import main
from birnn.fill import train

SOUNDS = {"cat": "purrs", "dog": "barks", "owl": "hoots", "hen": "clucks", "wolf": "howls"}
PLACES = ["mill", "office", "café", "river", "farmer's gate", "old barn", "wood", "church"]
TIMES = ["at dawn", "at noon", "at night", "all day", "in spring", "in the rain", "once more"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Kernels that the tests compile stay with the checkout, out of the user's own cache.
    os.environ.setdefault("BIRNN_CACHE", str(config.rootpath / ".pytest_cache" / "birnn"))
    # Runs that must repeat exactly keep their threads, however busy the machine is.
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    # A job that a shell starts in the background ignores Ctrl-C, which some tests press.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def run_birnn(monkeypatch, capfdbinary):
    """Runs a command. Gives its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["birnn", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *(stream.decode() for stream in capfdbinary.readouterr())

    return run


@pytest.fixture(scope="session")
def sentences():
    """An animal and its sound each give the other away, so both sides of a gap matter."""
    draw = random.Random(0).choice
    return [
        f"The {animal} {SOUNDS[animal]} {draw(['by', 'near'])} the {draw(PLACES)} {draw(TIMES)}."
        for animal in list(SOUNDS) * 120
    ]


@pytest.fixture(scope="session")
def corpus(sentences, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "animals.txt"
    path.write_text("\n".join(sentences), "utf-8")
    return path


@pytest.fixture(scope="session")
def filler(corpus):
    return train(corpus, corpus.with_name("model"), steps=100)


@pytest.fixture(autouse=True)
def _own_threads():
    """`--jobs` lowers a process's threads, and results are rounded by their number."""
    before = torch.get_num_threads()
    yield
    if torch.get_num_threads() != before:
        torch.set_num_threads(before)
