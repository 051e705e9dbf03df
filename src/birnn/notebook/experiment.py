"""Train the notebook's model and its one-direction twin, and judge both."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from birnn.causality import CausalityReport, check_causal
from birnn.errors import InputError
from birnn.notebook.corpus import Corpus, load_corpus
from birnn.notebook.evaluation import held_out_perplexities, samples
from birnn.notebook.model import CharacterModel
from birnn.notebook.recipe import train
from birnn.notebook.settings import STEPS, Settings
from birnn.text import StrPath
from birnn.training.threads import sharing_cores


@dataclass(frozen=True)
class Checkpoint:
    epoch: int
    train_perplexity: float
    held_out_perplexity: float  # with the future visible
    causal_perplexity: float  # on the same text, without it
    samples: list[str]


@dataclass(frozen=True)
class Epoch:
    """Progress. The epochs at which the notebook reports carry a checkpoint."""

    model: str
    number: int
    perplexity: float
    seconds: float
    checkpoint: Checkpoint | None


@dataclass(frozen=True)
class Outcome:
    name: str
    model: CharacterModel
    curve: list[float]  # each epoch's training perplexity
    checkpoints: list[Checkpoint]
    leak_check: CausalityReport

    def as_dict(self) -> dict[str, Any]:
        return {
            **asdict(self.checkpoints[-1]),
            "causal": self.leak_check.causal,
            "lookahead": self.leak_check.lookahead,
            "checkpoints": [asdict(checkpoint) for checkpoint in self.checkpoints],
        }


@dataclass(frozen=True)
class Experiment:
    corpus: Corpus
    settings: Settings
    bidirectional: Outcome
    forward_only: Outcome

    def as_dict(self) -> dict[str, Any]:
        return {
            "corpus": self.corpus.name,
            "vocabulary_size": len(self.corpus.symbols),
            "settings": asdict(self.settings),
            "bidirectional": self.bidirectional.as_dict(),
            "forward_only": self.forward_only.as_dict(),
        }


def doing_it_wrong(
    corpus: Corpus | StrPath | None = None,
    settings: Settings | None = None,
    *,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
) -> Experiment:
    """Run the experiment on a corpus or a text file. See `load_corpus` for the default.

    >>> experiment = doing_it_wrong("book.txt", Settings(hidden=32, layers=1, epochs=50))
    >>> experiment.bidirectional.leak_check.causal, experiment.forward_only.leak_check.causal
    (False, True)
    """
    settings = settings or Settings()
    corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    with sharing_cores() as share_cores:

        def after_epoch(epoch: Epoch) -> None:
            on_epoch(epoch)
            share_cores()

        outcomes = (_run(corpus, settings, both_ways, after_epoch) for both_ways in (True, False))
        return Experiment(corpus, settings, *outcomes)


def _run(
    corpus: Corpus, settings: Settings, bidirectional: bool, on_epoch: Callable[[Epoch], None]
) -> Outcome:
    name = "bidirectional" if bidirectional else "forward only"
    model = CharacterModel(len(corpus.symbols), settings, bidirectional=bidirectional)
    held_out = corpus.encode(corpus.held_out).to(settings.device)
    epochs = train(model, corpus.encode(corpus.train).to(settings.device), settings.seed)
    curve, checkpoints = [], []
    for number in range(1, settings.epochs + 1):
        start = time.perf_counter()
        curve.append(next(epochs))
        seconds = time.perf_counter() - start
        if not math.isfinite(curve[-1]):
            raise InputError(f"the {name} model diverged in epoch {number}; try a smaller one")
        if settings.evaluates_after(number):
            visible, hidden = held_out_perplexities(model, held_out)
            written = samples(model, corpus)
            checkpoints.append(Checkpoint(number, curve[-1], visible, hidden, written))
        checkpoint = checkpoints[-1] if settings.reports_after(number) else None
        on_epoch(Epoch(name, number, curve[-1], seconds, checkpoint))
    example = held_out[:STEPS, None]
    report = check_causal(lambda ids: model(ids)[0], example, time_dim=0)
    return Outcome(name, model, curve, checkpoints, report)
