"""The notebook's "Doing it wrong": a bidirectional network asked to predict the future."""

from birnn.notebook.corpus import Corpus, load_corpus
from birnn.notebook.experiment import Checkpoint, Epoch, Experiment, Outcome, doing_it_wrong
from birnn.notebook.plot import check_plot_path, save_plot
from birnn.notebook.settings import Settings

__all__ = [
    "Checkpoint",
    "Corpus",
    "Epoch",
    "Experiment",
    "Outcome",
    "Settings",
    "check_plot_path",
    "doing_it_wrong",
    "load_corpus",
    "save_plot",
]
