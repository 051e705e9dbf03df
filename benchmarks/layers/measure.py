"""Time, the hardware's peak, and memory."""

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
from contenders import Ours, Run, Stock, inferring, training
from shapes import Shape


def interleaved(runs: dict[str, Run], rounds: int, pause: float) -> dict[str, float]:
    """Each run's median seconds. They take turns, so that a busy host slows them alike."""
    medians: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(pause)  # the last library's threads are still spinning
            seconds: list[float] = []
            while sum(seconds) < 0.06 or (len(seconds) < 2 and sum(seconds) < 0.3):
                start = time.perf_counter()
                run()
                seconds.append(time.perf_counter() - start)
            medians[name].append(statistics.median(seconds[1:] or seconds))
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
    kind = Ours if name.startswith("birnn") else Stock
    mode = training if name.endswith("training") else inferring
    tiny = shape._replace(input_size=8, hidden_size=8, batch=2, steps=2)
    mode(kind(tiny), tiny)()  # loads the libraries
    run = mode(kind(shape), shape)
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = _kibibytes("VmRSS")
    for _ in range(2):
        run()
    return (_kibibytes("VmHWM") - before) / 1024


def peak_memory(name: str, shape: Shape) -> float:
    """The MiB that two calls add to a new process's resident peak. Linux only."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "torch.fx.experimental.symbolic_shapes"])
    with context.Pool(1) as pool:
        return pool.apply(_added_memory, (name, shape, torch.get_num_threads()))
