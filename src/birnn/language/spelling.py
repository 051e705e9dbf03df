"""How a corpus writes its bare words: `l` as `l(ibens)` before `m`, and `ενθαδε` as `ἐνθάδε`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from birnn.language.bare import ACCENTS, EXPANSION, bare, without_expansions
from birnn.text.folding import LOST

_LETTER = rf"[^\W_][{ACCENTS}]*"
LETTERS = re.compile(f"(?:{EXPANSION})*{_LETTER}(?:{EXPANSION})*")  # one for each bare letter
WORD = re.compile(f"(?:{LETTERS.pattern}|{LOST})+")

_ANY = "*"
_CONTEXTS = ((False, False), (True, False), (False, True), (True, True))  # neighbours that count
_TIMES_SEEN = 2  # as in the counts, nothing that occurs once is kept
_SURE = 0.7  # an expansion's share of its abbreviation's uses, below which none is written

Use = tuple[str, str, str]  # a bare word between its bare neighbours


@dataclass(frozen=True)
class Spelling:
    """A rule's key is a word between its neighbours. It overrides rules that name fewer of them."""

    rules: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Spelling":
        uses: defaultdict[Use, Counter[str]] = defaultdict(Counter)
        for use, form in _uses(lines):
            uses[use][form] += 1
        varied = {use[1] for use, forms in uses.items() if set(forms) != {use[1]}}
        spelling = cls()
        for context in _CONTEXTS:
            forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
            so_far: defaultdict[str, set[str]] = defaultdict(set)
            for use, seen in uses.items():
                if use[1] in varied:
                    forms[key := _key(use, *context)].update(seen)
                    so_far[key].add(spelling.form(use))
            for key, seen in forms.items():
                if (usual := _usual(seen)) and so_far[key] != {usual}:
                    spelling.rules[key] = usual
        return cls(dict(sorted(spelling.rules.items())))  # their order must not be the corpus's

    def form(self, use: Use) -> str:
        for context in reversed(_CONTEXTS):
            if form := self.rules.get(_key(use, *context)):
                return form
        return use[1]


def _uses(lines: Iterable[str]) -> Iterator[tuple[Use, str]]:
    bare_word = cache(bare)
    for line in lines:
        forms = WORD.findall(line)
        words = ["", *map(bare_word, forms), ""]
        for place, form in enumerate(forms):
            if LOST not in form:
                yield (words[place], words[place + 1], words[place + 2]), form


def _key(use: Use, before: bool, after: bool) -> str:
    return f"{use[0] if before else _ANY} {use[1]} {use[2] if after else _ANY}"


def _usual(forms: Counter[str]) -> str | None:
    [(form, count)] = forms.most_common(1)
    if count < _TIMES_SEEN:
        return None
    return form if count >= _SURE * forms.total() else without_expansions(form)
