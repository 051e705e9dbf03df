"""Writing a model's letters as the user's text has them."""

import re
from collections import Counter
from collections.abc import Mapping

from birnn.language.script import Script
from birnn.text.folding import fold

QUOTE = re.compile("['\"‘’‚‛“”„‟]")


def quote_forms(text: str) -> dict[str, str]:
    """The text's usual quotation marks, by their straight form and whether they open or close."""
    uses = Counter((_use(fold(m[0]), text[m.start() - 1]), m[0]) for m in QUOTE.finditer(text))
    return dict(use for use, _ in reversed(uses.most_common()))


def written(
    new: str, old: str, before: str, after: str, script: Script, quotes: Mapping[str, str]
) -> str:
    """`new` takes the place of `old`, between two characters on each side."""
    if _is_caseless(new, script):
        if (before + old + after).isupper() and sum(map(str.isupper, before + old + after)) > 1:
            new = new.upper()
        elif old[:1].isupper() and not before[-1].isalpha():
            new = new.capitalize()
        if script.bare_greek and new.endswith("σ") and not after[0].isalpha():
            new = new[:-1] + "ς"
    padded = before[-1] + new
    return QUOTE.sub(lambda m: quotes.get(_use(m[0], padded[m.start()]), m[0]), new)


def _use(mark: str, before: str) -> str:
    return f"{mark} {'opening' if before.isspace() or before in '([—' else 'closing'}"


def _is_caseless(text: str, script: Script) -> bool:
    """Whether the model would read its capitals as these small letters."""
    return text.islower() and script.adapt(text.upper()) == text
