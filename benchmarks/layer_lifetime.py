"""What the layers cost a process: the first compile, a warm start, and memory over many calls.

python benchmarks/layer_lifetime.py
"""

import os
import random
import resource
import subprocess
import sys
import tempfile

import torch

import birnn

FIRST_CALL = """
import time, torch
start = time.perf_counter()
import birnn
output, _ = birnn.LSTM(43, 256, 2, bidirectional=True)(torch.zeros(35, 32, 43))
middle = time.perf_counter()
output.sum().backward()
print(f"{middle - start:.2f} s to the first output, {time.perf_counter() - middle:.2f} s more back")
"""


def first_calls() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for name in ("empty cache", "warm cache"):
            print(f"{name}, after `import torch`: ", end="", flush=True)
            environment = os.environ | {"BIRNN_CACHE": cache}
            subprocess.run([sys.executable, "-c", FIRST_CALL], env=environment, check=True)


def many_calls() -> None:
    layer, rng = birnn.LSTM(32, 64, 2, bidirectional=True), random.Random(0)
    for call in range(1, 6001):
        steps, batch = rng.randint(1, 200), rng.randint(1, 32)
        lengths = [rng.randint(0, steps) for _ in range(batch)]
        layer(torch.zeros(steps, batch, 32), lengths=lengths)[0].sum().backward()
        if call % 1000 == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"peak memory after {call} training calls of random sizes: {peak:.0f} MiB")


if __name__ == "__main__":
    first_calls()
    many_calls()
