"""Time the layers beside PyTorch's on 1, 2, 4... threads, and print Markdown tables.

python benchmarks/layers/scaling.py [SHAPE...]
"""

import sys
import warnings

import torch
from contenders import contenders
from measure import interleaved, keep_freed_memory
from shapes import ELEVEN


def main() -> None:
    warnings.simplefilter("ignore")
    keep_freed_memory()
    counts = [1 << power for power in range(torch.get_num_threads().bit_length())]
    print("| ms: birnn / PyTorch |", " | ".join(map(str, counts)), "|")
    print("|---" * (1 + len(counts)) + "|")
    for shape in (shape for shape in ELEVEN if shape.name in (sys.argv[1:] or [shape.name])):
        runs, found = contenders(shape, every_peer=False, trains=True), []
        del runs["birnn int8"]
        interleaved(runs, 1, 0)  # which compiles
        for threads in counts:
            torch.set_num_threads(threads)
            found.append(interleaved(runs, 2, 0.04))
        for work in ("", " training"):
            peers = f"PyTorch{work}", f"PyTorch{work}, no oneDNN"
            pairs = [(s[f"birnn{work}"], min(s[p] for p in peers if p in s)) for s in found]
            cells = (f"{1000 * ours:.3g} / {1000 * theirs:.3g}" for ours, theirs in pairs)
            print(f"| {shape.name}{work} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
