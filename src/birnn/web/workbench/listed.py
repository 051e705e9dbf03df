"""A reading as the page lists it, such as `l(ibens)` or `…pate`, and as a document takes it."""

import re

from birnn.documents import Notation, Proposal
from birnn.fill.results import OPEN
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST

_EXPANSION = re.compile(r"\(([^()]+)\)")


def is_partial(reading: str, notation: Notation) -> bool:
    return notation.is_edition and reading.strip(OPEN) != reading


def as_proposal(reading: str, notation: Notation) -> Proposal:
    """To be written just as it is listed."""
    if not notation.is_edition:
        return Proposal(reading)
    text = _EXPANSION.sub(rf"{EXPANSION_START}\1{EXPANSION_END}", reading.strip(OPEN))
    return Proposal(text, reading.startswith(OPEN), reading.endswith(OPEN))


def as_known(reading: str, notation: Notation) -> str:
    """For its neighbours to be read beside it."""
    if not is_partial(reading, notation):
        return notation.read_reading(reading)
    before, after = f"{LOST} " * reading.startswith(OPEN), f" {LOST}" * reading.endswith(OPEN)
    return before + notation.read_reading(reading.strip(OPEN)) + after
