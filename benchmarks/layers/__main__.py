"""Time birnn's layers beside PyTorch, ONNX Runtime and OpenVINO, and print Markdown tables.

python benchmarks/layers [--chart FILE] [--threads N] [--sweep COUNT] [--only NAME...]
"""

import argparse
import logging
import sys
import warnings

import torch
from contenders import contenders
from measure import interleaved, peak_flops, peak_memory
from report import MEMORY_OF, Row, chart, tables
from shapes import SUITE, Shape, random_shapes


def check_agreement(shape: Shape, runs: dict) -> None:
    """A wrong answer's time means nothing: stop if it is ours, and drop the peer otherwise."""
    expected = runs["PyTorch"]()
    for name, run in list(runs.items()):
        error = float((torch.as_tensor(run()) - expected).norm() / expected.norm())
        if not error < (0.1 if name.endswith(("int8", "bf16")) else 1e-4):
            if name.startswith("birnn"):
                sys.exit(f"{name} is off by {error:.1e} on {shape}")
            print(f"{name} is left out of {shape.name}: off by {error:.1e}", file=sys.stderr)
            del runs[name]


def measure(shape: Shape, options: argparse.Namespace) -> Row:
    print(f"{shape.name}: {shape}", file=sys.stderr)
    every_peer = not options.sweep
    runs = contenders(shape, every_peer=every_peer)
    check_agreement(shape, runs)
    seconds = interleaved(runs, options.rounds, pause=0.04 if every_peer else 0)
    memory = {name: peak_memory(name, shape) for name in MEMORY_OF if every_peer and options.memory}
    return Row(shape, seconds, peak_flops(), memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=[shape.name for shape in SUITE])
    parser.add_argument("--sweep", type=int, help="time this many random shapes beside PyTorch")
    parser.add_argument("--seed", type=int, default=0, help="of the sweep")
    parser.add_argument("--memory", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--chart", help="draw the ratios to this image file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # the exporter and the quantizer warn of their retirement
    logging.disable(logging.WARNING)
    torch.set_num_threads(options.threads)
    suite = [shape for shape in SUITE if shape.name in (options.only or [shape.name])]
    shapes = random_shapes(options.sweep, options.seed) if options.sweep else suite
    rows = [measure(shape, options) for shape in shapes]
    print(tables(rows))
    if options.chart:
        chart(rows, options.chart)


if __name__ == "__main__":
    main()
