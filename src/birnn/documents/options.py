"""What a user can say about the files to be read."""

from dataclasses import dataclass

from birnn.documents.notation import Notation
from birnn.errors import InputError

FORMATS = ("text", "csv", "tsv", "jsonl", "xml")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Whatever is None is seen from the file."""

    notation: str | None = None
    gap_char: str | None = None
    paragraphs: bool | None = None  # whether a passage runs on to a blank line
    column: str | None = None  # of a table: its name, or its number from 1
    language: str | None = None  # a tag such as grc: passages in other languages are passed over
    encoding: str | None = None
    format: str | None = None
    restorations: bool = True  # whether to list them, which takes a fifth of the time
    is_edition: bool = False  # whatever its marks, so that only its dialect is left to be seen

    def __post_init__(self) -> None:
        Notation(self.notation or "default", self.gap_char)
        if self.format not in (None, *FORMATS):
            raise InputError(f"unknown format {self.format!r}; choose {', '.join(FORMATS)}")

    def accepts(self, language: str) -> bool:
        """`grc` accepts `grc` and `grc-Latn`."""
        return not self.language or f"{language}-".lower().startswith(f"{self.language}-".lower())
