"""Results laid out for reading."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from birnn.cli.console import printable

if TYPE_CHECKING:
    from birnn.fill import Candidate, Result, Review
    from birnn.fill.evaluation import Evaluation

_GLIMPSE = 20
_BAR = 20
_LIKELY = 0.05  # a reading below this is shown with only its best parallel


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
        is_open = gap.candidates and gap.chosen is None
        if len(result.gaps) > 1 or is_open:
            glimpse = _glimpse(result.text, gap.start, gap.end)
            parts.append(f"  gap {number}{', left open' if is_open else ''}: {glimpse}\n")
        parts.append(_readings([(c, "" if c.fits else "does not fit") for c in gap.candidates]))
    return "".join(parts)


def review_table(review: "Review") -> str:
    """A restoration in its place, and among its rivals."""
    from birnn.fill import Candidate

    glimpse = _glimpse(review.passage.text, review.start, review.end)
    if review.rank is None:
        return f"{glimpse}\n    {_visible(review.reading)}: the model cannot read it\n"
    readings = [(rival, "") for rival in review.rivals]
    own = Candidate(review.reading, review.score, parallels=review.parallels)
    readings.insert(review.rank - 1, (own, f"the editor's, rank {review.rank}"))
    return f"{glimpse}\n{_readings(readings)}"


def evaluation_table(evaluation: "Evaluation") -> str:
    """A row for each length of gap, and one for them all."""
    ranks = "top 1", "top 5", "top 20"
    rows = [["length", "gaps", "characters right", "error rate", *ranks, "calibration"]]
    rows[0] += "entered", "of those, right"
    for name, s in {**evaluation.by_length, "all": evaluation.overall}.items():
        shares = s.character_accuracy, s.character_error_rate, s.top_1, s.top_5, s.top_20
        percents = [f"{share:.1%}" for share in shares]
        entered = f"{s.entered:.1%}", f"{s.entered_right:.1%}" if s.entered else "-"
        rows.append([name, f"{s.gaps:,}", *percents, f"{s.calibration_error:.3f}", *entered])
    return table(rows)


def _readings(noted: Sequence[tuple["Candidate", str]]) -> str:
    """A row for each reading with its note, and under it the passages that support it."""
    rows = [(_visible(c.text), _percent(c.score), f"{_bar(c.score)}  {n:<30}") for c, n in noted]
    lines = []
    for line, (candidate, _) in zip(table(rows, indent="    ").split("\n"), noted, strict=False):
        lines.append(line)
        for parallel in (candidate.parallels or [])[: None if candidate.score >= _LIKELY else 1]:
            text, start, end = parallel.text, parallel.start, parallel.end
            marked = f"{text[:start]}«{text[start:end]}»{text[end:]}"
            lines.append(printable(f"        {parallel.id}: {' '.join(marked.split())}"))
    return "".join(line + "\n" for line in lines)


def _glimpse(text: str, start: int, end: int) -> str:
    return " ".join(text[max(0, start - _GLIMPSE) : end + _GLIMPSE].split())


def _visible(reading: str) -> str:
    return printable(reading if reading == reading.strip() else f'"{reading}"')


def _percent(score: float) -> str:
    """Rounding must not turn a guess into a certainty, or a rival into nothing."""
    if score > 0.999:
        return ">99.9%"
    return "<0.1%" if 0 < score < 0.001 else f"{score:.1%}"


def _bar(score: float) -> str:
    return ("█" * round(_BAR * score)).ljust(_BAR)
