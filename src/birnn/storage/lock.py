"""One training at a time in a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from birnn.errors import InputError

_LOCK = ".birnn.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system holds the lock, so it ends with a killed process. No empty folder is left."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; the model needs a folder")
    lineage = [folder.resolve(), *folder.resolve().parents]
    missing = list(takewhile(lambda place: not place.exists(), lineage))
    existing = lineage[len(missing)]
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write to {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another training is writing to {folder}; choose another") from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows it cannot go yet, and releasing removes it
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for place in missing:
                place.rmdir()
