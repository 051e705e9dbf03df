"""The stages of a run: the counts, each network, and then the mixtures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from birnn.language.model import Model
from birnn.language.sources.base import StoredSource
from birnn.language.sources.characters import Characters
from birnn.language.sources.characters.task import CharacterTask
from birnn.language.sources.corpus import CorpusSource, Index
from birnn.language.sources.counts import Counts
from birnn.language.sources.task import NetworkTask, Setting
from birnn.language.sources.windows import spread_sample
from birnn.language.sources.words.task import WordTask
from birnn.language.train.calibration import calibrate
from birnn.language.train.corpus import Corpus
from birnn.language.train.examples import examples
from birnn.language.train.plan import Plan
from birnn.text.folding import LINE_END
from birnn.training.plot import save_plot
from birnn.training.progress import Reporter
from birnn.training.run import Run
from birnn.training.schedule import Budget, Schedule

_CALIBRATED = 1_000_000  # characters of held-out text
_INDEXED = 16_000_000  # characters, which stand for a corpus that the user will give
_CALIBRATING_SHARE = 0.08
_CALIBRATING_SECONDS = 30
_GAPS_CALIBRATED = (20, 1000)  # of each kind: one for each second of training, within these
_STEPS_A_SECOND = 4
_WORTH_COUNTING = 0.01  # the held-out text's share, below which it adds nothing to the counts


class Stages:
    def __init__(self, corpus: Corpus, plan: Plan, run: Run[Any], earlier: Model | None) -> None:
        """The sources of an `earlier` model are already in the corpus's script."""
        self.corpus, self.plan, self.run, self.earlier = corpus, plan, run, earlier
        self.sources: dict[str, StoredSource] = {}  # a trained source replaces an earlier one

    def train(self) -> None:
        """Carry on from the checkpoint. The leading process saves the finished model."""
        run, schedules = self.run, {}
        if run.machine.leads:
            self._count(self.corpus.training)
            self.sources |= {source.name: source for source in self._inherited()}
        after = min(_CALIBRATING_SHARE * (run.budget.seconds or 0), _CALIBRATING_SECONDS)
        budget = run.loop_budget(after)
        for task in self._tasks():
            schedules[task.unit] = self._loop(task, budget.part(task.pace.share))
            source = task.source(task.module.state_dict())
            self.sources[source.name] = source
        if run.machine.leads:
            self._finish(schedules)

    def _inherited(self) -> Iterator[StoredSource]:
        for number, source in enumerate(self.earlier.sources if self.earlier else (), 1):
            if isinstance(source, Counts):
                yield Counts(source.trie, source.discounts, f"earlier{number}")
            elif isinstance(source, StoredSource):
                yield source

    def _tasks(self) -> Iterator[NetworkTask]:
        corpus, run = self.corpus, self.run
        texts = corpus.training, corpus.held_out
        setting = Setting(corpus.script, *texts, run.options.seed, run.machine, self._publish)
        start = self.earlier.source(Characters) if self.earlier else None
        yield CharacterTask(setting, self.plan.characters, start)
        if self.plan.words:
            yield WordTask(setting, self.plan.words)

    def _loop(self, task: NetworkTask, budget: Budget) -> Schedule:
        parameters = sum(parameter.numel() for parameter in task.module.parameters())
        self.run.reporter.say(
            f"Training a {task.name} network of {parameters:,} parameters on {self.run.machine}"
        )
        budget, rates = Budget(budget.seconds, budget.steps or task.pace.max_steps), task.pace.rates
        return self.run.train(task.name, task, budget, rates, may_stall=bool(budget.seconds))

    def _publish(self, source: StoredSource) -> None:
        sources = self.sources | {source.name: source}
        Model.unfitted(self.corpus.script, tuple(sources.values())).save(self.run.folder)

    def _finish(self, schedules: dict[str, Schedule]) -> None:
        corpus, run = self.corpus, self.run
        steps = [schedule.step for schedule in schedules.values()]
        run.reporter.say("Weighing the sources against each other on held-out text")
        gaps = int(np.clip(run.budget.seconds or sum(steps) / _STEPS_A_SECOND, *_GAPS_CALIBRATED))
        model = Model.unfitted(corpus.script, tuple(self.sources.values()))
        model = fit_mixtures(model, corpus, gaps, run.options.seed, run.reporter)
        if corpus.held_out_is_own and len(corpus.held_out) / len(corpus.training) > _WORTH_COUNTING:
            self._count(np.concatenate([corpus.training, corpus.held_out]))
        losses = {unit: s.best.held_out_loss for unit, s in schedules.items() if s.best}
        record = {
            "characters": len(corpus.training),
            "seed": run.options.seed,
            "steps": steps,
            "held_out": {unit: round(loss, 4) for unit, loss in losses.items()},
        }
        sources = tuple(self.sources.values())
        replace(model, sources=sources, training=record, finished=True).save(run.folder)
        save_plot(run.folder, schedules)
        summary = " and ".join(f"{loss:.2f} {unit}" for unit, loss in losses.items())
        run.reporter.say(f"Saved {run.folder.path}: {summary} held out")

    def _count(self, text: np.ndarray) -> None:
        counts = Counts.of(text, len(self.corpus.script.alphabet), self.plan.counts_bytes)
        self.sources[counts.name] = counts


def fit_mixtures(model: Model, corpus: Corpus, gaps: int, seed: int, reporter: Reporter) -> Model:
    """None of the model's sources may have seen the held-out text."""
    script = model.script
    lines = script.alphabet.text(spread_sample(corpus.held_out, _CALIBRATED)).split(LINE_END)
    found = examples(script, lines, corpus.restored, corpus.unit, gaps, seed)
    index = Index.of(spread_sample(corpus.training, _INDEXED))
    return calibrate(model, CorpusSource(index), found, reporter)
