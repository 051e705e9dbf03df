"""How well and how fast a model fills gaps. docs/filling.md has the commands and their results.

Accuracy is given for the mixture, and for the network and the counts ranking the same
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
from birnn.fill.mixing import Mixture

from birnn import Filler
from birnn.cli.tables import evaluation_table, table
from birnn.fill.evaluation import Evaluation, evaluate, masked_outcomes
from birnn.text import Notation, read_lines

BLANK = "____"
PEER = "distilbert/distilbert-base-uncased"

app = typer.Typer(add_completion=False, help=__doc__)
Model = Annotated[Path | None, typer.Option(help="Default: the bundled English model.")]
Alone = Annotated[bool, typer.Option(help="Also try the network and the counts alone.")]


@app.command()
def cut(clean: Path, model: Model = None, gaps: int = 1000, alone: Alone = True) -> None:
    """Gaps of every kind, unknown lengths included, cut into clean text."""
    compare(model, alone, lambda filler: evaluate(filler, clean, gaps=gaps))


@app.command()
def lacunae(gold: Path, masked: Path, model: Model = None, alone: Alone = True) -> None:
    """Real gaps, with a # for each lost letter."""
    compare(model, alone, lambda filler: evaluate(filler, gold, masked, gap_char="#"))


@app.command()
def cloze(sentences: Path, model: Model = None, alone: Alone = True) -> None:
    """Word blanks: each line is a sentence with ____, a tab, and the word."""
    pairs = [
        (number, sentence.replace(BLANK, word), sentence)
        for number, (sentence, word) in enumerate(read_cloze(sentences), 1)
    ]
    compare(model, alone, lambda f: Evaluation.of(list(masked_outcomes(f, pairs, Notation()))))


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


def compare(model: Path | None, alone: bool, measure: Callable[[Filler], Evaluation]) -> None:
    mixed = Filler.from_pretrained(model).model
    models = {"mixture": mixed}
    for source in ("network", "counts") if alone else ():
        weights = {f"{source}_inside": 1.0, f"{source}_beyond": 1.0}
        mixtures = {kind: Mixture(weights, m.listed) for kind, m in mixed.mixtures.items()}
        models[f"{source} alone"] = replace(mixed, mixtures=mixtures)
    for name, variant in models.items():
        print(name, evaluation_table(measure(Filler(variant))), sep="\n", flush=True)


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
