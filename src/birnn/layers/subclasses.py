"""Putting birnn's module beneath a class that someone else derived from torch.nn's."""

from collections.abc import Iterator
from functools import cache
from inspect import unwrap
from types import CodeType
from typing import Any

from torch import nn
from torch.nn.utils.parametrize import is_parametrized, type_before_parametrizations

# torch.nn's `forward` calls these and birnn's does not, so a change to them would be lost.
_STEPS_OF_FORWARD = {"permute_hidden", "_update_flat_weights", "_weights_have_changed"}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _calls_super_forward(member: Any) -> bool:
    code = getattr(unwrap(member), "__code__", None) if callable(member) else None
    return code is not None and any({"super", "forward"} <= {*c.co_names} for c in _codes(code))


def objection(kind: type, stock: type, ours: type) -> str | None:
    """Why this subclass of `stock` must stay as it is, if it must."""
    above = [vars(base) for base in kind.__mro__[: kind.__mro__.index(stock)]]
    for members in above:
        if "forward" in members and not any(map(_calls_super_forward, members.values())):
            return f"{kind.__name__}.forward does not call super().forward"
    added = {name for name in dir(ours) if not (hasattr(stock, name) or name.startswith("__"))}
    for name in sorted(added | _STEPS_OF_FORWARD):
        if any(name in members for members in above):
            return f"{kind.__name__} has a {name} of its own"
    return None


def _blank(kind: type, ours: type) -> Any:
    return object.__new__(mixed(kind, ours))


@cache
def mixed(kind: type, ours: type) -> type:
    """A subclass of `kind` in which `super().forward` reaches `ours`."""

    def reduce(self: nn.Module, protocol: int) -> tuple[Any, ...]:
        """Pickle cannot find this class by its name."""
        return _blank, (kind, ours), self.__getstate__()

    members = {"__reduce_ex__": reduce, "__module__": kind.__module__, "__doc__": kind.__doc__}
    return type(kind.__name__, (kind, ours), members)


def rebase(module: nn.Module, stock: type, ours: type) -> None:
    """Make an instance of `stock` one of `ours`, beneath any subclass or parametrization."""
    kind = type_before_parametrizations(module)
    base = ours if kind is stock else mixed(kind, ours)
    if is_parametrized(module):
        # Its class is generated, and shared with its deep copies.
        generated = type(module)
        base = type(generated.__name__, (base,), dict(vars(generated)))
    module.__class__ = base
