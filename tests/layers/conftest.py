import pytest
import torch

from birnn.errors import InputError
from birnn.kernels.cpu import this_cpu
from birnn.kernels.precisions import precision_for
from birnn.layers import memory
from birnn.layers.prepare import prepare
from birnn.layers.sweeps import sweepers


def forget_calls():
    prepare.cache_clear()
    sweepers.cache_clear()


@pytest.fixture(autouse=True)
def seeded():
    threads = torch.get_num_threads()
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def instruction_set(request, monkeypatch):
    """Compile for the named instruction set, or for this CPU's own given ""."""

    def forget():
        this_cpu.cache_clear()
        precision_for.cache_clear()

    monkeypatch.setenv("BIRNN_CPU", request.param)
    forget()
    try:
        this_cpu()
    except InputError as error:
        pytest.skip(str(error))
    yield
    forget()


@pytest.fixture
def no_stock_operator(monkeypatch):
    """Call this to make any later use of PyTorch's recurrent operators fail."""

    def forbid():
        for name in ("lstm", "gru", "rnn_tanh", "rnn_relu"):
            for operator in (name, f"{name}_cell"):
                monkeypatch.setattr(torch._VF, operator, None, raising=False)
                monkeypatch.setattr(torch, operator, None)

    return forbid


@pytest.fixture(autouse=True)
def poisoned_buffers(monkeypatch):
    """New memory is often zero, which would hide a read of what was never written."""

    def poisoned(allocate):
        def run(*arguments):
            buffer = allocate(*arguments)
            buffer.numpy().fill(torch.nan)
            return buffer

        return run

    def scratch(words):
        room = memory.Room(words)
        room.floats.fill(torch.nan)
        return room

    for name in ("_small", "_large"):
        monkeypatch.setattr(memory, name, poisoned(getattr(memory, name)))
    monkeypatch.setattr(memory, "scratch", scratch)
    forget_calls()
    yield
    forget_calls()
