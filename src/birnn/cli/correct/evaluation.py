"""`birnn evaluate --ocr`."""

import json
from dataclasses import asdict
from pathlib import Path

from birnn.cli.console import write
from birnn.cli.correct.options import Request
from birnn.cli.tables import table
from birnn.correct import Evaluation, evaluate
from birnn.correct.corrector import sample_of
from birnn.correct.files import read_pairs
from birnn.documents import open_document


def evaluate_corrections(read: Path, true: Path, request: Request, *, as_json: bool) -> None:
    reads, trues = zip(*read_pairs(read, true, request.options), strict=True)
    continuous = open_document(read, request.options).is_plain
    corrector = request.corrector(sample_of(iter(reads)), continuous=continuous)
    found = evaluate(
        corrector.correct_many(reads, min_score=request.min_score, continuous=continuous), trues
    )
    write(json.dumps(asdict(found)) + "\n" if as_json else _report(found))


def _report(found: Evaluation) -> str:
    rows = [["error rate", "before", "after", "removed"]]
    for name, before, after in (
        ("characters", found.character_errors_before, found.character_errors_after),
        ("words", found.word_errors_before, found.word_errors_after),
    ):
        rows.append(
            [name, f"{before:.2%}", f"{after:.2%}", f"{1 - after / before:.1%}" if before else ""]
        )
    changes = f"Changes: {found.changes:,}"
    if found.changes:
        changes += f", {found.changes_right:.1%} right"
        changes += f", calibration error {found.calibration_error:.3f}"
    passages = f"Passages: {found.passages:,}, {found.passages_worse:.1%} made worse"
    return f"{table(rows)}{changes}\n{passages}\n"
