import pytest

from birnn import InputError
from birnn.documents import Notation, Unit, shown
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST

PLAIN, LEIDEN, EDCS = Notation(), Notation("leiden"), Notation("edcs")
UNKNOWN = None, None


def marks(notation, text):
    return [(text[g.start : g.end], g.shortest, g.longest) for g in notation.read(text).gaps]


def known(notation, text):
    passage = notation.read(text)
    assert passage.unread == []
    return shown("█".join(passage.known))


@pytest.mark.parametrize("notation", [PLAIN, LEIDEN])
@pytest.mark.parametrize("mark", ["___", "____", "_" * 25, "_ _ _ _", "[MASK]", "<mask>"])
def test_word_blanks(notation, mark):
    passage = notation.read(f"I am {mark} hungry")
    assert passage.known == ["I am ", " hungry"]
    assert passage.gaps == [(5, 5 + len(mark), None, None, Unit.WORD)]


@pytest.mark.parametrize(
    "prose",
    ["def __init__(self)", "_" * 40, "________", "_ _ _ _ _", "so [...] on", "[3-4]", "#1?", "a…"],
)
def test_ordinary_prose_has_no_gaps(prose):
    assert PLAIN.read(prose).known == [prose]


@pytest.mark.parametrize("mark", "#?□^\\]")
def test_a_gap_character_is_one_lost_character(mark):
    gaps = Notation(gap_char=mark).read(f"a{mark}b{mark * 3}").gaps
    assert gaps == [(1, 2, 1, 1, Unit.CHARACTERS), (3, 6, 3, 3, Unit.CHARACTERS)]


def test_a_replacement_character_is_up_to_three():
    assert marks(PLAIN, f"o{LOST}ce {LOST * 2}") == [(LOST, 1, 3), (LOST * 2, 2, 6)]


def test_a_doubt_is_not_a_lost_character():
    assert marks(Notation("leiden", "?"), "Rufo(?) e?") == [("?", 1, 1)]


LOST_LETTERS = {
    (1, 1): [".", "-", "–", "·", "․", ".1", "+"],
    (2, 2): ["..", "- -", "--", "․․", "··", "\xa0\xa0\u0323" * 2, "  \u0323" * 2, "\u0323 \u0323"],
    (3, 3): ["...", ". . .", "· · ·", "+3+", "3 letters"],
    (4, 4): ["..4..", "-4-", ". 4.", ".4", "·· 4··", "– 4 –"],
    (10, 10): ["․․․․10․․․․"],
    (4, 6): ["c.5", "ca. 5", "c. 5", "±5", "- ca.5 -", ". c. 5.", "․․c.5․․", "- - -ca. 5- - -"],
    (3, 4): ["3-4", "3–4", "c. 3 - 4", ".3-4", "-3-4-", ". 3-4.", "·· 3-4··", "ca.3-4"],
    (1, 2): ["-max.2-", "≤2"],
    (2, 22): ["-min.2-"],
    UNKNOWN: [
        *("---", "- - -", "– – –", "– –", "—", "— —", "— — — — — — —", "…", "?", "  ", ".?"),
        *("-ca.?-", "- ca. ? -", "·· ? ··", ".. ? ..", "˘ ˘ ˉ", "– ⏑⏑ –", "x x x"),
    ],
}


@pytest.mark.parametrize(
    ("mark", "lengths"), [(m, lengths) for lengths, ms in LOST_LETTERS.items() for m in ms]
)
def test_marks_in_brackets(mark, lengths):
    passage = LEIDEN.read(f"ab[{mark}]cd")
    assert passage.gaps == [(3, 3 + len(mark), *lengths, Unit.LETTERS)]
    assert (passage.known, passage.unread) == (["ab", "cd"], [])


