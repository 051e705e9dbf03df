"""Time, the hardware's peak, and memory."""

import ctypes
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import torch
from contenders import Run, inferring, training
from shapes import Shape

import birnn

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from malloc.h


def keep_freed_memory() -> None:
    """By default glibc hands large blocks back, and PyTorch then spends up to half its time on
    page faults. Each peer is to be at its best."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_MAX, 0)
    mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def _median_seconds(run: Run, duration: float, patience: float = 0) -> float:
    """Without the first call, unless it is very long. `patience` is spent on getting 20 calls."""
    with run.setting():
        call, times = run.call, [time.perf_counter()]
        while times[-1] - times[0] < (0.5 if len(times) <= 2 else duration) or (
            len(times) <= 20 and times[-1] - times[0] < patience
        ):
            call()
            times.append(time.perf_counter())
    seconds = np.diff(times)
    return float(np.median(seconds[len(seconds) > 1 :]))


def interleaved(runs: dict[str, Run], rounds: int, duration: float) -> dict[str, float]:
    """Each run's median seconds. They take turns, so that a busy host slows them alike."""
    medians: dict[str, list[float]] = {name: [] for name in runs}
    on_pytorch = [name for name in runs if name.startswith(("birnn", "PyTorch"))]
    pools = [name for name in runs if name not in on_pytorch[:-1] and "one thread" not in name]
    for _ in range(rounds):
        for name, run in runs.items():
            # A thread that has just woken may share a core for its first calls.
            medians[name].append(_median_seconds(run, duration, 0.08 * (len(pools) > 1)))
            if name in pools and len(pools) > 1:
                time.sleep(0.04)  # its threads are still spinning
    return {name: statistics.median(values) for name, values in medians.items()}


@cache
def _multiply_adds() -> tuple[Callable[[int, int], int], int]:
    """A loop of nothing but multiply-adds between registers, and its operations a turn."""
    from numba import njit

    from birnn.kernels.cpu import LANES, this_cpu
    from birnn.kernels.intrinsics import generated
    from birnn.kernels.vector import Integer, Variable

    chains = this_cpu().instructions.float_tile.vectors

    @generated
    def loop(memory: Integer, turns: Integer) -> None:
        factor = memory.load()
        sums = [Variable(memory.load(chain * LANES)) for chain in range(chains)]
        with turns.times():
            for total in sums:
                total.set(total.get() * factor + factor)
        for chain, total in enumerate(sums):
            memory.store(total.get(), chain * LANES)

    return njit(nogil=True)(lambda memory, turns: loop(memory, turns)), 2 * LANES * chains


def peak_flops() -> float:
    """The float32 peak of PyTorch's threads, now: the best of five tries."""
    (loop, operations), threads, turns = _multiply_adds(), torch.get_num_threads(), 4_000_000
    memory = np.zeros((threads, 1024), np.float32)
    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            start = time.perf_counter()
            list(pool.map(lambda row: loop(row.ctypes.data // 4, turns), memory))
            seconds.append(time.perf_counter() - start)
    return threads * turns * operations / min(seconds)


def _kibibytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _added_memory(name: str, shape: Shape, threads: int) -> float:
    torch.set_num_threads(threads)
    convert = birnn.accelerate if name.startswith("birnn") else lambda module: module
    mode = training if name.endswith("training") else inferring
    tiny = shape._replace(input_size=8, hidden_size=8, batch=2, steps=2)
    _median_seconds(mode(convert(tiny.module()), tiny), 0)  # loads the libraries
    run = mode(convert(shape.module()), shape)
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = _kibibytes("VmRSS")
    with run.setting():
        for _ in range(2):
            run.call()
    return (_kibibytes("VmHWM") - before) / 1024


def peak_memory(name: str, shape: Shape) -> float:
    """The MiB that two calls add to a new process's resident peak. Linux only."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "torch.fx.experimental.symbolic_shapes"])
    with context.Pool(1) as pool:
        return pool.apply(_added_memory, (name, shape, torch.get_num_threads()))
