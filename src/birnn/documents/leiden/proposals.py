"""birnn's own readings in an edition, from which the editor's mark can always be recovered.

`d[⁅oo⁆]r` took the place of as many dots, and `[⁅Dis=- - -⁆]` of the mark that it names.
`[- - - ⁅pate⁆]r` stands beside its mark.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from birnn.documents.leiden.brackets import find_brackets
from birnn.documents.passage import Gap, Passage, Proposal, Unit, shown
from birnn.text.folding import is_on_stone

OPEN, CLOSE = "⁅⁆"
PROPOSAL = re.compile(r"⁅(?P<reading>[^⁅⁆=]*+)(?:=(?P<mark>[^⁅⁆]*+))?⁆")
_EXPANSION = re.compile(r"\([^()]*\)")
_OPEN_MARK = re.compile(r"[-–—]( ?[-–—])*|…+|\.\?|3")  # these mean the same beside a proposal


def letters_of(reading: str) -> int:
    """How many letters a printed reading puts on the stone."""
    return sum(map(is_on_stone, _EXPANSION.sub("", reading)))


def original_mark(written: str) -> str:
    """What the editor had where a gap now reads `written`."""
    proposal = PROPOSAL.search(written)
    if proposal is None:
        return written
    beside = written[: proposal.start()][:-1] or written[proposal.end() + 1 :]
    return proposal["mark"] or beside or "." * max(1, letters_of(proposal["reading"]))


def write(passage: Passage, proposals: Sequence[Proposal | None]) -> Iterator[str]:
    brackets = find_brackets(passage.text) if any(p and p.accepted for p in proposals) else []
    for index, (gap, proposal) in enumerate(zip(passage.gaps, proposals, strict=True)):
        if proposal is None:
            yield passage.text[gap.start : gap.end]
        elif proposal.accepted and bisect_right(brackets, gap.start) % 2 == 0:
            yield f"[{_written(passage, index, proposal)}]"  # or it would seem to be on the stone
        else:
            yield _written(passage, index, proposal)


def _written(passage: Passage, index: int, proposal: Proposal) -> str:
    gap = passage.gaps[index]
    mark = original_mark(passage.text[gap.start : gap.end])
    reading = shown(proposal.text)
    reading = reading.lstrip() if proposal.open_start else reading
    reading = reading.rstrip() if proposal.open_end else reading
    can_stay = _is_open(gap) and _OPEN_MARK.fullmatch(mark)
    if proposal.accepted:
        return _beside(mark if can_stay else "…", reading, proposal)
    alone = not _has_neighbour(passage.gaps, index)
    if proposal.open_start or proposal.open_end:
        if alone and can_stay:
            return _beside(mark, OPEN + reading + CLOSE, proposal)
        reading = "…" * proposal.open_start + reading + "…" * proposal.open_end
    elif alone and mark == "." * letters_of(reading) and gap.unit is Unit.LETTERS:
        return OPEN + reading + CLOSE
    return f"{OPEN}{reading}={mark}{CLOSE}"


def _beside(mark: str, reading: str, proposal: Proposal) -> str:
    return " ".join(filter(None, [mark * proposal.open_start, reading, mark * proposal.open_end]))


def open_groups(text: str, gaps: Sequence[Gap]) -> list[Gap]:
    """Each proposal that stands beside its mark, as one gap with that mark."""
    groups, taken = [], -1
    for index, gap in enumerate(gaps):
        proposal = PROPOSAL.fullmatch(text, gap.start, gap.end)
        if proposal is None or proposal["mark"] is not None:
            continue
        marks = [
            other
            for other in gaps[max(index - 1, 0) : index + 2]
            if _is_open(other) and other.start > taken
            if _OPEN_MARK.fullmatch(text, other.start, other.end)
            if " " in (text[other.end : gap.start], text[gap.end : other.start])
        ]
        if marks:
            start, taken = min(gap.start, marks[0].start), max(gap.end, marks[-1].end)
            groups.append(marks[0]._replace(start=start, end=taken))
    return groups


def _is_open(gap: Gap) -> bool:
    return gap.longest is None and gap.unit is Unit.LETTERS


def _has_neighbour(gaps: Sequence[Gap], index: int) -> bool:
    near = gaps[max(index - 1, 0) : index + 2]
    return any(after.start - before.end <= 1 for before, after in pairwise(near))
