"""A run's options, and the way from its files to its stages."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from birnn import documents
from birnn.errors import InputError
from birnn.language.model import KIND, Model
from birnn.language.sources.base import StoredSource
from birnn.language.sources.characters import Characters
from birnn.language.sources.sizing import Allowance
from birnn.language.train.corpus import Corpus, read_corpus
from birnn.language.train.plan import Plan, make_plan
from birnn.language.train.stages import Stages
from birnn.text.files import StrPath, list_files
from birnn.training.options import Options
from birnn.training.progress import Reporter
from birnn.training.run import Run, start_run

MAX_BYTES = 1_500_000_000
BUNDLED_NAME = "english"
_MAX_WORD_SHARE = 0.95
_LITTLE_TEXT = 100_000


@dataclass(frozen=True)
class _Options(Options):
    dev: str | None = field(default=None, compare=False)
    encoding: str | None = field(default=None, compare=False)
    input_format: str | None = None
    gap_char: str | None = None
    notation: str | None = None
    paragraphs: bool | None = None
    column: str | None = None
    language: str | None = None
    start_from: str | None = None
    megabytes: float = 20.0
    word_share: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.megabytes <= 1000:
            raise InputError(f"--megabytes must be 1 to 1000, not {self.megabytes}")
        if self.word_share is not None and not 0 <= self.word_share <= _MAX_WORD_SHARE:
            raise InputError(f"--word-share must be 0 to {_MAX_WORD_SHARE}, not {self.word_share}")

    def for_reading(self) -> documents.Options:
        return documents.Options(
            notation=self.notation,
            gap_char=self.gap_char,
            paragraphs=self.paragraphs,
            column=self.column,
            language=self.language,
            encoding=self.encoding,
            format=self.input_format,
        )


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
    column: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    start_from: StrPath | None = None,
    megabytes: float | None = None,
    word_share: float | None = None,
    reporter: Reporter | None = None,
) -> Model | None:
    """Train on files and folders, save the model in `output` and return it.

    The options are those of `birnn train`. Under torchrun, processes but the first return None.
    """
    paths = [Path(p) for p in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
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
        dev=None if dev is None else Path(dev),
        gap_char=gap_char,
        notation=notation,
        paragraphs=paragraphs,
        column=column,
        language=language,
        encoding=encoding,
        input_format=input_format,
        start_from=_model_name(start_from),
        megabytes=megabytes,
        word_share=word_share,
    ) as run:
        _train(paths, run)
    return Model.load(output) if run.machine.leads else None


def _model_name(path: StrPath | None) -> StrPath | None:
    """The bundled model's name stays a name, unless a model folder has it."""
    is_bundled = path == BUNDLED_NAME and not Path(BUNDLED_NAME, "model.json").exists()
    return path if path is None or is_bundled else Path(path)


def _train(paths: list[Path], run: Run[_Options]) -> None:
    options, earlier, start = run.options, None, None
    if options.start_from:
        earlier = Model.load(None if options.start_from == BUNDLED_NAME else options.start_from)
    corpus = _read(paths, run, earlier)
    run.check_data(corpus.fingerprint())
    if earlier:
        stored = (source for source in earlier.sources if isinstance(source, StoredSource))
        earlier = replace(earlier, sources=tuple(s.extended(corpus.script) for s in stored))
        start = earlier.source(Characters)
    whole = Allowance(run.budget, run.machine.flops, options.megabytes * 1e6)
    plan = run.plan(Plan, lambda: make_plan(corpus, whole, options.word_share, start))
    Stages(corpus, plan, run, earlier).train()


def _read(paths: list[Path], run: Run[_Options], earlier: Model | None) -> Corpus:
    say, dev, reading = run.reporter.say, run.options.dev, run.options.for_reading()
    apart = {file.resolve() for file in list_files([dev] if dev else [])}
    if dev and not apart:
        raise InputError(f"{dev} holds no files")
    files = {f for f in list_files(paths) if f.resolve() not in apart and not run.folder.owns(f)}
    if (size := sum(file.stat().st_size for file in files)) > MAX_BYTES:
        raise InputError(f"the corpus has {size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9} GB")
    own: Iterator[documents.Document] = documents.open_documents(paths, reading, say)
    own = (document for document in own if Path(document.name) in files)
    held = documents.open_documents([dev], reading, say) if dev else None
    corpus = read_corpus(own, held, earlier.script if earlier else None, say)
    sizes = f"{len(corpus.training):,} characters to train on and {len(corpus.held_out):,} held out"
    say(f"{sizes}, in an alphabet of {len(corpus.script.characters):,}")
    if len(corpus.training) < _LITTLE_TEXT and not earlier:
        say(f"That is little text: expect weak guesses below {_LITTLE_TEXT:,} characters")
    if corpus.held_out is corpus.training:
        say("Every line is the same, so none is held out and scores will be too sure")
    return corpus
