"""Writing files whole or not at all, and never over something of the user's."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from birnn.errors import InputError
from birnn.text.files import StrPath

_TAG_DIGITS = 8


@contextmanager
def output_file(path: StrPath, *, in_place_of: StrPath | None = None) -> Iterator[BinaryIO]:
    """Where a command's result goes. It replaces no file but `in_place_of`, the command's input.

    If a file appears there meanwhile, or the input is edited, the result gets another name.
    """
    check_output(path, in_place_of=in_place_of)
    path = Path(path)
    if path.exists() and not path.is_file():  # a device or a pipe cannot be swapped
        with path.open("wb") as stream:
            yield stream
        return
    before = _stamp(path)

    def settle(partial: Path, target: Path) -> None:
        if _claim(target) if before is None else _stamp(target) == before:
            _replace(partial, target)
            return
        spare = partial.rename(target.with_stem(f"{target.stem}-{_tag()}"))
        raise InputError(f"{path} was written meanwhile, and is kept; the result is in {spare}")

    with _staged(path, settle) as file:
        yield file


def check_output(path: StrPath, *, in_place_of: StrPath | None = None) -> None:
    """Refuse, before any work is done, what `output_file` would refuse."""
    file = Path(path)
    if file.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if file.is_file() and not (in_place_of is not None and file.samefile(in_place_of)):
        raise InputError(f"{path} exists; choose another name, or remove it first")
    places = [file] if file.exists() else []
    if file.is_file() or not places:
        if not (folder := file.resolve().parent).is_dir():
            raise InputError(f"cannot write {path}: there is no folder {folder}")
        places.append(folder)
    if not all(os.access(place, os.W_OK) for place in places):
        raise InputError(f"cannot write {path}: permission denied")


def replace_own_file(path: Path, data: bytes) -> None:
    """For a file that birnn itself keeps. What it held stays until `data` is on disk."""
    with _staged(path, _replace) as file:
        file.write(data)


def partial_files(folder: Path, pattern: str) -> Iterator[Path]:
    """What killed processes left of the files that match a glob pattern."""
    return folder.glob(f".{pattern}.{'[0-9a-f]' * _TAG_DIGITS}.partial")


@contextmanager
def _staged(path: Path, settle: Callable[[Path, Path], None]) -> Iterator[BinaryIO]:
    target = path.resolve()
    partial = target.with_name(f".{target.name[:50]}.{_tag()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        settle(partial, target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, target: Path) -> None:
    if target.exists():
        shutil.copymode(target, partial)
    partial.replace(target)


def _claim(target: Path) -> bool:
    """Only one process can create a file, on every kind of disk."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _tag() -> str:
    return secrets.token_hex(_TAG_DIGITS // 2)
