"""The text of the experiment: a file, the novel, or Python's reference when offline."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from birnn.errors import InputError
from birnn.notebook.settings import BATCH_SIZE, STEPS, TRAIN_CHARACTERS
from birnn.text import StrPath, read_lines

NOVEL_URL = "https://d2l-data.s3-accelerate.amazonaws.com/timemachine.txt"
NOVEL_SHA256 = "8424dbd9532ac81f7e5f0b6add90e6952baea29158309d7d1bf3884f4e12c516"
TIMEOUT_SECONDS = 4

HELD_OUT_CHARACTERS = 10_000
ONE_BATCH = BATCH_SIZE * (STEPS + 1) + STEPS  # with the targets, after the longest random drop


@dataclass(frozen=True)
class Corpus:
    name: str
    train: str
    held_out: str  # the text that follows, less any character that training never saw
    symbols: str
    notice: str | None = None  # why this is not the corpus that was asked for

    def encode(self, text: str) -> Tensor:
        ids = {symbol: index for index, symbol in enumerate(self.symbols)}
        return torch.tensor([ids[symbol] for symbol in text])

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(self.symbols[index] for index in ids)


def load_corpus(path: StrPath | None = None, *, encoding: str | None = None) -> Corpus:
    """Read a text file. Without one, fetch The Time Machine once, or use Python's reference."""
    if path is not None:
        return _prepare(os.fspath(path), read_lines(path, encoding=encoding))
    try:
        novel = _fetch_novel()
    except (OSError, ValueError) as error:  # Pooch raises ValueError for a wrong checksum
        from pydoc_data.topics import topics

        cause = "wrong checksum" if isinstance(error, ValueError) else type(error).__name__
        name = "Python's language reference (pydoc_data.topics)"
        notice = f"could not fetch {NOVEL_URL} ({cause}); using {name} instead"
        return _prepare(name, topics.values(), notice)
    return _prepare("timemachine.txt", read_lines(novel))


def _fetch_novel() -> str:
    import pooch

    return pooch.retrieve(
        NOVEL_URL,
        known_hash=f"sha256:{NOVEL_SHA256}",
        fname="timemachine.txt",
        path=pooch.os_cache("birnn"),
        downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
    )


def _prepare(name: str, lines: Iterable[str], notice: str | None = None) -> Corpus:
    wanted = TRAIN_CHARACTERS + HELD_OUT_CHARACTERS
    text = ""
    for line in lines:
        text += unicodedata.normalize("NFC", line).replace("\n", " ").lower()
        if len(text) >= wanted:
            break
    if len(text) < 3 * ONE_BATCH:
        raise InputError(
            f"{name} has {len(text):,} characters; the experiment needs {3 * ONE_BATCH:,}"
        )
    split = min(TRAIN_CHARACTERS, len(text) - 2 * ONE_BATCH)
    train, symbols = text[:split], set(text[:split])
    if len(symbols) < 2:
        raise InputError(f"{name} begins with {split:,} copies of one character; give some text")
    held_out = "".join(symbol for symbol in text[split:wanted] if symbol in symbols)
    if len(held_out) < ONE_BATCH:
        raise InputError(
            f"{name} turns to other characters after its first {split:,}, "
            "which leaves too little to test on"
        )
    return Corpus(name, train, held_out, "".join(sorted(symbols)), notice)