@pytest.mark.parametrize(
    ("mark", "lengths"),
    [
        *((mark, (2, 2)) for mark in ("..", "++", ".2", "․․", "\xa0\xa0\u0323" * 2, " \u0323" * 2)),
        *((mark, (1, 1)) for mark in ("+", "․", "#⁷")),
        *((mark, UNKNOWN) for mark in ("…", ".?", "-ca.?-")),
        ("ca.8", (6, 10)),
        ("vestig.5char", (5, 5)),
        (".9-10", (9, 10)),
    ],
)
def test_marks_of_illegible_letters(mark, lengths):
    text = f"ab {mark} cd" if mark[0].isalpha() else f"ab{mark}cd"
    assert marks(LEIDEN, text) == [(mark, *lengths)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[- - - me]renti", "█ merenti"),
        ("- - -]renti", "█renti"),
        ("bene [me- - -", "bene me█"),
        ("a[b..e - - -]", "ab█e █"),
        ("a[b.e]", "ab█e"),
        ("ab[ - - - ]cd[ -ca.?- ]", "ab█cd█"),
        ("[-] Iulius [Aureli-] Felix", "█ Iulius Aureli█ Felix"),
        ("[- - -?] Rufo", "█ Rufo"),
        ("[[[- - -]]] 〚[..]〛 [[- -]]", "█ █ █"),
        ("[.2].1αμεν.1ν", "██αμεν█ν"),
    ],
)
def test_marks_beside_text(text, expected):
    assert known(LEIDEN, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "She went [in. He stayed] out.",
        "[Imp. Caes. divi f.] Augustus",
        "[a-na] be-li-ia [be-]li a[-na] [lu₂-kur] [e2-gal]",
        "out of the [win-]",
        "a full stop. And well-known 3-4, or 3.14 & so on",
        "λόγο[ς]· καί",
        "ⲡⲁⲓ[·]ⲁⲩⲱ",
        "ana ṭuppim iddin",
    ],
)
def test_an_editors_punctuation_is_text(text):
    assert known(LEIDEN, text) == text.replace("[", "").replace("]", "")


@pytest.mark.parametrize(
    "mark",
    [
        *("[- - - - - -]", "- - - - - -", "$]", "[&", "[& // $]", "-- -- -- -- --", "<- - ->"),
        *("lost.?lin", "lost.3lin", ".5lin", "ca.20lin", "Traces 2-3 lines", "3 lines missing"),
        *("[.. 5 cm ..]", "[]", "[- - - - - -] / [- - - - - -]"),
    ],
)
def test_context_stops_at_lost_lines(mark):
    passage = LEIDEN.read(f"ab / {mark} / cd")
    assert passage.gaps == passage.unread == []
    assert passage.known[0].count(LOST) == 1
    assert set(passage.known[0]) <= set(f"abcd {LOST}")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("D(is) M[ani]bus", "D(is) Manibus"),
        ("Silva/nis / Rufo(?) haec(!) [et?] (sic) x", "Silvanis Rufo haec et x"),
        ("f(- - -) s(it- -) p(ro?)(v)", "f s(it) p(rov)"),
        ("|(centurio) @(obitus) qu<a>e ⟨et⟩", "(centurio) (obitus) qu(a)e (et)"),
        ("atrac{a}ti <l=T>evis#<l>evis#TEVIS est", "atracti levis est"),
        ("no<b=D>ilis Ve<r=P>on(i- -)#Ve<r>on(i- -)#VEPON et", "nobilis Veron(i) et"),
        (
            "opened vac. the 〚old〛 [[new]] ⟦red⟧ (vac. 3) door vacat",
            "opened the old new red door",
        ),
        ("opened <:the|reg|teh:> <:door|corr|dor:>", "opened teh door"),
        ("<:<:ab|corr|ad:> cd=BL 1.2|ed|ef:> <:x|y||reg||z:>", "ab cd z"),
        ("<S=.grc<D=.r<= 1. (στρ(ατηγός)) ((ἔτους)) <#ιε=15#> =>=D>", "στρ(ατηγός) (ἔτους) ιε"),
        ("$m2 υ ἱ(¨)οῦ /*a note*/ *stauros* \\καὶ/ _[ab]_", "υἱοῦ καὶ ab"),
        ("D · M ∙ S ❦ A·B ⌜c⌝ <<d>> `e´", "D M S A B c d e"),
        ("ạḅc", "ạḅc"),
        ("5 ἔδοξεν vv τῆι vv(iri)", "ἔδοξεν τῆι vv(iri)"),
        ("vac(ua) vac[at]io vestig(ia) ib(er+us)", "vac(ua) vacatio vestig(ia) iber█us"),
        ("(No text published.)", ""),
        ("ab[\n]cd", f"ab{LOST} cd"),
    ],
)
def test_an_edition_is_read_without_its_markup(text, plain):
    assert known(LEIDEN, text) == plain


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("bene me-\n[.3]ti fecit", "bene me█ti fecit"),
        ("wind-\r\n[..]", "wind█"),
        ("wind–\n[..]", "wind█"),
        ("me-\n5 [.3]ti", "me█ti"),
        ("me-\n10. renti\n11. fecit", "merenti fecit"),
        ("1. me\n2.- renti", "merenti"),
        ("[win-]\ndow", "window"),
        ("wi[..]-\now", "wi█ow"),
        ("me-/renti |5 fe|cit", "merenti fecit"),
    ],
)
def test_broken_words_are_joined(text, plain):
    assert known(LEIDEN, text) == plain


