"""The benchmark's tables and chart."""

from statistics import geometric_mean, median
from typing import NamedTuple

from shapes import Shape

MEMORY_OF = ("birnn", "PyTorch", "birnn training", "PyTorch training")
_FLOAT32 = ("PyTorch", "ONNX Runtime", "OpenVINO")


class Row(NamedTuple):
    shape: Shape
    seconds: dict[str, float]
    peak: float  # float32 operations a second
    memory: dict[str, float]


class Contest(NamedTuple):
    title: str
    ours: str
    peers: tuple[str, ...]  # each in any of its ways
    passes: int = 1  # matrix products for each one of inference

    def fastest_peer(self, row: Row) -> str:
        names = (name for name in row.seconds if name.split(",")[0] in self.peers)
        return min(names, key=row.seconds.get)

    def ratio(self, row: Row) -> float:
        return row.seconds[self.fastest_peer(row)] / row.seconds[self.ours]


_ONNX_RUNTIME = "ONNX Runtime", "ONNX Runtime int8"
CONTESTS = [
    Contest("float32 inference", "birnn", _FLOAT32),
    Contest("float32 training", "birnn training", ("PyTorch training",), 3),
    Contest(
        "bf16 training", "birnn training bf16", ("PyTorch training", "PyTorch training bf16"), 3
    ),
    Contest(
        "int8 inference",
        "birnn int8",
        (*_FLOAT32, *_ONNX_RUNTIME, "PyTorch int8", "PyTorch bf16", "OpenVINO bf16"),
    ),
]
STEP_CONTESTS = [
    Contest("float32 layers against PyTorch", "birnn", ("PyTorch",)),
    Contest("float32 cells against PyTorch", "birnn, cell", ("PyTorch",)),
    Contest("float32 cells against ONNX Runtime", "birnn, cell", ("ONNX Runtime",)),
    Contest("int8 layers against ONNX Runtime", "birnn int8", _ONNX_RUNTIME),
    Contest("int8 cells against ONNX Runtime", "birnn int8, cell", _ONNX_RUNTIME),
]


def _table(title: str, header: list[str], lines: list[list[str]]) -> str:
    rows = ["| " + " | ".join(line) + " |" for line in (header, ["---"] * len(header), *lines)]
    return "\n".join([f"### {title}", "", *rows])


def _contest_table(contest: Contest, rows: list[Row]) -> str:
    lines = []
    for row in rows:
        ours, peer = row.seconds[contest.ours], contest.fastest_peer(row)
        share = contest.passes * row.shape.flops() / ours / row.peak
        lines.append(
            [
                row.shape.name or str(row.shape),
                f"{ours * 1e3:.3g}",
                f"{peer.replace(' training', '')} {row.seconds[peer] * 1e3:.3g}",
                f"{contest.ratio(row):.2f}×",
                f"{share:.0%}",
            ]
        )
    ratios = [contest.ratio(row) for row in rows]
    title = (
        f"{contest.title}: geometric mean {geometric_mean(ratios):.2f}×, worst {min(ratios):.2f}×"
    )
    header = ["Shape", "birnn, ms", "Fastest peer, ms", "Ratio", "Share of float32 peak"]
    return _table(title, header, lines)


def _held(rows: list[Row]) -> list[Contest]:
    contests = STEP_CONTESTS if rows[0].shape.streams else CONTESTS
    return [contest for contest in contests if contest.ours in rows[0].seconds]


def tables(rows: list[Row]) -> str:
    parts = [f"float32 peak: {median(row.peak for row in rows) / 1e9:.0f} GFLOP/s"]
    parts += [_contest_table(contest, rows) for contest in _held(rows)]
    if rows[0].memory:
        lines = [[row.shape.name, *(f"{row.memory[n]:.1f}" for n in MEMORY_OF)] for row in rows]
        parts.append(_table("Peak memory, MiB", ["Shape", *MEMORY_OF], lines))
    return "\n\n".join(parts)


def chart(rows: list[Row], path: str) -> None:
    from matplotlib.figure import Figure

    contests = _held(rows)
    figure = Figure(figsize=(3 * len(contests), 4), layout="constrained")
    for axes, contest in zip(figure.subplots(1, len(contests), sharey=True), contests, strict=True):
        ratios = [contest.ratio(row) for row in reversed(rows)]
        names = [row.shape.name for row in reversed(rows)]
        axes.bar_label(
            axes.barh(names, [r - 1 for r in ratios], left=1), [f" {r:.1f}×" for r in ratios]
        )
        axes.set(title=contest.title, xscale="log", xlim=(min(1, *ratios), 1.8 * max(ratios)))
        axes.tick_params(axis="x", which="both", bottom=False, labelbottom=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel("Speed against the fastest peer on each shape (log scale from 1×)")
    figure.savefig(path, dpi=110)
