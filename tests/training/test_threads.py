from types import SimpleNamespace

import pytest
import torch

from birnn.training import threads


@pytest.fixture
def others_use(monkeypatch):
    """On a made-up machine of four cores, lets a second pass in which others use so many."""
    spent = SimpleNamespace(clock=0.0, own=0.0, busy=0.0)
    clocks = SimpleNamespace(monotonic=lambda: spent.clock, process_time=lambda: spent.own)

    def cpu_times(percpu):
        return [SimpleNamespace(user=spent.busy / 4, system=0)] * 4

    def wait(cores):
        own = min(torch.get_num_threads(), 4 - cores)
        spent.clock, spent.own, spent.busy = (
            spent.clock + 1,
            spent.own + own,
            spent.busy + own + cores,
        )

    monkeypatch.setattr(threads, "time", clocks)
    monkeypatch.setattr("psutil.cpu_times", cpu_times)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(4), raising=False)
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    own_threads = torch.get_num_threads()
    torch.set_num_threads(3)
    yield wait
    torch.set_num_threads(own_threads)


def test_threads_follow_the_free_cores(others_use):
    with threads.sharing_cores() as adjust:
        for cores, expected in [(0.3, 3), (1, 3), (2.1, 2), (3.8, 1), (0, 3), (3, 1)]:
            others_use(cores)
            adjust()
            assert torch.get_num_threads() == expected
    assert torch.get_num_threads() == 3


def test_a_number_that_the_user_set_stands(others_use, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with threads.sharing_cores() as adjust:
        others_use(3.8)
        adjust()
        assert torch.get_num_threads() == 3
