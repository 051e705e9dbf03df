"""New processes, forks and the cache of compiled kernels."""

import os
import subprocess
import sys

import pytest
import torch
from reference import assert_matches, twins

PROGRAM = """
import sys, torch, birnn
torch.set_num_threads(4)
theirs, x = torch.nn.RNN(200, 300).requires_grad_(False), torch.randn(40, 1, 200)
expected = theirs(x)[0]
torch.testing.assert_close(birnn.accelerate(theirs)(x)[0], expected)
print("compiled" if "numba" in sys.modules else "cached")
"""


def start(**environment):
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    output, _ = process.communicate(timeout=200)
    assert process.returncode == 0
    return output.strip()


def test_processes_share_a_cold_cache_and_repair_a_damaged_one(tmp_path):
    racing = [start(BIRNN_CACHE=str(tmp_path)) for _ in range(3)]
    assert "compiled" in [finish(process) for process in racing]
    assert finish(start(BIRNN_CACHE=str(tmp_path))) == "cached"
    (file,) = (tmp_path / "kernels").iterdir()
    file.write_bytes(file.read_bytes()[:-100])
    assert finish(start(BIRNN_CACHE=str(tmp_path))) == "compiled"


def test_nowhere_to_write_and_fewer_threads_than_asked_for(tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder in a file
    blocked = start(BIRNN_CACHE=str(tmp_path / "file" / "cache"), OMP_THREAD_LIMIT="1")
    assert finish(blocked) == "compiled"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
@torch.no_grad()
def test_a_forked_data_loader_worker():
    torch.set_num_threads(2)
    ours, _ = twins("lstm", 60, 80)
    inputs = torch.randn(2, 20, 8, 60)
    expected = [ours(x)[0] for x in inputs]  # starts the threads that a fork leaves behind

    def in_worker(x):
        torch.set_num_threads(2)
        return ours(x)[0]

    options = {"num_workers": 1, "multiprocessing_context": "fork", "timeout": 60}
    loader = torch.utils.data.DataLoader(inputs, None, collate_fn=in_worker, **options)
    assert_matches(list(loader), expected)


def test_precompiling_spares_a_later_process_every_compilation(tmp_path, monkeypatch):
    monkeypatch.setenv("BIRNN_CACHE", str(tmp_path))

    def run(statement):
        program = f"import sys, torch, birnn; layer = birnn.GRU(3, 4); {statement}"
        subprocess.run([sys.executable, "-c", program], check=True, timeout=200)

    run("birnn.precompile(layer, training=True)")
    run(
        "x = torch.randn(40, 1, 3); layer(x, lengths=[9])[0].sum().backward();"
        "torch.autocast('cpu')(layer)(x)[0].sum().backward();"
        "birnn.accelerate(layer.requires_grad_(False), precision='int8')(x);"
        "assert 'numba' not in sys.modules"
    )
