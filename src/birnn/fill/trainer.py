"""`birnn train`: text files in, a model folder out."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from birnn.errors import InputError
from birnn.fill import sizing
from birnn.fill.corpus import Corpus, CorpusReader, looks_wrapped
from birnn.fill.counts.building import spread_sample
from birnn.fill.filler import Filler
from birnn.fill.run import Run
from birnn.fill.script import Script
from birnn.text import Notation, StrPath
from birnn.text.files import list_files
from birnn.training.checkpoint import Checkpoint
from birnn.training.folder import ModelFolder
from birnn.training.progress import Reporter
from birnn.training.schedule import Budget
from birnn.training.start import start_run

DEFAULT_MEGABYTES = 20.0
_MAX_WORD_SHARE = 0.95
_LITTLE_TEXT = 100_000
_SAMPLE = 8_000_000  # characters from which the script's habits and words are learned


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
    word_share: float | None = None,
    reporter: Reporter | None = None,
) -> Filler | None:
    """Train on files and folders of text, save the model in `output` and return it.

    The options are those of `birnn train`. Under torchrun, processes but the first return None.
    """
    started = time.monotonic()
    budget = Budget.of(minutes, steps)
    if not 1 <= megabytes <= 1000:
        raise InputError(f"--megabytes must be 1 to 1000, not {megabytes}")
    if word_share is not None and not 0 <= word_share <= _MAX_WORD_SHARE:
        raise InputError(f"--word-share must be 0 to {_MAX_WORD_SHARE}, not {word_share}")
    folder = ModelFolder(output)
    paths = [Path(p) for p in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    run = start_run(folder, reporter, device=device, seed=seed, resume=resume, overwrite=overwrite)
    with run as (machine, reporter):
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
            plan = sizing.plan(text, script, sample, budget, machine.flops, megabytes, word_share)
            settings = {"plan": asdict(plan), "budget": budget, "seed": seed}
            checkpoint = machine.agree(Checkpoint(text.fingerprint(), settings))
        checkpoint.check_data(text.fingerprint())
        Run(text, script, checkpoint, folder, machine, reporter).train(started)
    return Filler.from_pretrained(output) if machine.leads else None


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
