"""`birnn train`: text files in, a model folder out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from birnn.errors import InputError
from birnn.fill import sizing
from birnn.fill.corpus import Corpus, CorpusReader, looks_wrapped
from birnn.fill.counts.building import spread_sample
from birnn.fill.filler import Filler
from birnn.fill.run import Run
from birnn.fill.script import Script
from birnn.storage import ModelFolder
from birnn.text import Notation, StrPath
from birnn.text.files import list_files
from birnn.training.options import Options
from birnn.training.progress import Reporter
from birnn.training.run import start_run

DEFAULT_MEGABYTES = 20.0
_MAX_WORD_SHARE = 0.95
_LITTLE_TEXT = 100_000
_SAMPLE = 8_000_000  # characters from which the script's habits and words are learned


@dataclass(frozen=True)
class _Options(Options):
    dev: str | None = field(default=None, compare=False)
    gap_char: str | None = None
    notation: str = "default"
    paragraphs: bool = False
    megabytes: float = DEFAULT_MEGABYTES
    word_share: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.megabytes <= 1000:
            raise InputError(f"--megabytes must be 1 to 1000, not {self.megabytes}")
        if self.word_share is not None and not 0 <= self.word_share <= _MAX_WORD_SHARE:
            raise InputError(f"--word-share must be 0 to {_MAX_WORD_SHARE}, not {self.word_share}")


def train(
    corpus: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    dev: StrPath | None = None,
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str | None = None,
    gap_char: str | None = None,
    notation: str | None = None,
    paragraphs: bool | None = None,
    megabytes: float | None = None,
    word_share: float | None = None,
    reporter: Reporter | None = None,
) -> Filler | None:
    """Train on files and folders of text, save the model in `output` and return it.

    The options are those of `birnn train`. Under torchrun, processes but the first return None.
    """
    paths = [Path(p) for p in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    with start_run(
        "fill",
        _Options,
        output,
        minutes=minutes,
        steps=steps,
        resume=resume,
        overwrite=overwrite,
        device=device,
        reporter=reporter,
        seed=seed,
        dev=None if dev is None else Path(dev),
        gap_char=gap_char,
        notation=notation,
        paragraphs=paragraphs,
        megabytes=megabytes,
        word_share=word_share,
    ) as run:
        options, machine, reporter = run.options, run.machine, run.reporter
        notation, paragraphs = options.notation, options.paragraphs
        reader = CorpusReader(Notation(notation, options.gap_char), paragraphs, reporter.say)
        text = _read(reader, paths, dev or options.dev, run.folder)
        sample = text.alphabet.text(spread_sample(text.training, _SAMPLE))
        if not paragraphs and looks_wrapped(sample):
            reporter.say("The lines look hard-wrapped; --paragraphs reads across their breaks")
        script = Script.of(text.alphabet, sample)
        run.check_data(text.fingerprint())
        limits = run.budget, machine.flops, options.megabytes, options.word_share
        plan = run.plan(sizing.Plan, lambda: sizing.plan(text, script, sample, *limits))
        Run(text, script, plan, run).train()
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
