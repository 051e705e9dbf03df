"""The options that a run records, and what a resumed run may do with them."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from birnn.errors import InputError


@dataclass(frozen=True)
class Options:
    """Each kind of model adds its own, with their defaults, under their command-line names.

    One declared with `field(compare=False)` may change on resuming. That suits a path or an
    encoding, since the text that they lead to is checked itself.
    """

    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**63:
            raise InputError(f"--seed must be 0 to 2^63 - 1, not {self.seed}")

    def resumed_with(self, given: dict[str, Any]) -> Self:
        for option in fields(self):
            recorded = getattr(self, option.name)
            if option.compare and given.get(option.name, recorded) != recorded:
                raise InputError(
                    f"this run began {_as_typed(option.name, recorded)} and cannot resume "
                    f"{_as_typed(option.name, given[option.name])}; "
                    "leave that out, or start again with --overwrite"
                )
        return replace(self, **given)


def _as_typed(name: str, value: object) -> str:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return f"without {flag}"
    shown = f"{value:g}" if isinstance(value, float) else value
    return f"with {flag}" if value is True else f"with {flag} {shown}"