def test_broken_words_are_joined_beside_plain_gaps():
    assert known(Notation(gap_char="#"), "wind-\n## wi##-\now so–\nand") == "wind█ wi█ow so– and"


def test_clauss_slaby_counts_in_its_own_way():
    text = "Iul[3]ae / [6] / vix[1]t an[2]s [3 co]niugi [et 3]"
    assert [gap[2:4] for gap in EDCS.read(text).gaps] == [UNKNOWN, (1, 1), (2, 2), UNKNOWN, UNKNOWN]
    assert known(EDCS, text) == f"Iul█ae {LOST} vix█t an█s █ coniugi et █"


@pytest.mark.parametrize(
    ("text", "named"),
    [("ab[3]cd", "--notation edcs"), ("ab##cd", "'##'"), ("ab{cd", "'{'"), ("ab=cd", "'='")],
)
def test_an_unknown_mark_is_reported_and_not_learned(text, named):
    passage = LEIDEN.read(text)
    assert passage.known == [f"ab{LOST}cd"]
    assert [named in message for message in passage.unread] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[- - - me]renti [et] suis", [("me", "me"), ("et", "et")]),
        ("[Deo So]/[li] Inv(icto)", [("Deo So]/[li", "Deo Soli")]),
        ("[Aug](usti) A[ug(usti)]", [("Aug](usti)", "Aug(usti)"), ("ug(usti)", "ug(usti)")]),
        ("[ab - - - cd]", [("ab", "ab"), ("cd", "cd")]),
        ("[[Geta]] [[Do[mitiano]]] [[[Aug]]]", None),
        ("κ[α]\u0301ι", [("α]\u0301", "ά")]),
        ("$ l]eg(io) po[suit &", [("l", "l"), ("suit", "suit")]),
        ("ab[,] [(et)] cd", []),
    ],
)
def test_restorations(text, expected):
    passage = LEIDEN.read(text)
    found = [
        (text[start:end], shown(passage.known[stretch][first:last]))
        for start, end, stretch, first, last in passage.restorations
    ]
    assert found == ([("mitiano]]] [[[Aug", "mitiano Aug")] if expected is None else expected)


def test_a_reading_keeps_its_expansions_and_its_spaces():
    assert LEIDEN.read_reading(" l(ibens) ") == f" l{EXPANSION_START}ibens{EXPANSION_END} "
    assert PLAIN.read_reading("it’s (so)") == "it's (so)"


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("“it’s”", '"it\'s"'),
        ("cafe\u0301", "café"),
        ("oﬃce", "office"),
        ("hun\xadgry", "hungry"),
        ("a\xa0\tb", "a b"),
        ("hun-\ngry and\r\nthirsty", "hungry and thirsty"),
        *((f"κατ{mark} ἐνιαυτόν", "κατ' ἐνιαυτόν") for mark in "\u1fbd\u1fbf\u02bc\u0313’"),
        ("\u1fbfΑπόλλων", "Ἀπόλλων"),
        ("ʾab ʿam lu₂-kur می\u200cخواند", "ʾab ʿam lu₂-kur می\u200cخواند"),
        (f"a{EXPANSION_START}b", "ab"),
    ],
)
def test_forms_of_a_character_read_alike(typed, plain):
    assert PLAIN.read(typed).known == LEIDEN.read(typed).known == [plain]


@pytest.mark.parametrize("options", [{"name": "epidoc"}, {"gap_char": "##"}, {"gap_char": " "}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        Notation(**options)
