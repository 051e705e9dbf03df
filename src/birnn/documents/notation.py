"""The one reader and writer of gaps in a text, shared by training, filling and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from birnn.documents.blanks import Blanks
from birnn.documents.canvas import GAP, NONCHARACTERS, SKIP, Canvas
from birnn.documents.leiden import proposals as leiden_proposals
from birnn.documents.leiden.reader import DIALECTS, MARKUP, LeidenReader
from birnn.documents.passage import Passage, Proposal
from birnn.errors import InputError
from birnn.text.folding import LOST, fold

NOTATIONS = ("default", *DIALECTS)


@dataclass(frozen=True)
class Notation:
    """How gaps are written.

    >>> Notation(gap_char="#").read("a##d").known
    ['a', 'd']
    """

    name: str = "default"
    gap_char: str | None = None
    restorations: bool = field(default=True, compare=False)  # whether to list them

    def __post_init__(self) -> None:
        if self.name not in NOTATIONS:
            raise InputError(f"unknown notation {self.name!r}; choose {', '.join(NOTATIONS)}")
        if self.gap_char is not None and (len(self.gap_char) != 1 or self.gap_char.isspace()):
            raise InputError(f"the gap character must be one visible character: {self.gap_char!r}")

    @property
    def is_edition(self) -> bool:
        return self.name != "default"

    @property
    def markup(self) -> str:
        """The characters that no proposal may hold."""
        return "_" + (self.gap_char or "") + (MARKUP if self.is_edition else "")

    def read(self, text: str, id: str = "", line: int = 1) -> Passage:
        """Split a text at its gaps."""
        return _reader(self.name, self.gap_char, self.restorations).read(text, id, line)

    def read_reading(self, text: str) -> str:
        """A user's own reading, such as `l(ibens)`, as known text. Spaces at its ends are kept."""
        # No mark starts or ends with this letter, so it shields the ends and changes nothing else.
        return LOST.join(self.read(f"\ua66e{text}\ua66e").known).replace("\ua66e", "")

    def write(self, passage: Passage, proposals: Sequence[Proposal | None]) -> list[str]:
        """For each gap, what takes the place of its mark: the mark itself, given None."""
        if self.is_edition:
            return list(leiden_proposals.write(passage, proposals))
        return [
            NONCHARACTERS.sub("", proposal.text) if proposal else passage.text[gap.start : gap.end]
            for gap, proposal in zip(passage.gaps, proposals, strict=True)
        ]


class _PlainReader:
    def __init__(self, gap_char: str | None) -> None:
        self._blanks = Blanks(gap_char, doubts=False)

    def read(self, text: str, id: str, line: int) -> Passage:
        if not self._blanks.may_be_in(text) and (text.isascii() or not NONCHARACTERS.search(text)):
            return Passage(text, [fold(text).strip()], [], id, line)
        canvas = Canvas(text)
        self._blanks.paint(canvas)
        known = fold(canvas.text.replace(SKIP, "")).strip().split(GAP)
        return Passage(text, known, canvas.gaps(), id, line)


@lru_cache(maxsize=16)
def _reader(name: str, gap_char: str | None, restorations: bool) -> _PlainReader | LeidenReader:
    return (
        _PlainReader(gap_char) if name == "default" else LeidenReader(name, gap_char, restorations)
    )
