"""What was learned about a scanner and a collection, and its file."""

from dataclasses import dataclass, field
from heapq import nlargest
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from birnn.correct.confusions import Confusions, Tally
from birnn.correct.writing import QUOTE
from birnn.errors import InputError
from birnn.text import StrPath

_Count = Annotated[float, msgspec.Meta(ge=0, le=1e15)]
_Piece = Annotated[str, msgspec.Meta(max_length=8)]
_Character = Annotated[str, msgspec.Meta(min_length=1, max_length=1)]


class Confusion(NamedTuple):
    printed: str
    read: str
    times: float
    share: float  # of the times that it was printed


@dataclass(frozen=True)
class Profile:
    confusions: Confusions = field(default_factory=Confusions)
    words: dict[str, float] = field(default_factory=dict)  # those that recur; "" counts all words
    quotes: dict[str, str] = field(default_factory=dict)  # see `writing.quote_forms`

    @property
    def error_rate(self) -> float:
        """Faulty places for each character, of those that could be found."""
        return self.confusions.rate

    def commonest(self, count: int = 30) -> list[Confusion]:
        printed = self.confusions.printed
        return [
            Confusion(true, read, times, times / max(printed[true], times, 1))
            for (true, read), times in nlargest(count, self.confusions.seen.items(), itemgetter(1))
        ]

    def to_json(self) -> bytes:
        counts = self.confusions
        tables: Any = (
            [(*key, count) for key, count in table.items()]
            for table in (counts.seen, counts.seen_after, counts.seen_before)
        )
        seen, after, before = tables
        file = _File(
            "birnn profile 1", seen, after, before, dict(counts.printed), self.words, self.quotes
        )
        return msgspec.json.encode(file)

    @classmethod
    def load(cls, path: StrPath) -> "Profile":
        try:
            file = msgspec.json.decode(Path(path).read_bytes(), type=_File)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"{path} is no profile that `birnn correct` saved: {error}") from None
        tables: Any = (
            Tally({row[:-1]: row[-1] for row in rows})
            for rows in (file.seen, file.seen_after, file.seen_before)
        )
        seen, after, before = tables
        return cls(Confusions(seen, after, before, Tally(file.printed)), file.words, file.quotes)


@dataclass
class _File:
    format: Literal["birnn profile 1"]
    seen: list[tuple[_Piece, _Piece, _Count]]
    seen_after: list[tuple[_Piece, _Piece, _Character, _Count]]
    seen_before: list[tuple[_Piece, _Piece, _Character, _Count]]
    printed: dict[str, _Count]
    words: dict[str, _Count]
    quotes: dict[str, Annotated[str, msgspec.Meta(pattern=f"^{QUOTE.pattern}$")]]
