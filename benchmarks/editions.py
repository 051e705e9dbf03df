"""Restoring editions, beside release 0.1.0. docs/accuracy.md has the commands and their results.

RELEASED is the `src` folder of that release, and OLD a model that it trained on the same text.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from birnn import Filler
from birnn.cli.tables import table
from birnn.documents import Gap, Notation, Options, Passage, Unit
from birnn.fill import FillOptions
from birnn.fill.evaluation import read_passages
from birnn.language.bare import bare, bare_greek, spelled_out
from birnn.language.hiding import Exercise
from birnn.language.rules import length_of
from birnn.text.folding import LOST

LEIDEN = Notation("leiden")
FIRST = FillOptions(top_k=1, min_score=0)
# Either release runs this: a line of input for each text, and then a line for each answer.
FILL = """
import json, sys, time
from birnn import Filler
try:
    from birnn.documents import Notation
except ImportError:
    from birnn.text import Notation
model, name, gap_char = json.loads(sys.argv[1])
filler, texts = Filler.from_pretrained(model), json.load(sys.stdin)
list(filler.fill_many(texts[:50], Notation(name, gap_char)))
start = time.perf_counter()
results = list(filler.fill_many(texts, Notation(name, gap_char)))
json.dump([time.perf_counter() - start, [[g.chosen for g in r.gaps] for r in results]], sys.stdout)
"""

app = typer.Typer(add_completion=False, help=__doc__)
Language = Annotated[str | None, typer.Option()]


@app.command()
def plain(edition: Path, language: Language = None) -> None:
    """Print an edition as release 0.1.0 reads Leiden text, so that it can train on EpiDoc."""
    for passage in read_passages(edition, Options(language=language))[1]:
        print(as_released(LOST.join(passage.known)))


@app.command()
def lengths(
    edition: Path,
    model: Path,
    released: Path | None = None,
    old: Path | None = None,
    language: Language = None,
    most: int = 2000,
    corpus: Path | None = None,
) -> None:
    """Restorations of 1 to 10 letters, hidden one at a time.

    birnn is told the letters on the stone, and 0.1.0 the characters with spaces and expansions.
    """
    hidden = restorations(edition, language, most)
    answers = [exercise.answers[0] for exercise in hidden]
    ours = first_readings(Filler.from_pretrained(model), hidden)
    spelled = list(map(as_released, answers))

    def told(lengths: Iterable[int | None]) -> list[str]:
        marks = zip((f"[.{length}]" for length in lengths), hidden, strict=True)
        texts = [mark.join(map(as_released, exercise.passage.known)) for mark, exercise in marks]
        return [(gaps or [""])[0] or "" for gaps in fill_with(released, old, texts, "leiden")[1]]

    rows = [
        (f"{len(hidden):,} gaps", "but for accents and case", "exactly"),
        ("letters on the stone", agreeing(ours, answers, on_the_stone), ""),
        ("with expansions", agreeing(ours, answers, loosely), agreeing(ours, answers, as_released)),
    ]
    if released:
        theirs = told(map(len, spelled))
        by_letters = told(exercise.passage.gaps[0].longest for exercise in hidden)
        rows += [
            ("0.1.0", agreeing(theirs, spelled, loosely), agreeing(theirs, spelled, str)),
            ("0.1.0, told the letters", agreeing(by_letters, spelled, loosely), ""),
        ]
    if corpus:
        cited = first_readings(Filler.from_pretrained(model, corpus=[corpus]), hidden)
        rows.append(("letters, with --corpus", agreeing(cited, answers, on_the_stone), ""))
    print(table(rows))


@app.command()
def styles(edition: Path, model: Path, language: Language = "grc", most: int = 2000) -> None:
    """The same restorations, in Greek as it is printed, without accents, and in capitals."""
    filler, hidden = Filler.from_pretrained(model), restorations(edition, language, most)
    typings: dict[str, Callable[[str], str]] = {
        "with accents": str,
        "without": unaccented,
        "capitals, lunate sigma": lambda text: unaccented(text).upper().replace("Σ", "Ϲ"),
    }
    rows = [("style", "letters right", "and spelled as the editor would")]
    for name, retype in typings.items():
        typed = [
            Exercise(replace(p, known=list(map(retype, p.known))), {0: retype(answers[0])})
            for p, answers in hidden
        ]
        found, answers = first_readings(filler, typed), [e.answers[0] for e in typed]
        rows.append(
            (name, agreeing(found, answers, on_the_stone), agreeing(found, answers, as_released))
        )
    print(table(rows))


@app.command()
def speed(
    lines: Path,
    released: Path,
    model: Path | None = None,
    old: Path | None = None,
    notation: str = "default",
    gap_char: str | None = None,
    count: int = 2000,
) -> None:
    """Both releases fill the first lines of a file, warm. Default: their bundled models."""
    texts = [line.split("\t")[0] for line in lines.read_text("utf-8").splitlines()[:count]]
    rows = [("release", "seconds", "gaps", "ms a gap")]
    for name, source, folder in (("0.1.0", released, old), ("this", None, model)):
        seconds, found = fill_with(source, folder, texts, notation, gap_char)
        gaps = sum(map(len, found))
        rows.append((name, f"{seconds:.2f}", f"{gaps:,}", f"{1000 * seconds / gaps:.2f}"))
    print(table(rows))


@app.command()
def parallels(corpus: Path, edition: Path, model: Path, times: int = 1, lines: int = 500) -> None:
    """The time to index a corpus, or that many shuffled copies, and what it adds to a gap."""
    filler = Filler.from_pretrained(model)
    notation, passages = read_passages(edition, Options())
    gapped = [passage for passage in passages if passage.gaps][:lines]

    def seconds_a_gap(filler: Filler) -> float:
        start = time.perf_counter()
        results = list(filler.fill_passages(gapped, notation, FillOptions()))
        return (time.perf_counter() - start) / sum(len(result.gaps) for result in results)

    seconds_a_gap(filler.with_corpus(gapped))
    start, before = time.perf_counter(), resident_megabytes()
    with_corpus = filler.with_corpus(copies(corpus, times))
    rows = {
        "reading and indexing, s": time.perf_counter() - start,
        "memory, MB": resident_megabytes() - before,
        "a gap without, ms": 1000 * seconds_a_gap(filler),
        "a gap with parallels, ms": 1000 * seconds_a_gap(with_corpus),
    }
    print(table([(name, f"{value:.2f}") for name, value in rows.items()]))


def copies(corpus: Path, times: int) -> Iterator[Passage]:
    """Each further copy has its words in another order, so that it is no mere repeat."""
    shuffle = random.Random(0).shuffle
    for copy in range(times):
        for passage in read_passages(corpus, Options(restorations=False))[1]:
            if copy:
                shuffle(words := LOST.join(passage.known).split(" "))
                passage = Passage(text := " ".join(words), [text], [], f"{passage.id}-{copy}")
            yield passage


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def restorations(edition: Path, language: str | None, most: int) -> list[Exercise]:
    hidden = []
    for passage in read_passages(edition, Options(language=language, is_edition=True))[1]:
        for *_, stretch, first, last in passage.restorations:
            text = passage.known[stretch]
            if 1 <= (size := length_of(bare(text[first:last]), Unit.LETTERS)) <= 10:
                before = LOST.join([*passage.known[:stretch], text[:first]])
                after = LOST.join([text[last:], *passage.known[stretch + 1 :]])
                gap = Gap(0, 0, size, size, Unit.LETTERS)
                hidden.append(Exercise(Passage("", [before, after], [gap]), {0: text[first:last]}))
    return random.Random(0).sample(hidden, min(most, len(hidden)))


def first_readings(filler: Filler, exercises: list[Exercise]) -> list[str]:
    results = filler.fill_passages((e.passage for e in exercises), LEIDEN, FIRST)
    return [proposal.text if (proposal := r.proposals[0]) else "" for r in results]


def fill_with(
    source: Path | None,
    model: Path | None,
    texts: list[str],
    notation: str,
    gap_char: str | None = None,
) -> tuple[float, list[list[str | None]]]:
    arguments = json.dumps([model and str(model), notation, gap_char])
    done = subprocess.run(
        [sys.executable, "-c", FILL, arguments],
        input=json.dumps(texts),
        env=os.environ | ({"PYTHONPATH": str(source)} if source else {}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def as_released(text: str) -> str:
    """Expansions are letters like any others, and there are no underdots."""
    text = unicodedata.normalize("NFD", spelled_out(text)).replace("\u0323", "")
    return unicodedata.normalize("NFC", text).replace(LOST, "[- - - - - -]")


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def loosely(text: str) -> str:
    return bare_greek(as_released(text)).lower()


def on_the_stone(text: str) -> str:
    return loosely(bare(f"\0{text}\0"))


def agreeing(found: list[str], answers: list[str], form: Callable[[str], str]) -> str:
    return f"{statistics.mean(form(a) == form(b) for a, b in zip(found, answers, strict=True)):.1%}"


if __name__ == "__main__":
    app()
