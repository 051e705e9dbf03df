"""How well and how fast `birnn correct` works. docs/correcting.md has the commands and results.

A set is a folder of train, dev and test files, each as .ocr.txt and .true.txt, a passage a line.
"""

import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from birnn import Corrector
from birnn.cli.tables import table
from birnn.correct import Change, Correction, evaluate
from birnn.correct.edits import differences
from birnn.correct.files import read_pairs

WORD = re.compile(r"[^\W\d_]+")
HEADINGS = ["", "before", "after", "removed", "words", "right", "calibration", "worse", "a second"]

app = typer.Typer(add_completion=False, help=__doc__)
Model = Annotated[Path | None, typer.Option(help="Default: the bundled English model.")]


def pairs(folder: Path, split: str) -> list[tuple[str, str]]:
    return read_pairs(folder / f"{split}.ocr.txt", folder / f"{split}.true.txt")


def row(name: str, correct: Callable, reads: list[str], trues: list[str]) -> list[str]:
    started = time.perf_counter()
    corrections = list(correct(reads))
    speed = sum(map(len, reads)) / (time.perf_counter() - started)
    found = evaluate(corrections, trues)
    rates = found.character_errors_before, found.character_errors_after
    words = 1 - found.word_errors_after / found.word_errors_before
    shares = found.errors_removed, words, found.changes_right
    return [
        name,
        *(f"{rate:.2%}" for rate in rates),
        *(f"{share:.1%}" for share in shares),
        f"{found.calibration_error:.3f}",
        f"{found.passages_worse:.1%}",
        f"{speed:,.0f}",
    ]


@app.command()
def accuracy(folder: Path, model: Model = None, split: str = "test", examples: bool = True) -> None:
    """With examples and with none; then the edits that each makes in the true text."""
    corrector, rows = Corrector.from_pretrained(model), [HEADINGS]
    reads, trues = map(list, zip(*pairs(folder, split), strict=True))
    lessons = {"no examples": []} | ({"examples": pairs(folder, "train")} if examples else {})
    for name, taught in lessons.items():
        rows.append(row(name, corrector.learn(reads, examples=taught).correct_many, reads, trues))
        clean = evaluate(corrector.learn(trues, examples=taught).correct_many(trues), trues)
        print(f"{name}: {1000 * clean.character_errors_after:.3f} edits in 1,000 true characters")
    print(table(rows))


@app.command()
def speed(folder: Path, model: Model = None, split: str = "test", times: int = 10) -> None:
    """Learning, then correcting the split once and many times over."""
    corrector = Corrector.from_pretrained(model)
    reads = [read for read, _ in pairs(folder, split)]
    corrector.correct(reads[0])
    started = time.perf_counter()
    corrector = corrector.learn(reads)
    print(f"learning: {time.perf_counter() - started:.1f} s")
    for texts in (reads, reads * times):
        started = time.perf_counter()
        characters = sum(len(correction.text) for correction in corrector.correct_many(texts))
        seconds = time.perf_counter() - started
        print(f"{characters:,} characters: {characters / seconds:,.0f} a second")


@app.command()
def peers(folder: Path, split: str = "test") -> None:
    """Spelling correctors that learned from the same true text. They give no scores."""
    text = (folder / "train.true.txt").read_text("utf-8")
    reads, trues = map(list, zip(*pairs(folder, split), strict=True))
    rows = [HEADINGS]
    for name, make in (("SymSpell", symspell), ("JamSpell", jamspell)):
        fix = make(text)
        rows.append(
            row(
                name, lambda texts, fix=fix: [as_correction(t, fix(t)) for t in texts], reads, trues
            )
        )
    print(table(rows))


def as_correction(read: str, corrected: str) -> Correction:
    return Correction(read, [Change(*change, 1) for change in differences(read, corrected)])


def symspell(text: str) -> Callable[[str], str]:
    """Unknown words are replaced within one edit, which does less harm than the default of two."""
    from symspellpy import SymSpell, Verbosity

    speller, counts = SymSpell(1), Counter(WORD.findall(text.lower()))
    for word, count in counts.items():
        speller.create_dictionary_entry(word, count)

    @cache
    def fix(word: str) -> str:
        if word.lower() in counts:
            return word
        return speller.lookup(word, Verbosity.TOP, include_unknown=True, transfer_casing=True)[
            0
        ].term

    return lambda passage: WORD.sub(lambda word: fix(word[0]), passage)


def jamspell(text: str) -> Callable[[str], str]:
    """Word trigrams. It needs SWIG 3 to build, and the en_US locale."""
    from jamspell import TSpellCorrector

    speller = TSpellCorrector()
    with tempfile.TemporaryDirectory() as folder:
        corpus, alphabet, model = (Path(folder, name) for name in ("text", "alphabet", "model"))
        corpus.write_text(text, "utf-8")
        alphabet.write_text("".join(sorted(filter(str.isalpha, set(text.lower())))), "utf-8")
        TSpellCorrector().TrainLangModel(str(corpus), str(alphabet), str(model))
        if not speller.LoadLangModel(str(model)):
            raise RuntimeError("JamSpell did not train")
    return speller.FixFragment


if __name__ == "__main__":
    app()
