"""Changes to a text that a file holds in escaped form."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from birnn.documents.passage import Change, apply


def apply_escaped(
    raw: str, changes: Sequence[Change], character: re.Pattern[str], escape: Callable[[str], str]
) -> str:
    """Changes count the text's characters, each of which is one match of `character` in `raw`."""
    places = [0, *accumulate(map(len, character.findall(raw)))]
    return apply(raw, [Change(places[a], places[b], escape(text)) for a, b, text in changes])
