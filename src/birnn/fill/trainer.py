"""`birnn train`: text files in, a model folder out."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from birnn.errors import InputError
from birnn.fill import sizing
from birnn.fill.batches import Batches
from birnn.fill.calibration import PRIOR, calibrate
from birnn.fill.corpus import Corpus, CorpusReader, looks_wrapped
from birnn.fill.counts import Counts
from birnn.fill.counts.building import spread_sample
from birnn.fill.filler import Filler
from birnn.fill.model import Model, build_network
from birnn.fill.network import Network, Sizes
from birnn.fill.script import Script
from birnn.fill.sites import Kind
from birnn.text import Notation, StrPath
from birnn.text.files import list_files
from birnn.text.folding import LINE_END
from birnn.training import machines
from birnn.training.checkpoint import Checkpoint
from birnn.training.folder import ModelFolder
from birnn.training.loop import Rates, Trainer, Weights, check_seed
from birnn.training.plot import save_plot
from birnn.training.progress import Reporter
from birnn.training.schedule import Budget, Schedule
from birnn.training.weights import pack_weights

DEFAULT_MEGABYTES = 20.0
_LITTLE_TEXT = 100_000
_SAMPLE = 8_000_000  # characters from which the script's habits and words are learned
_VALIDATED = 24_000
_CALIBRATED = 1_000_000
_CALIBRATING_SHARE = 0.08
_CALIBRATING_SECONDS = 30
_GAPS_CALIBRATED = (20, 1000)  # of each kind: one for each second of training, within these
_STEPS_A_SECOND = 4
_WORTH_COUNTING = 0.01  # the held-out text's share, below which it adds nothing to the counts
_UNIT = "bits a character"


def train(
    corpus: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    dev: StrPath | None = None,
    seed: int = 0,
    resume: bool = False,
    overwrite: bool = False,
    device: str | None = None,
    gap_char: str | None = None,
    notation: str = "default",
    paragraphs: bool = False,
    megabytes: float = DEFAULT_MEGABYTES,
    reporter: Reporter | None = None,
) -> Filler | None:
    """Train on files and folders of text, save the model in `output` and return it.

    The options are those of `birnn train`. Under torchrun, processes but the first return None.
    """
    started = time.monotonic()
    budget = Budget.of(minutes, steps)
    if not 1 <= megabytes <= 1000:
        raise InputError(f"--megabytes must be 1 to 1000, not {megabytes}")
    check_seed(seed)
    folder = ModelFolder(output)
    paths = [Path(p) for p in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    with machines.join(device) as machine, torch.random.fork_rng(devices=[]):
        reporter = reporter if reporter and machine.leads else Reporter()
        machine.ask_leader(lambda: folder.check_writable(resume=resume, overwrite=overwrite))
        reader = CorpusReader(Notation(notation, gap_char), paragraphs, reporter.say)
        text = _read(reader, paths, dev, folder)
        sample = text.alphabet.text(spread_sample(text.training, _SAMPLE))
        if not paragraphs and looks_wrapped(sample):
            reporter.say("The lines look hard-wrapped; --paragraphs reads across their breaks")
        script = Script.of(text.alphabet, sample)
        if resume:
            checkpoint = machine.ask_leader(lambda: Checkpoint.load(folder))
            if minutes or steps:
                checkpoint.settings["budget"] = budget
        else:
            plan = sizing.plan(text, script, sample, budget, machine.flops, megabytes)
            settings = {"plan": asdict(plan), "budget": budget, "seed": seed}
            checkpoint = machine.agree(Checkpoint(text.fingerprint(), settings))
        checkpoint.check_data(text.fingerprint())
        run = _Run(text, script, checkpoint, folder, machine, reporter)
        schedule = run.train_network(time.monotonic() - started)
        if not machine.leads:
            return None
        run.finish(schedule)
    return Filler.from_pretrained(output)


def _read(
    reader: CorpusReader, paths: list[Path], dev: StrPath | None, folder: ModelFolder
) -> Corpus:
    held = list_files([dev]) if dev is not None else []
    if dev is not None and not held:
        raise InputError(f"{dev} holds no files")
    apart = {file.resolve() for file in held}
    files = [f for f in list_files(paths) if f.resolve() not in apart and not folder.owns(f)]
    corpus = reader.read(files, paths, held)
    sizes = f"{len(corpus.training):,} characters to train on and {len(corpus.held_out):,} held out"
    reader.report(f"{sizes}, in an alphabet of {len(corpus.alphabet.characters):,}")
    if len(corpus.training) < _LITTLE_TEXT:
        reader.report(f"That is little text: expect weak guesses below {_LITTLE_TEXT:,} characters")
    if corpus.held_out is corpus.training:
        reader.report("Every line is the same, so none is held out and scores will be too sure")
    return corpus


@dataclass
class _Run:
    """The fill model as a task for the training loop, and the steps before and after that loop."""

    corpus: Corpus
    script: Script
    checkpoint: Checkpoint
    folder: ModelFolder
    machine: machines.Machine
    reporter: Reporter

    def __post_init__(self) -> None:
        settings = self.checkpoint.settings
        plan = settings["plan"]
        self.plan = sizing.Plan(
            **plan | {"sizes": Sizes(**plan["sizes"]), "rates": Rates(**plan["rates"])}
        )
        self.budget, self.seed = Budget(*settings["budget"]), settings["seed"]
        self.script = replace(self.script, words=self.plan.words)
        torch.manual_seed(self.seed)
        self.module = Network(self.plan.sizes, self.plan.dropout)
        rows = max(1, self.plan.rows // self.machine.processes)
        self.batches = Batches(self.corpus.training, self.script, rows, sizing.WINDOW, self.seed)
        held_out = Batches(self.corpus.held_out, self.script, 1, 2 * sizing.WINDOW, self.seed)
        self.validation = held_out.spread(_VALIDATED).to(self.machine.device)

    def train_network(self, seconds_spent: float) -> Schedule:
        started = time.monotonic()
        if self.machine.leads:
            self.counts = self._count(self.corpus.training)
        budget = self._loop_budget(seconds_spent + time.monotonic() - started)
        parameters = sum(parameter.numel() for parameter in self.module.parameters())
        self.reporter.say(f"Training {parameters:,} parameters on {self.machine}")
        trainer = Trainer(self, self.checkpoint, self.folder, self.machine, self.plan.rates)
        with self.reporter.steps(_UNIT) as on_step:
            return trainer.run(budget, self.seed, on_step, may_stall=bool(budget.seconds))

    def _loop_budget(self, seconds_spent: float) -> Budget:
        """What is left for the loop, after reading and counting and before calibrating."""
        if not (seconds := self.budget.seconds):
            return self.budget
        before = self.checkpoint.settings.setdefault("seconds_before", seconds_spent)
        after = min(_CALIBRATING_SHARE * seconds, _CALIBRATING_SECONDS)
        left = self.machine.agree(max(seconds - before - after, seconds / 2))
        return Budget(left, self.plan.max_steps)

    def batch(self, index: int) -> tuple[Any, ...]:
        return self.batches[index]

    def held_out_loss(self) -> float:
        return self.module(self.validation, self.validation, None).item()

    def publish(self, weights: Weights) -> None:
        replace(self._model(weights), finished=False).save(self.folder)

    def finish(self, schedule: Schedule) -> None:
        corpus, model = self.corpus, self._model(self.module.state_dict())
        self.reporter.say("Weighing the network against the counts on held-out text")
        lines = corpus.alphabet.text(spread_sample(corpus.held_out, _CALIBRATED)).split(LINE_END)
        seconds = self.budget.seconds or schedule.step / _STEPS_A_SECOND
        model.mixtures = calibrate(
            model, lines, int(np.clip(seconds, *_GAPS_CALIBRATED)), self.seed
        )
        if corpus.held_out_is_own and len(corpus.held_out) / len(corpus.training) > _WORTH_COUNTING:
            model.counts = self._count(np.concatenate([corpus.training, corpus.held_out]))
        assert schedule.best is not None
        model.training = {
            "characters": len(corpus.training),
            "steps": schedule.step,
            "characters_read": schedule.step * self.plan.rows * self.batches.window,
            "seed": self.seed,
            "held_out_bits": round(schedule.best.held_out_loss, 4),
        }
        model.save(self.folder)
        save_plot(self.folder, schedule, _UNIT)
        self.folder.checkpoint.unlink()
        self.reporter.say(
            f"Saved {self.folder.path}: {schedule.best.held_out_loss:.2f} {_UNIT} held out"
        )

    def _count(self, text: np.ndarray) -> Counts:
        return Counts.of(text, len(self.corpus.alphabet), self.plan.counts_bytes)

    def _model(self, weights: Weights) -> Model:
        """With its weights rounded as they will be on disk."""
        network = build_network(self.plan.sizes, pack_weights(weights))
        return Model(self.script, network, self.counts, dict.fromkeys(Kind, PRIOR))
