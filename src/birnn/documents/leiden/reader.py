"""From an edition's text to what a model reads."""

import re
from collections.abc import Sequence
from functools import lru_cache

from birnn.documents.blanks import Blanks
from birnn.documents.canvas import GAP, RESTORED, SKIP, Canvas, Extent, Meaning, Unread, exactly
from birnn.documents.leiden import brackets, proposals
from birnn.documents.leiden.asides import ASIDES
from birnn.documents.leiden.losses import LOSSES
from birnn.documents.leiden.rules import NEWLINE, Rule, rule
from birnn.documents.passage import Gap, Passage, Restoration
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST, fold

DIALECTS = tuple(LOSSES)
ORNAMENTS = "∙•❦❧☧☩✝⳨†⸙⸏"
_SILENT = "⟦⟧〚〛⌜⌝⸢⸣⸤⸥⌊⌋《》\\¯@" + ORNAMENTS
_COMMON_SILENT = "[]/|?!"
_STRAY = "{}<>⟨⟩=#$*~^⁅⁆"
MARKUP = _COMMON_SILENT + _SILENT + _STRAY + "()‹›&.․+…-–—"

_BREAK = rf"[\[\]{SKIP} \t]*+"
_PADDING = ("[ ", "[\xa0", " ]", "\xa0]")
_SEPARATORS = (
    rule(_PADDING, rf"\[[ \xa0]++(?=[{GAP}{LOST}])|(?<=[{GAP}{LOST}{SKIP}])[ \xa0]++\]"),
    rule("-‐–\xad", rf"[-‐–\xad](?<=[^\s-].){_BREAK}(?:{NEWLINE}|[/|]++)[\[\]{SKIP}\s]*+-?"),
    rule("·\u0387", r"(?<!\S)[\[\]]*+[·\u0387](?=[\[\]]*+(?!\S))"),
    rule("·∙•", rf"(?<=[A-Za-z{EXPANSION_END}])[·∙•](?=[A-Za-z\[])", " "),
    rule(_SILENT, f"[{re.escape(_SILENT)}]"),
    rule(_STRAY, f"[{re.escape(_STRAY)}]+", Unread()),
    rule("(", r"\(", Unread()),  # apart, since a search for one character is much faster
    rule(")", r"\)", Unread()),
)
_LOST_RUN = re.compile(f"{LOST}(?: ?{LOST})+")


class LeidenReader:
    def __init__(self, dialect: str, gap_char: str | None, restorations: bool = True) -> None:
        self._restorations = restorations
        self._blanks = Blanks(gap_char, doubts=True)
        self._tables = ASIDES, LOSSES[dialect], _SEPARATORS
        self._signs = brackets.ERASURE_SIGNS.union(
            *(r.signs for table in self._tables for r in table)
        )
        self._strings = [sign for sign in self._signs if len(sign) > 1]
        self._rules = lru_cache(maxsize=4096)(self._rules_for)

    def read(self, text: str, id: str = "", line: int = 1) -> Passage:
        canvas = Canvas(text)
        self._paint(canvas)
        return self._passage(canvas, id, line)

    def read_marked(self, text: str, gaps: Sequence[Gap], lost: Sequence[range]) -> Passage:
        """A text made from markup, which knows its own gaps and what a model should not read."""
        canvas = Canvas(text)
        canvas.put_gaps(gaps)
        self._paint(canvas, lost)
        given = set(gaps)
        typed = Unread(", which is typed as text")
        canvas.put([(gap.start, gap.end, typed) for gap in canvas.gaps() if gap not in given])
        return self._passage(canvas, "", 1)

    def _passage(self, canvas: Canvas, id: str, line: int) -> Passage:
        spans = brackets.find_restorations(canvas) if canvas.brackets and self._restorations else []
        known, restorations = _known(canvas.text, spans)
        return Passage(canvas.source, known, canvas.gaps(), id, line, restorations, canvas.unread)

    def _paint(self, canvas: Canvas, lost: Sequence[range] = ()) -> None:
        proposed = proposals.OPEN in canvas.text
        if proposed:
            canvas.paint(proposals.PROPOSAL, self._replaced)
        self._blanks.paint(canvas)
        if lost:
            canvas.put([(span.start, span.stop, LOST) for span in lost])
        strings = filter(canvas.text.__contains__, self._strings)
        signs = self._signs.intersection(canvas.text).union(strings)
        asides, losses, separators = self._rules(signs)
        _apply(asides, canvas)
        if "[" in canvas.text or "]" in canvas.text:
            canvas.brackets = brackets.find_brackets(canvas.text)
            brackets.paint_empty(canvas)
        if not signs.isdisjoint(brackets.ERASURE_SIGNS):
            canvas.erasures = brackets.find_erasures(canvas.text)
        _apply(losses, canvas)
        if proposed:
            canvas.put_gaps(proposals.open_groups(canvas.source, canvas.gaps()))
        _apply(separators, canvas)
        for sign in _COMMON_SILENT:
            canvas.text = canvas.text.replace(sign, SKIP)

    def _rules_for(self, signs: frozenset[str]) -> list[list[Rule]]:
        return [[r for r in table if not signs.isdisjoint(r.signs)] for table in self._tables]

    def _replaced(self, proposal: re.Match[str], _: Canvas) -> Meaning:
        gaps = self.read(f"[{proposal['mark']}]").gaps if proposal["mark"] else []
        if len(gaps) == 1:
            return Extent(*gaps[0][2:])
        return exactly(max(1, proposals.letters_of(proposal["reading"])))


def _apply(rules: list[Rule], canvas: Canvas) -> None:
    for _, paint in rules:
        paint(canvas)


def _known(text: str, spans: list[tuple[int, int]]) -> tuple[list[str], list[Restoration]]:
    """A painted text's stretches, and where in them its restored spans end up."""
    text = brackets.enclose(text, spans) if spans else text
    text = fold(text.replace(SKIP, "")).strip().replace(EXPANSION_END + EXPANSION_START, "")
    known = (_LOST_RUN.sub(LOST, text) if LOST in text else text).split(GAP)
    restorations: list[Restoration] = []
    for stretch, marked in enumerate(known if spans else ()):
        pieces, first = marked.split(RESTORED), 0
        for before, restored in zip(pieces[::2], pieces[1::2], strict=False):
            first, span = first + len(before), spans[len(restorations)]
            restorations.append(Restoration(*span, stretch, first, first + len(restored)))
            first += len(restored)
        known[stretch] = "".join(pieces)
    return known, restorations
