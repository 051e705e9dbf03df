"""The experiment's picture: learning curves, and which inputs each output depends on."""

from pathlib import Path
from typing import TYPE_CHECKING

from birnn.errors import InputError
from birnn.notebook.experiment import Experiment, Outcome
from birnn.text import StrPath
from birnn.text.output import check_output, output_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUFFIXES = (".png", ".svg", ".pdf")


def check_plot_path(path: StrPath) -> None:
    """Refuse now what would otherwise fail after the training."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a plot's name ends in {', '.join(SUFFIXES)}")
    check_output(path)


def save_plot(experiment: Experiment, path: StrPath) -> None:
    """One column for each model: its curves above, its dependence picture below."""
    from matplotlib.figure import Figure

    check_plot_path(path)
    figure = Figure(figsize=(11, 8.5), layout="constrained")
    above, below = figure.subplots(2, 2, height_ratios=(4, 5))
    above[1].sharey(above[0])
    for column, outcome in enumerate((experiment.bidirectional, experiment.forward_only)):
        _draw_curves(above[column], outcome, len(experiment.corpus.symbols))
        outcome.leak_check.dependence.draw(below[column])
        below[column].set_title(f"{outcome.name}: what each output depends on")
    figure.legend(*above[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    with output_file(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower())


def _draw_curves(axes: "Axes", outcome: Outcome, symbols: int) -> None:
    epochs = [checkpoint.epoch for checkpoint in outcome.checkpoints]
    visible = [checkpoint.held_out_perplexity for checkpoint in outcome.checkpoints]
    hidden = [checkpoint.causal_perplexity for checkpoint in outcome.checkpoints]
    axes.plot(range(1, len(outcome.curve) + 1), outcome.curve, label="training")
    axes.plot(epochs, visible, "o-", label="held out, future visible")
    axes.plot(epochs, hidden, "x--", color="red", label="held out, without the future")
    axes.axhline(symbols, color="grey", linestyle=":", label="a blind guess")
    axes.set(title=outcome.name, xlabel="epoch", ylabel="perplexity", yscale="log")
