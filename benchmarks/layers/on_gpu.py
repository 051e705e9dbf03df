"""Time birnn's layers beside cuDNN on a GPU, and print a Markdown table.

python benchmarks/layers/on_gpu.py [COUNT]     # the eleven shapes, or that many random ones
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from contenders import bound
from shapes import ELEVEN, Shape, random_shapes

import birnn

ROUNDS, CALLS = 3, 7


def graphed(call: Callable[[], Any]) -> Callable[[], Any]:
    graph = torch.cuda.CUDAGraph()
    call()
    with torch.cuda.graph(graph):
        call()
    return lambda: (call, graph.replay())  # the call keeps its weights alive


def milliseconds(call: Callable[[], Any]) -> float:
    """Until the result is there."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


@torch.no_grad()
def measure(shape: Shape) -> tuple[bool, dict[str, float]]:
    """Whether birnn's own kernel ran, and each way's time."""
    x, ours = shape.inputs().cuda(), birnn.accelerate(shape.module()).cuda()
    ways = {
        "birnn": bound(ours, shape, x),
        "cuDNN": bound(shape.module().cuda(), shape, x),
        "cuDNN float16": bound(shape.module().cuda().half(), shape, x.half()),
    }
    expected = ways["cuDNN"]()[0]
    if not (ways["birnn"]()[0] - expected).norm() < 0.01 * expected.norm():
        sys.exit(f"birnn is wrong on {shape}")
    is_own = birnn.explain(ours, ways["birnn"]).entries[0].on_kernels
    if not shape.ragged:  # a graph would fix the lengths
        ways |= {f"{name}, graph": graphed(call) for name, call in ways.items()}
    rounds = [
        {name: [milliseconds(call) for _ in range(CALLS)] for name, call in ways.items()}
        for _ in range(ROUNDS)
    ]
    return is_own, {n: statistics.median(t for own in rounds for t in own[n]) for n in ways}


def main() -> None:
    shapes = random_shapes(int(sys.argv[1]), 2) if sys.argv[1:] else ELEVEN
    print(torch.cuda.get_device_name(), torch.__version__, torch.backends.cudnn.version())
    names = "birnn", "cuDNN", "cuDNN float16"
    columns = [*names, *(f"{name}, graph" for name in names)]
    print("| Shape | Own kernel |", " | ".join(columns), "|\n" + "|---" * (2 + len(columns)) + "|")
    for shape in shapes:
        is_own, times = measure(shape)
        cells = (f"{times[name]:.2f}" if name in times else "" for name in columns)
        print("|", " | ".join([shape.name or str(shape), "yes" if is_own else "no", *cells]), "|")


if __name__ == "__main__":
    main()
