"""Generated documents of each format, read, answered, written and read again."""

import csv
import io
import json
import random
from xml.sax.saxutils import escape, quoteattr

import pytest

from birnn.documents import Change, Proposal, shown
from birnn.documents.passage import apply
from birnn.text.folding import EXPANSION_END, EXPANSION_START

SEEDS = range(60)
WORDS = ["ab", "Caes", "λόγος", "ⲡⲁⲓ", "x,y", 'a"b', "it's", "𐌀𐌁", "a;b"]
LEIDEN = [
    *(" ", " ", " / ", "/", "(que)", "{a}", "(?)", "[et]", "[- - -]", "[- - - me]", "[co- - -]"),
    *("[..]", "[.5]", "[c. 7]", "[3-4]", "[— —]", "[ -ca.?- ]", " ++ ", "…", "[- - - - - -]"),
    *("[- - - .. …]", "[-]", "[[ab - - -]]", "⟦- - - a⟧", " ____ ", "[․․․5․․]"),
]
GAPS = [
    '<gap reason="lost" extent="unknown" unit="character"/>',
    "<gap\r\n reason='illegible' quantity='2' unit='character' />",
    '<gap reason="lost" atLeast="2" atMost="4" unit="character"><desc>[-?-]</desc></gap>',
    '<gap reason="lost" quantity="1" unit="line"/>',
]
EMPTY = [*GAPS, " ", " ", "\r\n<lb/>", "<lb break='no'/>", "<!-- <gap/> -->", "<g/>", "&#x3b1;"]
AROUND = [
    *("<w>{}</w>", "<supplied reason='lost'>{}</supplied>", "<unclear>{}</unclear>"),
    *("<expan>{}<ex>us</ex></expan>", "<del>{}</del>", "<surplus>{}</surplus>"),
    "<choice><reg>a</reg><orig>{}</orig></choice>",
]


def some(rng, make, most=8):
    return [make(rng) for _ in range(rng.randint(1, most))]


def leiden(rng):
    return "a" + "".join(some(rng, lambda rng: rng.choice(rng.choice([WORDS, LEIDEN])), 14))


def prose(rng):
    return " ".join(some(rng, lambda rng: rng.choice([*WORDS, "<b>", "&", "\\", "-a"])))


def inline(rng):
    if rng.random() < 0.25:
        return rng.choice(AROUND).format("".join(some(rng, inline, 3)))
    return rng.choice(rng.choice([WORDS, EMPTY]))


def plain_file(rng, texts):
    return "".join(text + rng.choice(["\n", "\r\n", "\r"]) for text in texts), "a.txt"


def table_file(rng, texts):
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting)
    writer.writerows([("note", "text", "id"), *((f"{prose(rng)}\n,", t, 7) for t in texts)])
    return file.getvalue(), "a.csv"


def json_file(rng, texts):
    records = ({"note": {"text": prose(rng)}, "text": text} for text in texts)
    return "\n".join(json.dumps(r, ensure_ascii=rng.random() < 0.5) for r in records), "a.jsonl"


def alto_file(rng, texts):
    lines = ("<SP/>".join(f"<String CONTENT={quoteattr(w)}/>" for w in t.split()) for t in texts)
    blocks = "".join(f"<TextBlock><TextLine>{line}</TextLine></TextBlock>" for line in lines)
    return f"<alto>{blocks}</alto>", "a.xml"


def page_file(rng, texts):
    def own(text):
        return f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv>"

    lines = ("".join(f"<Word>{own(w)}</Word>" for w in t.split()) + own(t) for t in texts)
    regions = "".join(f"<TextRegion><TextLine>{line}</TextLine></TextRegion>" for line in lines)
    return f"<PcGts>{regions}</PcGts>", "a.xml"


def hocr_file(rng, texts):
    lines = (" ".join(f"<b class='ocrx_word'>{escape(w)}</b>" for w in t.split()) for t in texts)
    blocks = "".join(f"<p><span class='ocr_line'>{line}</span></p>" for line in lines)
    return f"<html>{blocks}</html>", "a.hocr"


def epidoc_file(rng, texts):
    return f"<TEI><div type='edition'>{''.join(some(rng, inline, 20))}</div></TEI>", "a.xml"


def proposal(rng):
    text = rng.choice(["a", "et", " ω ", f"l{EXPANSION_START}ibens{EXPANSION_END} m"])
    return rng.choice(
        [None, Proposal(text), Proposal(text, rng.random() < 0.6, rng.random() < 0.6)]
    )


def changes(rng, text):
    edges = sorted(rng.sample(range(1, len(text)), min(4, len(text) - 1)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    return [Change(a, rng.choice([a, b]), rng.choice(["", " ", "é", '<,"'])) for a, b in spans]


@pytest.mark.parametrize("file", [plain_file, table_file, json_file, epidoc_file])
def test_proposals_read_back_as_gaps_and_come_out_without_a_trace(held, file):
    for rng in map(random.Random, SEEDS):
        content, name = file(rng, some(rng, leiden))
        options = {"notation": "leiden", "paragraphs": False}
        before = held(content, name, **options)
        gaps = [gap for passage in before.passages for gap in passage.gaps]
        after = held(before.filled(*(proposal(rng) for _ in gaps)), name, **options)
        assert after.known == before.known
        assert [g[2:] for p in after.passages for g in p.gaps] == [gap[2:] for gap in gaps]
        assert after.undone().decode() == content
        for passage in before.passages:
            brackets = "".join(c for c in shown("█".join(passage.known)) if c in "()█")
            assert set(brackets.replace("()", "")) <= {"█"}


@pytest.mark.parametrize(
    "file", [plain_file, table_file, json_file, alto_file, page_file, hocr_file]
)
def test_changes_read_back_as_they_were_made(held, file):
    for rng in map(random.Random, SEEDS):
        texts = [f"a {text}" for text in some(rng, prose)]
        content, name = file(rng, texts)
        before = held(content, name, notation="default", paragraphs=False)
        assert before.texts == texts
        assert before.changed(*([] for _ in texts)).decode() == content
        made = [changes(rng, text) for text in texts]
        after = held(before.changed(*made), name, notation="default", paragraphs=False)
        expected = map(apply, texts, made)
        assert [text.split() for text in after.texts] == [text.split() for text in expected]
