"""What a `<gap>` says is lost, and the Leiden mark for it."""

import re
from collections.abc import Mapping

from birnn.documents.canvas import UNKNOWN, Extent, exactly
from birnn.documents.leiden.losses import about, between

LOST_LINES = "- - - - - -"
_MOST_DOTS = 3
_ATTRIBUTE = re.compile(r"""([\w:]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)


def attributes_of(gap: str) -> dict[str, str]:
    return {name: value for name, _, value in _ATTRIBUTE.findall(gap.partition(">")[0])}


def describe(gap: Mapping[str, str]) -> tuple[str, Extent | None]:
    """Its mark, and its length if it is one that can be restored."""
    unit = gap.get("unit", "character")
    if gap.get("reason") in ("ellipsis", "omitted", "editorial", "sampling", "irrelevant"):
        return LOST_LINES, None
    if unit.startswith(("line", "page", "col", "leaf", "folio")):
        return LOST_LINES, None
    count = _number(gap.get("quantity") or gap.get("extent"))
    least = _number(gap.get("atLeast") or gap.get("min"))
    most = _number(gap.get("atMost") or gap.get("max"))
    if not unit.startswith(("char", "letter")) or not (count or least or most):
        return "- - -", UNKNOWN
    if least or most:
        mark = f"{least}-{most}" if least and most else f"min.{least}" if least else f"max.{most}"
        return mark, between(least or None, most or None)
    if gap.get("precision") in ("low", "medium"):
        return f"c.{count}", about(count)
    dot = "+" if gap.get("reason") == "illegible" else "."
    return dot * count if count <= _MOST_DOTS else f".{count}", exactly(count)


def _number(value: str | None) -> int:
    digits = (value or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) <= 6 else 0
