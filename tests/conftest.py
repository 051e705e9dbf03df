import os
import signal
import sys

import pytest
import torch
from hypothesis import HealthCheck, settings

from birnn.cli import main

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
