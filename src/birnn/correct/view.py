"""The user's text as a model can read it, and the way back from it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import chain, compress

import numpy as np

from birnn.correct.capitals import without_capitals
from birnn.correct.language import Language
from birnn.correct.numbers import NUMBER
from birnn.correct.writing import written
from birnn.documents.passage import Change, apply
from birnn.language.bare import GREEK_LETTERS
from birnn.text.alphabet import code_points
from birnn.text.folding import LINE_END, LOST, fold, is_letter

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_BREAK = re.compile(
    rf"(?P<hyphen>(?<=\S)[-\xad‐¬⸗])?(?<!\s)(?P<gap>[^\S{_BREAKS}]*+[{_BREAKS}]\s*+)"
)
# Where lines were run together, their hyphens still stand before a space.
_OLD_BREAK = re.compile(r"(?<=[^\W\d])[-¬⸗] (?=[^\W\d])")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_ENDS = re.compile(f"\r\n|[{_BREAKS}]")
# Addresses, markup and the gap marks of `fill` are in no language.
_VERBATIM = re.compile(
    r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]++@\w\S*\.\w+"
    r"|</?[a-z]+(?: [^<>\n]{0,200})?/?>|&#?\w+;|__+|##+|\x1b\[[\d;]*m|\*\*(?=\w)|(?<=\w)\*\*"
)
# What a line break may stand for, and the log-odds of each.
_AT_A_BREAK = {" ": 0.0, LINE_END: -1.0, "": -9.0}
_AT_A_HYPHEN = {"": 0.0, "-": 0.0, "- ": -2.0}
_FIRST_EMOJI, _LAST_EMOJI = "\U0001f000", "\U0001faff"
_NEARBY = 10
_COMMON_WORD = -11.0  # the least log-probability of one
_EDGE = "\n\n"


class View:
    """A text as the model reads it: in its alphabet, on one line, with broken words joined.

    A locked character gives context, and is never changed.
    """

    def __init__(self, language: Language, source: str) -> None:
        self.language = language
        self._written = _EDGE + source + _EDGE
        source = without_capitals(language, _SURROGATE.sub(LOST, self._written))
        self._source = source = _OLD_BREAK.sub(self._as_break, source)
        forms = {c: language.script.adapt(fold(c)) for c in set(source)}
        stretches = sorted([*self._irregular(forms), *self._line_breaks(forms)])
        table = {ord(c): form for c, form in forms.items() if len(form) == 1}
        self.text = apply(source.translate(table), stretches)

        # Character i stands for `starts[i]:ends[i]` of the source.
        repeats, ends = np.ones(len(source), np.int64), np.arange(1, len(source) + 1)
        fixed = "".join(c for c, form in forms.items() if self._is_fixed(c, form))
        locked = np.isin(code_points(source), code_points(fixed))
        for start, end, text in stretches:
            repeats[start:end], repeats[start], ends[start] = 0, len(text), end
            locked[start] = self._is_fixed(unicodedata.normalize("NFC", source[start:end]), text)
        for match in chain(_VERBATIM.finditer(source), NUMBER.finditer(source)):
            locked[match.start() : match.end()] |= len(match[0]) > 1  # a lone digit may be a letter
        for start, end in self._beyond_judging(forms, fixed):
            locked[start:end] = True
        self._starts = np.repeat(np.arange(len(source)), repeats)
        self._ends, self.locked = ends[self._starts], locked[self._starts]

    def to_source(self, change: Change, quotes: Mapping[str, str]) -> Change | None:
        """A change of the text as one of the user's, or None if it must not be made."""
        if not (span := self._span(*change)):
            return None
        (start, end), source = span, self._written
        old, around = source[start:end], slice(start - 1, end + 1)
        new = (
            change.text.upper()
            if source[around].split() != self._source[around].split()
            else change.text
        )
        new = written(
            new, old, source[start - 2 : start], source[end : end + 2], self.language.script, quotes
        )
        return Change(start - len(_EDGE), end - len(_EDGE), new) if new != old else None

    def _span(self, start: int, end: int, text: str) -> tuple[int, int] | None:
        starts, ends, locked = self._starts, self._ends, self.locked
        if start < end:
            # What lies between two characters, such as a line break, stays where it is.
            apart = starts[start + 1 : end] != ends[start : end - 1]
            return (
                None
                if locked[start:end].any() or apart.any()
                else (int(starts[start]), int(ends[end - 1]))
            )
        if locked[start - 1 : start + 1].all() or (
            ends[start - 1] != starts[start] and not text.isalpha()
        ):
            return None
        place = int(starts[start] if locked[start - 1] else ends[start - 1])
        return place, place

    def _beyond_judging(self, forms: dict[str, str], fixed: str) -> Iterator[tuple[int, int]]:
        """Words with a letter that the model cannot see, or with an accent that it hardly knows.

        Names and loans have such accents. They are taken for specks only on a common word.
        """
        language = self.language
        reads_greek = language.script.bare_greek and "GREEK" in language.script.writing_systems
        read_bare = GREEK_LETTERS if reads_greek else ()
        unseen = "".join(c for c in fixed if c.isalpha() and ord(c) not in read_bare)
        if unseen:  # nor can it judge what parts such a word from its neighbours
            phrase = rf" ?{_word_with(unseen)}(?:\W++{_word_with(unseen)})* ?"
            yield from (match.span() for match in re.finditer(phrase, self._source))
        rare = "".join(c for c, form in forms.items() if form in language.rare_accents)
        words = list(re.finditer(_word_with(rare), self._source)) if rare else []
        plain = {ord(c): language.rare_accents[forms[c]] for c in rare}
        texts = [language.script.adapt(f"{word[0].translate(plain)} ") for word in words]
        totals = language.totals(texts, LOST + " ")
        yield from (word.span() for word in compress(words, totals < _COMMON_WORD))

    def _as_break(self, match: re.Match[str]) -> str:
        """A corpus with ¬ knows such breaks and their faults, so only the space is fixed."""
        continued = match.string[match.end()].islower()
        return match[0][0] + ("\n" if continued and "¬" not in self.language.alphabet else "\t")

    def _irregular(self, forms: dict[str, str]) -> Iterator[Change]:
        """Runs of spaces, letters with loose accents, ligatures, and what is invisible."""
        marks = re.escape("".join(c for c in forms if unicodedata.category(c)[0] == "M"))
        resized = re.escape("".join(c for c, form in forms.items() if len(form) != 1))
        kinds = [_BREAK.pattern, r"\s\s+", marks and rf"\S[{marks}]+", resized and f"[{resized}]"]
        for match in re.finditer("|".join(filter(None, kinds)), self._source):
            if (
                not match["gap"]
                and (text := self.language.script.adapt(fold(match[0]))) != match[0]
            ):
                yield Change(*match.span(), text)

    def _line_breaks(self, forms: dict[str, str]) -> Iterator[Change]:
        """The counts say whether a line break parts words, and whether its hyphen is the word's."""
        source, script = self._source, self.language.script
        doubtful, rows = [], []
        for match in _BREAK.finditer(source):
            start, end = match.span()
            if len(_LINE_ENDS.findall(match["gap"])) == 1:
                options = _AT_A_HYPHEN if match["hyphen"] else _AT_A_BREAK
                sides = source[max(start - _NEARBY, 0) : start], source[end : end + _NEARBY]
                before, after = (script.adapt(fold(side)) for side in sides)
                rows += [before + script.adapt(option) + after for option in options]
                doubtful.append((start, end, options))
                continue
            closing = script.end(forms[source[start - 1]][-1:], after_word=False) if start else ""
            opening = script.start(forms.get(source[end : end + 1], ""))
            text = LOST if match["hyphen"] else (closing + opening).replace(2 * LINE_END, LINE_END)
            yield Change(
                start, end, text + LINE_END * (end == len(source))
            )  # no site reaches the end
        totals = iter(self.language.totals(rows))
        for start, end, options in doubtful:
            _, best = max((odds + next(totals), option) for option, odds in options.items())
            yield Change(start, end, script.adapt(best))

    def _is_fixed(self, typed: str, form: str) -> bool:
        """Whether it is layout, or holds what the model cannot see and so cannot judge."""
        if (
            len(typed) != 1
            or len(form) != 1
            or form == LOST
            or _FIRST_EMOJI <= typed <= _LAST_EMOJI
        ):
            return True
        if typed.isspace() or unicodedata.category(typed) in ("Cc", "Cf", "Cn"):
            return typed != " "
        accents, kept = (len(unicodedata.normalize("NFD", c)) for c in (typed, form))
        return accents > kept or (is_letter(typed) and self.language.script.is_foreign(typed))


def _word_with(letters: str) -> str:
    return rf"\b[^\W{letters}]*+[{letters}]\w*"
