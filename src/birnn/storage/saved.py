"""`model.json`: a header that birnn checks, and a description that belongs to the model."""

import hashlib
import json
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec

from birnn.storage.arrays import Arrays

FORMAT_VERSION = 3
_CHECKSUM, _CHECKED_FROM = "description_sha256", 3

Description = TypeVar("Description")


class DamageError(Exception):
    """Saved parts do not fit together. `ModelFolder` turns it into one line for the user."""


@dataclass(frozen=True)
class Header:
    format_version: int
    kind: str
    finished: bool
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]  # of the weights file


@dataclass
class Saved:
    """What a folder holds. An older `version` is brought up to date by editing `fields`."""

    version: int
    finished: bool
    fields: dict[str, Any]
    arrays: Arrays

    def description(self, kind: type[Description]) -> Description:
        return typed(self.fields, kind)


def typed(fields: Any, kind: type[Description]) -> Description:
    """JSON's values as a dataclass, each checked against its annotation."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise DamageError(str(error)) from error


def parse(data: bytes | str) -> dict[str, Any]:
    try:
        return typed(json.loads(data), dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise DamageError(f"its JSON is broken: {error}") from error


def serialize(header: Header, description: object) -> bytes:
    head, body = msgspec.to_builtins(header), msgspec.to_builtins(description, str_keys=True)
    fields = {**head, _CHECKSUM: _checksum(head | body), **body}
    return (json.dumps(fields, ensure_ascii=False, indent=1) + "\n").encode()


def verified(fields: dict[str, Any], header: Header) -> dict[str, Any]:
    """The description alone."""
    stated = fields.pop(_CHECKSUM, None)
    if (stated or header.format_version >= _CHECKED_FROM) and stated != _checksum(fields):
        raise DamageError("model.json does not match its checksum")
    return {name: value for name, value in fields.items() if name not in vars(header)}


def _checksum(fields: dict[str, Any]) -> str:
    """Of the values, not the bytes: git changes the line ends of a folder that is shared."""
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()
