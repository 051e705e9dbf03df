"""One run of `birnn review`."""

from collections.abc import Iterator
from pathlib import Path

from birnn.cli.console import say
from birnn.cli.inputs import Inputs
from birnn.cli.outputs import json_line, writing
from birnn.cli.progress import counting
from birnn.cli.tables import review_table
from birnn.documents import Document, Passage
from birnn.errors import InputError
from birnn.fill import Filler, Review
from birnn.fill.options import DEFAULT_TOP_K


def run(
    filler: Filler, inputs: Inputs, output: Path | None, top_k: int | None, *, as_json: bool
) -> None:
    top_k = DEFAULT_TOP_K if top_k is None else top_k
    reviews: list[Review] = []
    with counting(inputs.total, "restorations") as advance:
        for notation, documents in inputs.by_notation():
            passages = (p for document in documents for p in _read(inputs, document))
            reviews += filler.review_passages(passages, notation, top_k=top_k, advance=advance)
    unjudged = sum(review.rank is None for review in reviews)
    if reviews and unjudged == len(reviews):
        raise InputError("the model can read none of the restorations; train one on such text")
    # One that the model cannot read is not thereby doubtful.
    reviews.sort(key=lambda review: (review.rank is None, review.score))
    with writing(output) as write:
        for review in reviews:
            if as_json:
                text = json_line(review.to_dict(), review.passage.unread)
            else:
                text = f"{review.passage.id}: " * (not inputs.is_one_line) + review_table(review)
            write(text.encode("utf-8", "replace"))
    say(_summary(reviews, unjudged))
    inputs.conclude()


def _read(inputs: Inputs, document: Document) -> Iterator[Passage]:
    for passage in document.passages():
        for problem in passage.unread:
            inputs.report(document, passage, problem)
        yield passage


def _summary(reviews: list[Review], unjudged: int) -> str:
    if not reviews:
        return "No restorations found. They stand in square brackets, as in me[ren]ti."
    count, first = len(reviews), sum(review.rank == 1 for review in reviews)
    summary = f"Reviewed {count:,} restoration{'s' * (count != 1)}; the model ranks {first:,} first"
    return summary + f", and cannot read {unjudged:,}" * bool(unjudged) + "."
