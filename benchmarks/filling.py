"""How well and how fast a model fills gaps. docs/accuracy.md has the commands and their results.

With --alone, accuracy is also given for the network and the counts ranking the same
shortlists alone.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from birnn import Filler
from birnn.cli.tables import evaluation_table, table
from birnn.documents import Notation, Options
from birnn.fill.evaluation import Evaluation, cutter, evaluate, read_passages
from birnn.fill.evaluation.marking import outcomes
from birnn.language.hiding import Exercise
from birnn.language.lines import Line
from birnn.language.rules import same_reading
from birnn.language.search import Search
from birnn.language.sites import Kind
from birnn.text import read_lines

BLANK = "____"
PEER = "distilbert/distilbert-base-uncased"

app = typer.Typer(add_completion=False, help=__doc__)
Model = Annotated[Path | None, typer.Option(help="Default: the bundled English model.")]
Alone = Annotated[bool, typer.Option(help="Also try the network and the counts alone.")]


Corpus = Annotated[Path | None, typer.Option(help="As `birnn fill --corpus`.")]


@app.command()
def cut(
    clean: Path, model: Model = None, corpus: Corpus = None, gaps: int = 1000, alone: Alone = False
) -> None:
    """Gaps of every kind, unknown lengths included, cut into clean text."""
    compare(model, corpus, alone, lambda filler: evaluate(filler, clean, gaps=gaps))


@app.command()
def lacunae(
    gold: Path, masked: Path, model: Model = None, corpus: Corpus = None, alone: Alone = False
) -> None:
    """Real gaps, with a # for each lost letter."""
    compare(model, corpus, alone, lambda filler: evaluate(filler, gold, masked, gap_char="#"))


@app.command()
def cloze(sentences: Path, model: Model = None, alone: Alone = False) -> None:
    """Word blanks: each line is a sentence with ____, a tab, and the word."""
    blanks = [Exercise(Notation().read(text), {0: word}) for text, word in read_cloze(sentences)]
    compare(model, None, alone, lambda f: Evaluation.of(outcomes(f, blanks, Notation(), top_k=5)))


@app.command()
def sized(
    clean: Path,
    shortest: int,
    longest: int,
    model: Model = None,
    corpus: Corpus = None,
    told: bool = True,
    gaps: int = 1000,
) -> None:
    """Gaps of those lengths, cut into clean text."""
    notation, passages = read_passages(clean, Options())
    kind, lengths = Kind.LONG if told else Kind.UNKNOWN, range(shortest, longest + 1)

    def measure(filler: Filler) -> Evaluation:
        cuts = cutter(filler.model.script, passages, notation, 0).cut(kind, gaps, lengths)
        return Evaluation.of(outcomes(filler, cuts, notation, top_k=20 if told else 5))

    compare(model, corpus, False, measure)


@app.command()
def search(
    clean: Path,
    shortest: int,
    longest: int,
    model: Model = None,
    told: bool = True,
    gaps: int = 500,
) -> None:
    """How often the true reading would have come first, had the search found it."""
    notation, passages = read_passages(clean, Options())
    searcher = Search(Filler.from_pretrained(model).model, notation.markup)
    script, kind = searcher.model.script, Kind.LONG if told else Kind.UNKNOWN
    cuts = cutter(script, passages, notation, 0).cut(kind, gaps, range(shortest, longest + 1))
    sites = [Line(script, cut.passage).site(range(1)) for cut in cuts]
    rights = []
    for offered in ((), [[cut.answers[0]] for cut in cuts]):
        firsts = (max(p, key=p.get, default="") for p, _ in searcher.rank(sites, offered))
        units = [site.slots[0].unit for site in sites]
        answers = map(same_reading, units, (cut.answers[0] for cut in cuts))
        rights.append(
            100 * statistics.mean(map(str.__eq__, map(same_reading, units, firsts), answers))
        )
    show(("gaps", "%"), [("right first", rights[0]), ("lost to the search", rights[1] - rights[0])])


@app.command()
def latency(sentences: Path, model: Model = None, count: int = 300) -> None:
    """One warm word blank at a time, in turns with DistilBERT. Needs `pip install transformers`."""
    from transformers import pipeline

    filler, peer = Filler.from_pretrained(model), pipeline("fill-mask", PEER, device="cpu")
    contenders = {"birnn": filler.fill, PEER: lambda text: peer(text.replace(BLANK, "[MASK]"))}
    texts = [sentence for sentence, _ in read_cloze(sentences)[:count]]
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for start in range(0, len(texts), 50):
        for name, fill in contenders.items():
            fill(texts[start - 1])
            times[name] += [seconds(fill, text) for text in texts[start : start + 50]]
    show(("median", "ms"), ((name, 1000 * statistics.median(t)) for name, t in times.items()))


@app.command()
def startup(model: Model = None, text: str = f"I am {BLANK} very hungry", repeats: int = 7) -> None:
    """`birnn fill` in a new process, beside `import torch`."""
    fill = ["-m", "birnn", "fill", text, *(["-m", model] if model else [])]
    commands = {"import torch": ["-c", "import torch"], "birnn fill": fill}
    rounds = [[seconds(python, words) for words in commands.values()] for _ in range(repeats)]
    show(
        ("median", "s"),
        zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True),
    )


@app.command()
def scaling(sentences: Path, model: Model = None, count: int = 1000) -> None:
    """The time for each gap at one size and ten times that: on their own lines, and in one line."""
    filler = Filler.from_pretrained(model)
    texts = [sentence for sentence, _ in read_cloze(sentences)]
    filler.fill(texts[0])
    rows = []
    for size in (count, 10 * count):
        lines = [texts[number % len(texts)] for number in range(size)]
        line = " ".join(lines)
        for name, job in {"lines": lines, f"gaps in a line of {len(line):,}": [line]}.items():
            rows.append((f"{size:,} {name}", 1000 * seconds(list, filler.fill_many(job)) / size))
    show(("input", "ms a gap"), rows)


def compare(
    model: Path | None, corpus: Path | None, alone: bool, measure: Callable[[Filler], Evaluation]
) -> None:
    filler = Filler.from_pretrained(model, corpus=[corpus] if corpus else [])
    fillers, mixed = {"mixture": filler}, filler.model
    for source in ("network", "counts") if alone else ():
        weights = {f"{source}_inside": 1.0, f"{source}_beyond": 1.0}
        mixtures = {kind: replace(m, weights=weights) for kind, m in mixed.mixtures.items()}
        fillers[f"{source} alone"] = Filler(replace(mixed, mixtures=mixtures))
    for name, variant in fillers.items():
        print(name, evaluation_table(measure(variant)), sep="\n", flush=True)


def read_cloze(path: Path) -> list[list[str]]:
    return [line.rstrip("\n").split("\t") for line in read_lines(path)]


def python(arguments: list[str]) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def seconds(function: Callable[..., object], argument: object) -> float:
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start


def show(headings: tuple[str, str], rows: Iterable[tuple[str, float]]) -> None:
    print(table([headings, *((name, f"{value:.2f}") for name, value in rows)]))


if __name__ == "__main__":
    app()
