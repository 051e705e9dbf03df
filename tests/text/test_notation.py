import pytest

from birnn import InputError
from birnn.text import Notation
from birnn.text.folding import LOST
from birnn.text.notation import split_texts

LEIDEN = Notation("leiden")


def marks(notation, text):
    return [(text[g.start : g.end], g.shortest, g.longest) for g in notation.read(text).gaps]


@pytest.mark.parametrize("mark", ["___", "____", "__________", "[MASK]", "<mask>"])
def test_word_blanks(mark):
    read = Notation().read(f"I am {mark} hungry")
    assert read.known == ["I am ", " hungry"]
    assert read.gaps == [(5, 5 + len(mark), 1, 20, True, False)]


@pytest.mark.parametrize(
    "prose",
    [
        "def __init__(self)",
        "_" * 40,
        "________",
        "so [...] on",
        "pages [3-4]",
        "• one",
        "#1?",
        "a…",
    ],
)
def test_ordinary_prose_has_no_gaps(prose):
    assert Notation().read(prose).gaps == []


@pytest.mark.parametrize("mark", "#?□^\\]")
def test_a_gap_character_is_one_lost_character(mark):
    found = marks(Notation(gap_char=mark), f"a{mark}b{mark * 3}")
    assert found == [(mark, 1, 1), (mark * 3, 3, 3)]


def test_a_replacement_character_is_up_to_three():
    assert marks(Notation(), f"o{LOST}ce {LOST * 2}") == [(LOST, 1, 3), (LOST * 2, 2, 6)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ab[...]cd", [("...", 3, 3)]),
        ("ab[. . .]cd", [(". . .", 3, 3)]),
        ("ab[.5]cd", [(".5", 5, 5)]),
        ("ab[-]cd", [("-", 1, 1)]),
        ("ab[- -]cd", [("- -", 2, 2)]),
        ("ab....cd", [("....", 4, 4)]),
        ("ab[c.5]cd", [("c.5", 4, 6)]),
        ("ab[ca. 5]cd", [("ca. 5", 4, 6)]),
        ("ab[3-4]cd", [("3-4", 3, 4)]),
        ("ab[3–4]cd", [("3–4", 3, 4)]),
        ("ab[---]cd", [("---", 1, 20)]),
        ("ab[- - -]cd", [("- - -", 1, 20)]),
        ("ab…cd", [("…", 1, 20)]),
        ("[- - - me]renti", [("- - -", 1, 20)]),
        ("- - -]renti", [("- - -", 1, 20)]),
        ("bene [me- - -", [("- - -", 1, 20)]),
        ("a[b..e - - -]", [("..", 2, 2), ("- - -", 1, 20)]),
        ("[- - - - - -]", []),
        ("a full stop. And well-known 3-4", []),
        ("Vol(- - -)", []),
    ],
)
def test_leiden_marks(text, expected):
    assert marks(LEIDEN, text) == expected


def test_the_longest_unknown_gap_is_an_option():
    assert marks(Notation("leiden", max_length=7), "a[---]") == [("---", 1, 7)]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("D(is) M[ani]bus", "Dis Manibus"),
        ("Silva/nis / Rufo(?) haec(!)", "Silvanis Rufo haec"),
        ("ạḅc", "abc"),
        ("atrac{a}ti <l=T>evis#<l>evis#TEVIS est", "atracti levis est"),
        ("ab / [- - - - - -] / cd", f"ab {LOST} cd"),
    ],
)
def test_leiden_text_is_read_without_its_markup(text, plain):
    assert LEIDEN.read(text).known == [plain]


def test_only_gaps_outside_brackets_need_their_own():
    gaps = Notation("leiden", "#").read("a...b[..]c ##[#]").gaps
    assert [gap.bracket for gap in gaps] == [True, False, True, False]


def test_a_doubt_is_not_a_lost_character():
    assert marks(Notation("leiden", "?"), "Rufo(?) e?") == [("?", 1, 1)]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("“it’s”", '"it\'s"'),
        ("cafe\u0301", "café"),
        ("oﬃce", "office"),
        ("hun\xadgry", "hungry"),
        ("a\xa0\tb", "a b"),
        ("hun-\ngry and\r\nthirsty", "hungry and thirsty"),
    ],
)
def test_forms_of_a_character_read_alike(typed, plain):
    assert Notation().read(typed).known == [plain]


@pytest.mark.parametrize(
    "options",
    [{"name": "epidoc"}, {"gap_char": "##"}, {"gap_char": " "}, {"max_length": 0}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        Notation(**options)


def test_paragraphs_keep_their_line_breaks():
    lines = ["a\r\n", "b\r\n", "\r\n", "c"]
    assert list(split_texts(lines, paragraphs=True)) == [
        ("a\r\nb", "\r\n"),
        ("", "\r\n"),
        ("c", ""),
    ]
    assert [text for text, _ in split_texts(lines, paragraphs=False)] == ["a", "b", "", "c"]
