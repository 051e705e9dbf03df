"""`birnn doing-it-wrong`."""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from birnn.cli import options
from birnn.cli.console import printable, say, write

if TYPE_CHECKING:
    from birnn.notebook import Epoch, Experiment

_Show = Callable[[str], None]


def doing_it_wrong(
    corpus: Annotated[
        Path | None,
        typer.Argument(metavar="CORPUS", help="A text file. Default: fetch The Time Machine."),
    ] = None,
    epochs: Annotated[int, typer.Option(help="Passes over the text, for each model.")] = 1000,
    cell: Annotated[str, typer.Option(help="lstm, gru or rnn.")] = "lstm",
    hidden: Annotated[int, typer.Option(help="Width of each direction, up to 1024.")] = 256,
    layers: Annotated[int, typer.Option(help="Depth, up to 8.")] = 2,
    seed: Annotated[int, typer.Option(help="For the first weights and the batches.")] = 0,
    device: options.Device = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw curves and dependence (.png, .svg or .pdf)."),
    ] = None,
    encoding: options.Encoding = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object; the rest goes to stderr.")
    ] = False,
) -> None:
    """Watch a bidirectional network cheat at predicting the next character.

    Trains the notebook's model, then a one-direction twin, and tests both with and without the
    future. The defaults are the notebook's, and take many minutes on a CPU. This shows the
    effect within a minute:

    \b
        birnn doing-it-wrong --hidden 64 --layers 1 --epochs 100
    """
    from birnn import notebook

    settings = notebook.Settings(cell=cell, hidden=hidden, layers=layers, epochs=epochs, seed=seed)
    if device is not None:
        settings = replace(settings, device=device)
    if plot is not None:
        notebook.check_plot_path(plot)
    text = notebook.load_corpus(corpus, encoding=encoding)
    if text.notice:
        say(text.notice)

    show = say if as_json else _print
    show(
        f"corpus: {text.name}, {len(text.symbols)} symbols, {len(text.train):,} characters "
        f"to train on and {len(text.held_out):,} held out"
    )
    experiment = notebook.doing_it_wrong(text, settings, on_epoch=partial(_show_epoch, show))
    _show_verdict(show, experiment)
    if as_json:
        print(json.dumps(experiment.as_dict()), flush=True)
    if plot is not None:
        notebook.save_plot(experiment, plot)


def _print(line: str) -> None:
    write(printable(line) + "\n")


def _show_epoch(show: _Show, epoch: "Epoch") -> None:
    if epoch.number == 1:
        show("")
        show(f"{epoch.model}:")
    line = f"epoch {epoch.number}, perplexity {epoch.perplexity:f}, time {epoch.seconds:.2f} sec"
    if sys.stderr.isatty():  # minutes pass between reports
        print(f"{'' if epoch.checkpoint else line:60}", end="\r", file=sys.stderr, flush=True)
    if epoch.checkpoint:
        show(line)
        for sample in epoch.checkpoint.samples:
            show(f"- {sample}")


def _show_verdict(show: _Show, experiment: "Experiment") -> None:
    outcomes = (experiment.bidirectional, experiment.forward_only)
    last = [outcome.checkpoints[-1] for outcome in outcomes]
    rows = {
        "training text": [checkpoint.train_perplexity for checkpoint in last],
        "held out, future visible": [checkpoint.held_out_perplexity for checkpoint in last],
        "held out, without the future": [checkpoint.causal_perplexity for checkpoint in last],
        "  at its best checkpoint": [
            min(checkpoint.causal_perplexity for checkpoint in outcome.checkpoints)
            for outcome in outcomes
        ],
    }
    show("")
    show(f"{'perplexity':30}" + "".join(f"{outcome.name:>16}" for outcome in outcomes))
    for label, values in rows.items():
        show(f"{label:30}" + "".join(f"{value:16.3f}" for value in values))
    show(f"(1 is perfect, and a blind guess scores {len(experiment.corpus.symbols)}.")
    show(" A model that goes on to learn its text by heart is best at an early checkpoint.)")
    show("")
    for outcome in outcomes:
        show(f"leak check, {outcome.name}: {outcome.leak_check}")
