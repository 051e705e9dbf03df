"""Each feature through Python, the command line and HTTP: tiny, usual and ten times that.

Python and HTTP are warm, with the model open. The command is a whole new process.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import httpx
import torch
import typer
from server_load import serving

import birnn
from birnn.cli.tables import table
from birnn.documents import Notation

LEIDEN = Notation("leiden")
LETTERS_A_GAP = 9
REPEATS = 3


@dataclass(frozen=True)
class Feature:
    name: str
    usual: int
    text: Callable[[int], str]  # of that size
    python: Callable[[str], object]
    command: Callable[[Path], list] | None = None
    route: str | None = None
    query: dict = field(default_factory=dict)
    model: Path | None = None


def main(
    blanks: Annotated[
        Path, typer.Option(help="Lines that begin with an English sentence with ____.")
    ],
    edition: Annotated[Path, typer.Option(help="Leiden text, an inscription a line.")],
    edition_model: Annotated[Path, typer.Option()],
    scan: Annotated[Path, typer.Option(help="Lines of OCR.")],
    scan_model: Annotated[Path, typer.Option()],
    tagger: Annotated[Path, typer.Option(help="A model for English.")],
    only: Annotated[str, typer.Option(help="Features whose name has this.")] = "",
) -> None:
    rows = [("", "size", "Python", "command", "HTTP")]
    for feature in features(blanks, edition, edition_model, scan, scan_model, tagger):
        if only in feature.name:
            rows += measure(feature)
    print(table(rows))


def features(
    blanks: Path, edition: Path, edition_model: Path, scan: Path, scan_model: Path, tagger: Path
) -> Iterator[Feature]:
    english, latin = birnn.Filler.from_pretrained(), birnn.Filler.from_pretrained(edition_model)
    corrector = birnn.Corrector.from_pretrained(scan_model)
    labeller = birnn.Tagger.from_pretrained(tagger)
    sentences = [line.split("\t")[0] for line in lines_of(blanks)]
    prose = [sentence.replace("____", "one") for sentence in sentences]
    stones = lines_of(edition)
    stones.insert(0, next(s for s in stones if (p := LEIDEN.read(s)).gaps and p.restorations))
    for_latin = {"query": {"notation": "leiden"}, "model": edition_model}
    as_latin = ["-m", edition_model, "--notation", "leiden", "--json"]
    yield Feature(
        "fill, lines with a word blank",
        300,
        partial(first_lines, sentences),
        lambda text: list(english.fill_many(text.splitlines())),
        lambda path: ["fill", "-i", path, "--json"],
        "/fill",
    )
    yield Feature(
        "fill, lost letters in one line",
        300,
        partial(damaged, " ".join(prose)),
        partial(english.fill, gap_char="#"),
        lambda path: ["fill", "-i", path, "--json", "--gap-char", "#"],
        "/fill",
        {"gap_char": "#"},
    )
    yield Feature(
        "fill, inscriptions",
        100,
        partial(first_lines, stones),
        lambda text: list(latin.fill_many(text.splitlines(), LEIDEN)),
        lambda path: ["fill", "-i", path, *as_latin],
        "/fill",
        **for_latin,
    )
    yield Feature(
        "review, inscriptions",
        100,
        partial(first_lines, stones),
        lambda text: list(latin.review_passages(map(LEIDEN.read, text.splitlines()), LEIDEN)),
        lambda path: ["review", "-i", path, *as_latin],
        "/review",
        **for_latin,
    )
    yield Feature(
        "correct, hundreds of characters",
        200,
        lambda size: "".join(islice(cycle(scan.read_text("utf-8")), 100 * size)),
        lambda text: list(corrector.correct_many(text.splitlines())),
        lambda path: ["correct", "-i", path, "-m", scan_model, "--json"],
        "/correct",
        model=scan_model,
    )
    yield Feature(
        "tag, sentences",
        1000,
        partial(first_lines, prose),
        lambda text: labeller.tag([line.split() for line in text.splitlines()]),
        lambda path: ["tagger", "tag", path, "-m", tagger, "--format", "text"],
    )
    yield Feature(
        "generate, characters",
        1000,
        str,
        lambda size: english.generate("It was a", length=int(size)),
        lambda path: ["generate", "It was a", "--length", path.read_text()],
    )
    layer = torch.nn.LSTM(32, 64, 2, bidirectional=True)
    yield Feature(
        "leak check, steps of an LSTM",
        200,
        lambda size: str(max(size, 8)),
        lambda size: birnn.check_causal(layer, torch.randn(int(size), 1, 32), time_dim=0),
    )


def measure(feature: Feature) -> Iterator[tuple[str, ...]]:
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input.txt")
        ways: list[Callable[[str], object] | None] = [feature.python, None, None]
        if command := feature.command:
            ways[1] = lambda _: run(command(path))
        if feature.route:
            url, _ = stack.enter_context(serving(*["-m", str(feature.model)] * bool(feature.model)))
            client = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=None))
            ways[2] = lambda text: client.post(
                feature.route, json={"text": text, **feature.query}
            ).raise_for_status()
        for size in (1, feature.usual, 10 * feature.usual):
            path.write_text(text := feature.text(size), "utf-8")
            repeats = REPEATS if size == 1 else 1
            yield feature.name, f"{size:,}", *(timed(w, text, repeats) if w else "" for w in ways)


def timed(way: Callable[[str], object], text: str, repeats: int) -> str:
    """The median, which leaves out a first call's warming up."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        try:
            way(text)
        except httpx.HTTPStatusError as error:
            return f"status {error.response.status_code}"
        times.append(time.perf_counter() - start)
    seconds = sorted(times)[repeats // 2]
    return f"{seconds:.1f} s" if seconds >= 0.95 else f"{1000 * seconds:.0f} ms"


def run(arguments: list) -> None:
    subprocess.run([sys.executable, "-m", "birnn", *arguments], check=True, capture_output=True)


def lines_of(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def first_lines(lines: list[str], count: int) -> str:
    return "".join(f"{line}\n" for line in islice(cycle(lines), count))


def damaged(text: str, gaps: int) -> str:
    letters = list(islice(cycle(text), LETTERS_A_GAP * gaps))
    letters[LETTERS_A_GAP // 2 :: LETTERS_A_GAP] = "#" * gaps
    return "".join(letters)


if __name__ == "__main__":
    typer.run(main)
