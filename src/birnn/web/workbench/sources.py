"""The text or file that the page holds, opened as the commands open it."""

import hashlib
from dataclasses import replace
from typing import Any, Literal

from pydantic import Base64Bytes, BaseModel

from birnn.documents import Document, Options, Passage, load_document
from birnn.documents.document import StreamedDocument
from birnn.documents.signs import hint_at_marks
from birnn.errors import InputError
from birnn.text.encodings import encoding_of
from birnn.text.files import decode
from birnn.web.workbench.wording import for_the_page

MAX_CHARACTERS = 4_000_000
MAX_PASSAGES = 100_000


class Source(BaseModel, extra="forbid"):
    name: str
    text: str = ""
    file: Base64Bytes | None = None
    mode: Literal["fill", "review", "correct"] = "fill"
    options: Options = Options()

    def open(self) -> Document:
        """Earlier proposals are gaps again, so that none outlasts the editor's refusal."""
        document = load_document(self._content, self.name, self._reading)
        if not document.notation.is_edition:
            return document
        encoding = None if isinstance(document, StreamedDocument) else self.options.encoding
        options = replace(self._reading, notation=document.notation.name, encoding=encoding)
        return load_document(b"".join(document.without_proposals()), self.name, options)

    def describe(self) -> dict[str, Any]:
        document = self.open()
        passages = list(document.passages())
        self._check(document, passages)
        hints = (hint_at_marks(passage.text, document.notation) for passage in passages)
        described = {
            "notation": document.notation,
            "is_plain": document.is_plain,
            "passages": passages,
            "digests": list(map(_digest, passages)),
            "hint": for_the_page(next(filter(None, hints), "")) if self.mode == "fill" else "",
        }
        if self.file is not None and document.is_plain:  # which the page lets the user edit
            encoding = encoding_of(self.file, self.name, self.options.encoding)
            text = decode(self.file, self.name, encoding=encoding)
            described |= {"text": text, "encoding": encoding}
        return described

    @property
    def _content(self) -> bytes | str:
        return self.text if self.file is None else self.file

    @property
    def _reading(self) -> Options:
        options = replace(self.options, is_edition=self.mode == "review")
        if self.file is None:
            options = replace(options, format=options.format or "text")
        if self.mode == "correct":  # brackets and dots are what a scanner read
            options = replace(options, notation="default", gap_char=None, paragraphs=False)
        return options

    def _check(self, document: Document, passages: list[Passage]) -> None:
        if self.options.language and not passages:
            raise InputError(f"{self.name} has no text in that language; change --language")
        if self.mode == "correct":
            document.with_changes(lambda passages: ([] for _ in passages))  # EpiDoc refuses
        if len(passages) > MAX_PASSAGES or sum(len(p.text) for p in passages) > MAX_CHARACTERS:
            raise InputError(
                f"the page takes up to {MAX_PASSAGES:,} lines and {MAX_CHARACTERS:,} characters;"
                f" `birnn {self.mode}` has no limit"
            )


def _digest(passage: Passage) -> str:
    """The page keeps a passage's answers under this, wherever the passage moves."""
    read = ascii((passage.text, passage.known, passage.gaps, passage.restorations))
    return hashlib.blake2s(read.encode(), digest_size=10).hexdigest()
