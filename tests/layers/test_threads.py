"""The ways to start threads that this platform's PyTorch does not use."""

import threading
from ctypes.util import find_library

import pytest
import torch
from reference import assert_same_function, twins

from birnn.layers import threads

SHAPES = [(True, 20, 30), (False, 30, 1)]  # directions and slices; a crew


@pytest.mark.parametrize(("bidirectional", "steps", "batch"), SHAPES)
def test_llvms_openmp_which_has_the_entry_points_of_windows(
    bidirectional, steps, batch, monkeypatch
):
    if not (library := find_library("omp")):
        pytest.skip("LLVM's OpenMP is not installed")
    monkeypatch.setenv("KMP_BLOCKTIME", "0")
    monkeypatch.setattr(threads, "_gnu", None)
    monkeypatch.setattr(threads, "openmp", threads.openmp_in(library))
    assert threads.openmp
    torch.set_num_threads(4)
    layers = twins("lstm", 200, 200, bidirectional=bidirectional)
    assert_same_function(*layers, torch.randn(steps, batch, 200))


@pytest.mark.parametrize(("bidirectional", "steps", "batch"), SHAPES)
def test_without_openmp_the_threads_are_kept(bidirectional, steps, batch, monkeypatch):
    monkeypatch.setattr(threads, "openmp", None)
    torch.set_num_threads(4)
    layers = twins("lstm", 200, 200, bidirectional=bidirectional)
    assert_same_function(*layers, torch.randn(steps, batch, 200))
    assert batch == 1 or any(thread.name.startswith("birnn") for thread in threading.enumerate())
