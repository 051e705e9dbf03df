"""Results laid out for reading."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

if TYPE_CHECKING:
    from birnn.fill import Result
    from birnn.fill.evaluation import Evaluation

_GLIMPSE = 20
_BAR = 20


def table(rows: Sequence[Sequence[str]], *, text_columns: int = 1, indent: str = "") -> str:
    """Columns lined up, also for wide and combining characters: text left, figures right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            c + p if n < text_columns else p + c
            for n, (c, p) in enumerate(zip(row, pads, strict=True))
        )
        lines.append(f"{indent}{'  '.join(cells)}".rstrip() + "\n")
    return "".join(lines)


def candidate_tables(result: "Result") -> str:
    """The filled text, then each gap's readings and their probabilities."""
    parts = [result.filled + "\n"]
    for number, gap in enumerate(result.gaps, 1):
        if len(result.gaps) > 1:
            glimpse = result.text[max(0, gap.start - _GLIMPSE) : gap.end + _GLIMPSE]
            parts.append(f"  gap {number}: {' '.join(glimpse.split())}\n")
        rows = [(_visible(c.text), _percent(c.score), _bar(c.score)) for c in gap.candidates]
        parts.append(table(rows, indent="    "))
    return "".join(parts)


def evaluation_table(evaluation: "Evaluation") -> str:
    """A row for each length of gap, and one for them all."""
    ranks = "top 1", "top 5", "top 20"
    rows = [["length", "gaps", "characters right", "error rate", *ranks, "calibration"]]
    for name, s in {**evaluation.by_length, "all": evaluation.overall}.items():
        shares = s.character_accuracy, s.character_error_rate, s.top_1, s.top_5, s.top_20
        percents = [f"{share:.1%}" for share in shares]
        rows.append([name, f"{s.gaps:,}", *percents, f"{s.calibration_error:.3f}"])
    return table(rows)


def _visible(reading: str) -> str:
    return reading if reading == reading.strip() else f'"{reading}"'


def _percent(score: float) -> str:
    return f"{score:.1%}" if score >= 0.001 else f"{100 * score:.1g}%"


def _bar(score: float) -> str:
    return ("█" * round(_BAR * score)).ljust(_BAR)
