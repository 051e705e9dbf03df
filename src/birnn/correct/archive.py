"""A folder of documents corrected into another, by as many processes or machines as joblib has."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import Enum, auto
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed

from birnn.correct.corrector import MIN_SCORE, SAMPLE, Corrector
from birnn.correct.files import AS_READ, corrected, json_lines, texts_of
from birnn.correct.profile import Profile
from birnn.documents import Options, open_document
from birnn.errors import InputError
from birnn.text.encodings import NotTextError
from birnn.text.files import list_files
from birnn.text.output import output_file, replace_own_file
from birnn.text.streams import in_parts

_SETTINGS, _PROFILE = ".birnn-settings.json", ".birnn-profile.json"
_SAMPLED_FILES = 200


class Status(Enum):
    CORRECTED = auto()
    FINISHED_BEFORE = auto()
    NO_TEXT = auto()
    FAILED = auto()


class Outcome(NamedTuple):
    file: Path
    status: Status
    problem: str = ""


@dataclass(frozen=True)
class Archive:
    """All that a worker needs. On a cluster, every machine must see these paths."""

    source: Path
    target: Path
    model: Path | None = None
    min_score: float = MIN_SCORE
    options: Options = AS_READ
    as_json: bool = False

    def files(self) -> list[Path]:
        if self.target.is_relative_to(self.source) or self.source.is_relative_to(self.target):
            raise InputError(f"{self.target} and {self.source} must not lie one inside the other")
        if not (found := list_files([self.source])):
            raise InputError(f"{self.source} holds no files")
        return found

    def sample(self, found: list[Path]) -> list[str]:
        """Passages from all over the archive, to learn from. Bad files are named later."""
        texts = []
        chosen = found[
            :: -(-len(found) // _SAMPLED_FILES) | 1
        ]  # odd, as images alternate with texts
        room = SAMPLE
        for number, file in enumerate(chosen):
            with suppress(InputError, OSError):
                document, share = open_document(file, self.options), room // (len(chosen) - number)
                head = next(in_parts(texts_of(document.passages()), len, share), [])
                texts.append(("\n" if document.is_plain else "\n\n").join(head)[:share])
                room -= len(texts[-1]) + 1
        return texts

    def prepare(self, learn: Callable[[], Profile], given: list[str]) -> Profile:
        """Make the target, or take it up again. `given` names what else the profile comes from."""
        settings = json.dumps(asdict(self) | {"target": None, "given": given}, default=str).encode()
        record = self.target / _SETTINGS
        if self.target.is_file():
            raise InputError(f"{self.target} is a file; a folder is corrected into a folder")
        if record.exists() and record.read_bytes() != settings:
            raise InputError(
                f"{self.target} was made from other input or options; choose another folder"
            )
        if not record.exists() and self.target.exists() and list_files([self.target]):
            raise InputError(f"{self.target} holds other files; choose a new or empty folder")
        if not (record.exists() and (self.target / _PROFILE).exists()):
            profile = learn()
            self.target.mkdir(parents=True, exist_ok=True)
            replace_own_file(self.target / _PROFILE, profile.to_json())
            replace_own_file(record, settings)
        return Profile.load(self.target / _PROFILE)

    def correct(self, found: list[Path], jobs: int = -1) -> Iterator[Outcome]:
        """After `prepare`. A file appears in the target only when it is whole."""
        waiting = []
        for file in found:
            if not (result := self._result_of(file)).exists():
                waiting.append(file)
            elif time.time() > file.stat().st_mtime > result.stat().st_mtime:
                problem = f"{file} has changed since; remove {result} to correct it again"
                yield Outcome(file, Status.FAILED, problem)
            else:
                yield Outcome(file, Status.FINISHED_BEFORE)
        parallel = Parallel(jobs if len(waiting) > 1 else 1, return_as="generator_unordered")
        yield from parallel(delayed(self._correct_file)(file) for file in waiting)

    def _result_of(self, file: Path) -> Path:
        result = self.target / file.relative_to(self.source)
        return result.with_name(result.name + ".jsonl") if self.as_json else result

    def _correct_file(self, file: Path) -> Outcome:
        profile, result = self.target / _PROFILE, self._result_of(file)
        corrector = _corrector(self.model, profile, profile.stat().st_mtime_ns)
        try:
            document = open_document(file, self.options)
            correct = partial(
                corrector.correct_many, min_score=self.min_score, continuous=document.is_plain
            )
            result.parent.mkdir(parents=True, exist_ok=True)
            with output_file(result) as output:
                output.writelines((json_lines if self.as_json else corrected)(document, correct))
        except Exception as error:  # of any kind: the other files must not wait for it
            beside = isinstance(error, NotTextError) and file.suffix.lower() != ".txt"
            problem = str(error) if file.name in str(error) else f"{file}: {error}"
            return Outcome(file, Status.NO_TEXT if beside else Status.FAILED, problem)
        return Outcome(file, Status.CORRECTED)


@lru_cache(maxsize=1)
def _corrector(model: Path | None, profile: Path, version: int) -> Corrector:
    """Opened once in each worker."""
    return Corrector.from_pretrained(model, profile=profile)
