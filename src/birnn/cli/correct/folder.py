"""`birnn correct` on a folder."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from birnn.cli.console import say
from birnn.cli.correct.options import Request
from birnn.cli.progress import counting
from birnn.correct import Profile
from birnn.correct.archive import Archive, Status
from birnn.errors import InputError

_SKIPPED_NAMED = 5


def correct_folder(
    source: Path,
    target: Path,
    request: Request,
    report: Callable[[Profile], None],
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
) -> bool:
    """Whether no file failed."""
    model = request.model and request.model.resolve()
    archive = Archive(
        source.resolve(), target.resolve(), model, request.min_score, request.options, as_json
    )
    files, tally = archive.files(), Counter[Status]()
    given = [str(path.resolve()) for path in (*request.examples, request.profile) if path]

    def learn() -> Profile:
        return request.corrector(archive.sample(files), continuous=False).known

    report(archive.prepare(learn, given))
    try:
        with _workers(scheduler), counting(len(files), "files") as advance:
            for _, status, problem in archive.correct(files, jobs or -1):
                tally[status] += 1
                if status is Status.FAILED:
                    say(f"error: {problem}")
                elif problem and tally[status] <= _SKIPPED_NAMED:
                    say(f"Skipped: {problem}")
                advance(1)
    except KeyboardInterrupt:
        say("Stopped; the same command carries on")
        raise
    counts = (f"{tally[s]:,} {s.name.lower().replace('_', ' ')}" for s in Status if tally[s])
    say(f"Of {len(files):,} file{'s' * (len(files) != 1)}: {', '.join(counts)}")
    return Status.FAILED not in tally and set(tally) != {Status.NO_TEXT}


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs Dask: pip install 'birnn[dask]'") from None
    from joblib import parallel_config

    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise InputError(f"found no Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config("dask"):
        yield
