"""Time birnn's layers beside PyTorch, ONNX Runtime and OpenVINO, and print Markdown tables.

python benchmarks/layers [eleven|steps|small] [--chart FILE] [--threads N] [--sweep COUNT]
"""

import argparse
import logging
import sys
import warnings

import torch
from contenders import Run, contenders
from measure import interleaved, keep_freed_memory, peak_flops, peak_memory
from report import MEMORY_OF, Row, chart, tables
from shapes import ELEVEN, SUITES, Shape, random_shapes


def _output(run: Run) -> torch.Tensor:
    with run.setting():
        result = run.call()
    return torch.as_tensor(result if torch.is_tensor(result) else result[0]).flatten()


def check_agreement(shape: Shape, runs: dict[str, Run]) -> None:
    """A wrong answer's time means nothing: stop if it is ours, and drop the peer otherwise."""
    expected = _output(runs["PyTorch"])
    for name, run in list(runs.items()):
        error = float((_output(run) - expected).norm() / expected.norm())
        if not error < (0.1 if "int8" in name or "bf16" in name else 1e-4):
            if name.startswith("birnn"):
                sys.exit(f"{name} is off by {error:.1e} on {shape}")
            print(f"{name} is left out of {shape}: off by {error:.1e}", file=sys.stderr)
            del runs[name]


def measure(shape: Shape, options: argparse.Namespace) -> Row:
    print(shape, file=sys.stderr)
    is_full = options.suite == "eleven" and not options.sweep
    runs = contenders(shape, every_peer=not options.sweep, trains=options.suite == "eleven")
    check_agreement(shape, runs)
    seconds = interleaved(runs, options.rounds, 0.06 if is_full else 0.015)
    memory = {name: peak_memory(name, shape) for name in MEMORY_OF if is_full and options.memory}
    return Row(shape, seconds, peak_flops(), memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, default="eleven")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=[shape.name for shape in ELEVEN])
    parser.add_argument("--sweep", type=int, help="time this many random shapes beside PyTorch")
    parser.add_argument("--seed", type=int, default=0, help="of the sweep")
    parser.add_argument("--memory", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--default-malloc", action="store_true", help="leave glibc as it comes")
    parser.add_argument("--chart", help="draw the ratios to this image file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # the exporter and the quantizer warn of their retirement
    logging.disable(logging.WARNING)
    torch.set_num_threads(options.threads)
    if not options.default_malloc:
        keep_freed_memory()
    suite = [
        shape for shape in SUITES[options.suite] if shape.name in (options.only or [shape.name])
    ]
    shapes = random_shapes(options.sweep, options.seed) if options.sweep else suite
    rows = [measure(shape, options) for shape in shapes]
    print(tables(rows))
    if options.chart:
        chart(rows, options.chart)


if __name__ == "__main__":
    main()
