"""What correcting a text returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from birnn.documents import passage


class Change(NamedTuple):
    start: int  # in the string that was given
    end: int
    text: str  # what takes the place of `start:end`
    score: float  # the probability that it is right


@dataclass(frozen=True, slots=True)
class Correction:
    text: str
    changes: list[Change]  # in order

    @property
    def edits(self) -> list[passage.Change]:
        """The changes as a document takes them."""
        return [passage.Change(*change[:3]) for change in self.changes]

    @property
    def corrected(self) -> str:
        return passage.apply(self.text, self.edits)

    def to_dict(self) -> dict[str, Any]:
        """The shape that `birnn correct --json` prints."""
        changes = [change._asdict() for change in self.changes]
        return {"text": self.text, "corrected": self.corrected, "changes": changes}
