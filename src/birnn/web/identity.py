"""How the page names a server's model, and knows when another has taken its place."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from birnn.language.model import BUNDLED
from birnn.text.files import list_files


@dataclass(frozen=True)
class Identity:
    name: str = "unnamed"
    corpus: str = ""  # the names of the files and folders that parallels come from
    command: str = ""  # which starts this server again, once its port is added
    fingerprint: str = field(default_factory=lambda: secrets.token_hex(8))

    @classmethod
    def of_files(cls, model: Path | None, corpus: Sequence[Path], command: str) -> "Identity":
        """It outlasts a restart while no file changes, so the page can keep its readings."""
        files = {file.resolve(): file.stat() for file in list_files([model or BUNDLED, *corpus])}
        stamps = [(file, status.st_size, status.st_mtime_ns) for file, status in files.items()]
        digest = hashlib.sha256(ascii((version("birnn"), command, stamps)).encode())
        name = model.resolve().name if model else "English (bundled)"
        corpus_names = ", ".join(path.resolve().name for path in corpus)
        return cls(name, corpus_names, command, digest.hexdigest()[:16])
