"""Messages for a terminal, where a user's text must stay text."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"

_CONTROLS = {code: f"\\x{code:02x}" for code in [*range(0x20), *range(0x7F, 0xA0)] if code != 9}
# Separators, embeddings, overrides and isolates reorder what follows them. The marks and joiners
# that right-to-left text needs act on their neighbours alone, and stay.
_CONTROLS |= {code: f"\\u{code:04x}" for code in [*range(0x2028, 0x202F), *range(0x2066, 0x206A)]}


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that none acts on a terminal."""
    return text.translate(_CONTROLS)


def say(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def showing_notices() -> Iterator[None]:
    """Say what the library logs, such as the encoding that it took a file to have."""
    log, handler = logging.getLogger("birnn"), _Notices()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


class _Notices(logging.Handler):
    """Each once, though a file may be read twice."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            say(message)


def write(text: str) -> None:
    """Results on standard output: exact UTF-8 for a file or pipe, and made safe for a terminal."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").split("\n")
        print("\n".join(map(printable, lines)), end="", flush=True)
    else:
        write_bytes(text.encode("utf-8", "replace"))


def write_bytes(data: bytes) -> None:
    """Part of a document, in its own encoding."""
    if sys.stdout.isatty():
        write(data.decode("utf-8-sig", "replace"))
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
