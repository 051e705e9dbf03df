"""Square brackets, and the restorations in them."""

import re

from birnn.documents.canvas import GAP, RESTORED, SKIP, UNKNOWN, Canvas, Meaning
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST

_RUN = re.compile(r"[\[\]](?:(?<=\[)\[*+|\]*+)")
ERASURE_SIGNS = frozenset(["[[", "⟦", "〚"])
_ERASURE = re.compile(r"\[\[|\]\]|[⟦⟧〚〛]")
_EXPANSION = f"{EXPANSION_START}[^{EXPANSION_END}]*+{EXPANSION_END}"
_ACCENT = "\u0300-\u036f"
_BETWEEN = re.compile(rf"[\s{SKIP}]*+")
_OWN = re.compile(rf"(?:{SKIP}*+(?:[{_ACCENT}]|{_EXPANSION}))*+")
_TEXT = re.compile(rf"[^\s{SKIP}{GAP}{LOST}{_ACCENT}](?:[^{GAP}{LOST}]*[^\s{SKIP}{GAP}{LOST}])?")
_LETTER = re.compile(rf"(?:{_EXPANSION}|[\W_](?<![\ue000-\uf8ff]))*+.", re.DOTALL)


def find_brackets(text: str) -> list[int]:
    """Where each stretch in brackets starts and ends. One bracket of a pair may be missing.

    Double brackets mark an erasure, whose letters can be read.
    """
    edges: list[int] = []
    erased, previous = False, 0
    for run in _RUN.finditer(text):
        start, end = run.span()
        inside, single = len(edges) % 2, (end - start) % 2
        if text[start] == "[":
            erased = erased or end - start > 1
            if single:
                edges += [start, end] if inside else [end]
        elif single or (inside and not erased):
            line = max(previous, text.rfind("\n", previous, start) + 1)
            edges += [start] if inside else [line, start]
        erased = erased and not (text[start] == "]" and end - start > 1)
        previous = end
    return [*edges, len(text)] if len(edges) % 2 else edges


def find_erasures(text: str) -> list[int]:
    edges: list[int] = []
    for bracket in _ERASURE.finditer(text):
        if (bracket[0][0] in "[⟦〚") != len(edges) % 2:
            edges.append(bracket.end())
    return edges


def paint_empty(canvas: Canvas) -> None:
    """Brackets around spaces are a gap, and one that stands alone is a broken edge."""
    marks: list[tuple[int, int, Meaning]] = []
    for start, end in zip(canvas.brackets[::2], canvas.brackets[1::2], strict=True):
        within = canvas.source[start:end]
        if within and not within.isspace():
            continue
        opened, closed = canvas.text[start - 1 : start] == "[", canvas.text[end : end + 1] == "]"
        if opened and closed and within and not within.strip(" \xa0"):
            marks.append((start, end, UNKNOWN))
        else:
            marks.append((start - 1, start, LOST) if opened else (end, end + 1, LOST))
    if marks:
        canvas.put(marks)


def find_restorations(canvas: Canvas) -> list[tuple[int, int]]:
    """Each run of restored text, across line breaks, with the accents and expansion after it."""
    text = canvas.text
    stretches: list[list[int]] = []
    for start, end in zip(canvas.brackets[::2], canvas.brackets[1::2], strict=True):
        if stretches and _BETWEEN.fullmatch(text, min(stretches[-1][1], start), start):
            stretches[-1][1] = max(end, stretches[-1][1])
        else:
            stretches.append([start, end])
        if own := _OWN.match(text, stretches[-1][1]):
            stretches[-1][1] = own.end()
    return [
        run.span()
        for start, end in stretches
        for run in _TEXT.finditer(text, start, end)
        if _LETTER.match(run[0])
    ]


def enclose(text: str, spans: list[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return RESTORED.join(map(text.__getitem__, map(slice, edges, edges[1:])))
