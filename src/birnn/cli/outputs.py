"""Where a command's results go: standard output, a new file, or a folder of new files."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from birnn.cli.console import write_bytes
from birnn.cli.inputs import Inputs
from birnn.errors import InputError
from birnn.text.output import check_output, output_file


@contextmanager
def writing(path: Path | None) -> Iterator[Callable[[bytes], object]]:
    if path is None:
        yield write_bytes
        return
    with output_file(path) as file:
        yield file.write


def places(inputs: Inputs, output: Path | None) -> list[Path | None]:
    """Where each document is to be written back. None of them exists yet."""
    if inputs.path is None or not inputs.is_folder:
        return [output]
    if output is None:
        raise InputError(f"{inputs.path} is a folder, so give a folder to write with --output")
    if output.resolve().is_relative_to(inputs.path.resolve()):
        raise InputError(f"{output} is inside {inputs.path}; choose a folder outside it")
    targets = [output / file.relative_to(inputs.path) for file in inputs.files]
    for target in filter(Path.exists, targets):
        check_output(target)
    return [*targets]


def json_line(answer: dict[str, Any], problems: list[str]) -> str:
    noted = {"problems": problems} if problems else {}
    return json.dumps(answer | noted, ensure_ascii=False) + "\n"
