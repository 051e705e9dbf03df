"""`birnn tagger train`: a labelled file in, a model folder out."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from birnn.storage import ModelFolder, section
from birnn.tagger.batches import Batches
from birnn.tagger.chunks import chunks
from birnn.tagger.columns import LAST
from birnn.tagger.corpus import Corpus
from birnn.tagger.decoding import Decoder
from birnn.tagger.model import KIND, Model
from birnn.tagger.network import Sizes
from birnn.tagger.objective import Objective
from birnn.tagger.scores import Scores
from birnn.tagger.spans import OUTSIDES
from birnn.tagger.tagger import Tagger
from birnn.tagger.vocabulary import Vocabulary
from birnn.text.files import StrPath
from birnn.training.loop import Rates, Weights
from birnn.training.options import Options
from birnn.training.progress import Reporter
from birnn.training.run import start_run
from birnn.training.schedule import Budget, Schedule

_RATES = Rates(recurrent=0.02, other=0.01, weight_decay=0.05)
_EPOCHS, _FEWEST_STEPS = 40, 300
_SECONDS_TO_SAVE = 5
_SHIFTS = (0.0, -0.5, -1.0, -1.5, -2.0, -2.5, -3.0, -3.5, -4.0, 0.5, 1.0)


@dataclass(frozen=True)
class _Options(Options):
    column: str | None = None
    dev: str | None = field(default=None, compare=False)
    encoding: str | None = field(default=None, compare=False)


def train(
    path: StrPath,
    output: StrPath,
    *,
    dev: StrPath | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str | None = None,
    reporter: Reporter | None = None,
) -> Tagger | None:
    """Train on a CoNLL-U or CoNLL file, save the tagger in `output` and return it.

    The options are those of `birnn tagger train`. Under torchrun, later processes return None.
    """
    with start_run(
        KIND,
        _Options,
        output,
        minutes=minutes,
        steps=steps,
        resume=resume,
        overwrite=overwrite,
        device=device,
        reporter=reporter,
        seed=seed,
        encoding=encoding,
        column=None if column is None else str(column),
        dev=None if dev is None else Path(dev),
    ) as run:
        corpus = Corpus.read(path, run.options.dev, run.options.column, run.options.encoding)
        _describe(corpus, run.reporter)
        run.check_data(corpus.fingerprint())
        task, budget = (
            _Task(corpus, run.folder, run.options.seed),
            run.loop_budget(_SECONDS_TO_SAVE),
        )
        if budget.seconds:  # end early where more would not help
            enough = _EPOCHS * task.batches.in_an_epoch // run.machine.processes
            budget = Budget(budget.seconds, max(enough, _FEWEST_STEPS))
        schedule = run.train(KIND, task, budget, _RATES, may_stall=False)
        run.reporter.say(f"Saved {output}: {run.machine.ask_leader(lambda: task.finish(schedule))}")
    return Tagger.from_pretrained(output) if run.machine.leads else None


def _describe(corpus: Corpus, reporter: Reporter) -> None:
    training, held_out = (sum(len(e.words) for e in p) for p in (corpus.training, corpus.held_out))
    place = "the last column" if corpus.origin.column == LAST else f"column {corpus.origin.column}"
    sizes = f"{training:,} words to train on, with {len(corpus.labels):,} labels from {place}"
    if corpus.held_out is corpus.training:
        reporter.say(f"{sizes}: too few to hold any out, so the scores below will flatter")
    else:
        reporter.say(f"{sizes}; {held_out:,} words held out")


class _Task:
    """The tagger as a task for the training loop."""

    def __init__(self, corpus: Corpus, folder: ModelFolder, seed: int) -> None:
        self.corpus, self.folder, self.seed = corpus, folder, seed
        vocabulary, feature_counts = Vocabulary.of(corpus.word_counts())
        self.batches = Batches(corpus.training, vocabulary, corpus.labels, self.seed)
        sizes = Sizes(len(vocabulary.symbols), len(vocabulary.features), len(corpus.labels))
        torch.manual_seed(self.seed)
        self.module = Objective(sizes, feature_counts, self.batches.hint_classes)
        self.model = Model(vocabulary, corpus.labels, corpus.origin, self.module.network)
        self.decoder = Decoder(corpus.labels)
        self.unit = "points short of 100 F1" if self.decoder.scheme else "errors in 100 words"
        # Saved with the weights that it suits. See `held_out_loss`.
        self.module.register_buffer("shift", torch.zeros(len(corpus.labels)))

    def batch(self, index: int) -> tuple[Tensor, ...]:
        return self.batches[index]

    def held_out_loss(self) -> float:
        """In points of accuracy or F1.

        Unsure of a new name, a network prefers O. So O's score is shifted to suit F1 best.
        """
        scheme = self.decoder.scheme
        outside = np.isin(self.corpus.labels, OUTSIDES)
        shifts = [shift * outside for shift in (_SHIFTS if scheme else _SHIFTS[:1])]
        tallies = [Scores(scheme) for _ in shifts]
        for chunk in chunks(self.corpus.held_out, lambda example: len(example.words)):
            batch = self.model.vocabulary.encode([example.words for example in chunk])
            scores, lengths = self.model.network.scores(batch), batch.sentence_lengths.tolist()
            for shift, tally in zip(shifts, tallies, strict=True):
                found = self.decoder.decode(scores + shift, lengths)
                for example, labels in zip(chunk, found, strict=True):
                    tally.add(example.labels, labels)
        errors = [100 - 100 * (t.accuracy if t.f1 is None else t.f1) for t in tallies]
        self.module.get_buffer("shift").copy_(torch.from_numpy(shifts[np.argmin(errors)]))
        return min(errors)

    def publish(self, weights: Weights) -> None:
        replace(self.model, finished=False).save(self.folder, _shifted(weights))

    def finish(self, schedule: Schedule) -> str:
        assert schedule.best is not None
        score = 100 - schedule.best.held_out_loss
        measure = "f1" if self.decoder.scheme else "accuracy"
        self.model.training = {
            "words": self.corpus.word_counts().total(),
            "steps": schedule.step,
            "seed": self.seed,
            f"held_out_{measure}": round(score / 100, 4),
        }
        self.model.save(self.folder, _shifted(self.module.state_dict()))
        return f"{score:.2f}% {measure.replace('f1', 'F1')} held out"


def _shifted(weights: Weights) -> Weights:
    """The network's own weights, with the shift added to its output layer's bias."""
    network = section(weights, "network")
    return network | {"output.bias": network["output.bias"] + weights["shift"]}
