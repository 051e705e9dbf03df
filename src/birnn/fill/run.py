"""One training run: the counts, the character network, the word network, and their mixture."""

from dataclasses import replace
from typing import Any

import numpy as np

from birnn.fill.calibration import calibrate, priors
from birnn.fill.corpus import Corpus
from birnn.fill.counts import Counts
from birnn.fill.counts.building import spread_sample
from birnn.fill.model import Model
from birnn.fill.network import Network
from birnn.fill.script import Script
from birnn.fill.sizing import Plan
from birnn.fill.tasks import CharacterTask, WordTask
from birnn.fill.words.network import WordNetwork
from birnn.fill.words.trained import Words
from birnn.storage.weights import build, pack_weights
from birnn.text.folding import LINE_END
from birnn.training.loop import Weights
from birnn.training.plot import save_plot
from birnn.training.run import Run as TrainingRun
from birnn.training.schedule import Budget, Schedule

_CALIBRATED = 1_000_000
_CALIBRATING_SHARE = 0.08
_CALIBRATING_SECONDS = 30
_GAPS_CALIBRATED = (20, 1000)  # of each kind: one for each second of training, within these
_STEPS_A_SECOND = 4
_WORTH_COUNTING = 0.01  # the held-out text's share, below which it adds nothing to the counts


class Run:
    def __init__(self, corpus: Corpus, script: Script, plan: Plan, run: TrainingRun[Any]) -> None:
        self.corpus, self.plan, self.run = corpus, plan, run
        self.folder, self.machine, self.reporter = run.folder, run.machine, run.reporter
        self.budget, self.seed = run.budget, run.options.seed
        self.script = replace(script, words=self.plan.words)

    def train(self) -> None:
        """Carry on from the checkpoint. The leading process saves the finished model."""
        if self.machine.leads:
            self.counts = self._count(self.corpus.training)
        after = min(_CALIBRATING_SHARE * (self.budget.seconds or 0), _CALIBRATING_SECONDS)
        budget, word_plan = self.run.loop_budget(after), self.plan.word_network
        share = word_plan.share if word_plan else 0
        corpus, script, seed, machine = self.corpus, self.script, self.seed, self.machine
        first = CharacterTask(corpus, script, self.plan, seed, machine, self._publish)
        schedules = {first.unit: self._loop(first, budget.part(1 - share))}
        characters, words = first.module.cpu().state_dict(), None
        if word_plan:
            second = WordTask(
                corpus, script, word_plan, seed, machine, lambda w: self._publish(characters, w)
            )
            schedules[second.unit] = self._loop(second, budget.part(share))
            words = second.module.finished(second.module.state_dict())
        if machine.leads:
            self._finish(self._model(characters, words), schedules)

    def _loop(self, task: CharacterTask | WordTask, budget: Budget) -> Schedule:
        parameters = sum(parameter.numel() for parameter in task.module.parameters())
        self.reporter.say(
            f"Training a {task.name} network of {parameters:,} parameters on {self.machine}"
        )
        budget, rates = Budget(budget.seconds, budget.steps or task.plan.max_steps), task.plan.rates
        return self.run.train(task.name, task, budget, rates, may_stall=bool(budget.seconds))

    def _publish(self, characters: Weights, words: Weights | None = None) -> None:
        replace(self._model(characters, words), finished=False).save(self.folder)

    def _finish(self, model: Model, schedules: dict[str, Schedule]) -> None:
        corpus, steps = self.corpus, sum(schedule.step for schedule in schedules.values())
        self.reporter.say("Weighing the network against the counts on held-out text")
        lines = corpus.alphabet.text(spread_sample(corpus.held_out, _CALIBRATED)).split(LINE_END)
        gaps = int(np.clip(self.budget.seconds or steps / _STEPS_A_SECOND, *_GAPS_CALIBRATED))
        model.mixtures = calibrate(model, lines, gaps, self.seed)
        if corpus.held_out_is_own and len(corpus.held_out) / len(corpus.training) > _WORTH_COUNTING:
            model.counts = self._count(np.concatenate([corpus.training, corpus.held_out]))
        losses = {unit: s.best.held_out_loss for unit, s in schedules.items() if s.best}
        model.training = {
            "characters": len(corpus.training),
            "seed": self.seed,
            "steps": [schedule.step for schedule in schedules.values()],
            "held_out": {unit: round(loss, 4) for unit, loss in losses.items()},
        }
        model.save(self.folder)
        save_plot(self.folder, schedules)
        summary = " and ".join(f"{loss:.2f} {unit}" for unit, loss in losses.items())
        self.reporter.say(f"Saved {self.folder.path}: {summary} held out")

    def _count(self, text: np.ndarray) -> Counts:
        return Counts.of(text, len(self.corpus.alphabet), self.plan.counts_bytes)

    def _model(self, characters: Weights, word_weights: Weights | None) -> Model:
        """With its weights rounded as they will be on disk."""
        network, words = build(Network, self.plan.sizes, pack_weights(characters)), None
        if word_weights and (plan := self.plan.word_network):
            word_network = build(WordNetwork, plan.sizes, pack_weights(word_weights))
            words = Words(self.script, plan.tokens, word_network)
        return Model(self.script, network, self.counts, priors(words is not None), words)
