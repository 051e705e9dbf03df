import os

import pytest

from birnn import InputError
from birnn.documents import Change, Options, Proposal, open_document, open_documents
from birnn.text.folding import EXPANSION_END, EXPANSION_START

LIBENS = f"l{EXPANSION_START}ibens{EXPANSION_END}"
WRAPPED = """\
The keeper of the light went down to the shore at dawn, as
he had done for years. There he found a small boat that had
come in on the tide, with no oars and no name, and he drew
it up on the shingle. All that day he watched it from his
window, and nobody came.
"""


@pytest.mark.parametrize(
    ("text", "proposal", "written"),
    [
        ("d[..]r", Proposal("oo"), "d[⁅oo⁆]r"),
        ("d..r", Proposal("oo"), "d⁅oo⁆r"),
        ("d++r", Proposal("oo"), "d⁅oo=++⁆r"),
        ("s(olvit) [.1]", Proposal(LIBENS), "s(olvit) [⁅l(ibens)=.1⁆]"),
        ("[- - -] M(anibus)", Proposal("Dis"), "[⁅Dis=- - -⁆] M(anibus)"),
        ("[- - -]r", Proposal("pate", open_start=True), "[- - - ⁅pate⁆]r"),
        ("pat[---]", Proposal("er", open_end=True), "pat[⁅er⁆ ---]"),
        ("a […] b", Proposal("et", True, True), "a [… ⁅et⁆ …] b"),
        ("[c.9]r", Proposal("pate", open_start=True), "[⁅…pate=c.9⁆]r"),
        ("the ____ ran", Proposal("dog"), "the ⁅dog=____⁆ ran"),
    ],
)
def test_a_proposal_reads_back_as_the_gap_that_it_replaced(held, text, proposal, written):
    before, after = held(text, notation="leiden"), held(written)
    assert before.filled(proposal).decode() == written
    assert after.known == before.known
    assert after.passages[0].gaps[0][2:] == before.passages[0].gaps[0][2:]
    assert after.undone().decode() == text
    assert after.filled(None).decode() == written
    assert after.filled(Proposal("xy")) == before.filled(Proposal("xy"))


@pytest.mark.parametrize(
    ("text", "proposal", "written"),
    [
        ("d[..]r", Proposal("oo"), "d[oo]r"),
        ("d[⁅ea⁆]r", Proposal("oo"), "d[oo]r"),
        ("[a] do++", Proposal("or"), "[a] do[or]"),
        ("[[- - -]] a", Proposal(LIBENS), "[[[l(ibens)]]] a"),
        ("a [MASK]", Proposal("dog"), "a [dog]"),
        ("[- - -]r", Proposal("pate", open_start=True), "[- - - pate]r"),
        ("pat[c.9]", Proposal("er", open_end=True), "pat[er …]"),
    ],
)
def test_an_accepted_reading_is_the_editors_restoration(held, text, proposal, written):
    filled = held(text, notation="leiden").filled(proposal._replace(accepted=True))
    assert filled.decode() == written


def test_a_proposal_is_not_taken_for_part_of_the_gap_beside_it(held):
    written = held("[- - - ..]r").filled(None, Proposal("te"))
    assert [gap[2:4] for gap in held(written).passages[0].gaps] == [(None, None), (2, 2)]


def test_plain_text_takes_a_proposal_bare(held):
    assert held("so ____ then").filled(Proposal(LIBENS)) == b"so libens then"


def test_line_ends_survive(held):
    text = held("\ufeffa ____\r\n\rb\nc ____".encode())
    assert text.filled(Proposal("x"), None) == b"a x\r\n\rb\nc ____"
    assert [(p.id, p.line) for p in text.passages][2:] == [("text.txt:3", 3), ("text.txt:4", 4)]


def test_paragraphs_keep_their_line_breaks(held):
    text = held("a-\r\nb\r\n\r\nc", paragraphs=True)
    assert [(p.text, p.line) for p in text.passages] == [("a-\r\nb", 1), ("", 3), ("c", 4)]
    assert text.changed([Change(4, 5, "x")], [], []) == b"a-\r\nx\r\n\r\nc"


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("[- - -]ius vixit\n", "leiden"),
        ("ἐνθ[.5]τε\n", "leiden"),
        ("D(is) M(anibus)\nv(ixit) an(nos) X\nfe[c]it\n", "leiden"),
        ("Iul[3]ae / [6]\n", "edcs"),
        ("He left [...] and so on.\nSee pages [3-4] and a note[3] here.\n", "default"),
        ("x = f(abc);\ny = g[i];\nz = h(def_);\n", "default"),
        ("A plain line.\n" * 99 + "One stray [- - -] mark.\n", "default"),
    ],
)
def test_a_plain_notation_needs_no_flag(held, text, notation):
    assert held(text).document.notation.name == notation
    assert held(text, notation="default").document.notation.name == "default"


def test_a_forgotten_gap_character_is_named(held):
    text = "the d##r was o#en\n" * 5
    with pytest.raises(InputError, match="--gap-char '#'"):
        held(text)
    assert held(text, gap_char="#").known[0] == "the d█r was o█en"
    assert held(text, notation="default").known[0] == "the d##r was o#en"
    assert held("C# and #tags, at https://example.org/a#b\n" * 9).passages[0].gaps == []


def test_wrapped_prose_is_read_across_its_breaks(held):
    assert len(held(WRAPPED).passages) == 1
    assert len(held(WRAPPED, paragraphs=False).passages) == 5
    assert held("Dis Ma-\nnibus bene me-\n[...]ti\n", notation="leiden").known == [
        "Dis Manibus bene me█ti"
    ]


def test_a_list_of_sentences_is_not_wrapped_prose(held):
    assert len(held("then she opened the ____ and went in to see Anne\n" * 9).passages) == 9


def test_a_folder_yields_its_texts_and_names_the_rest(tmp_path):
    files = {
        "a.txt": b"one",
        "b.tsv": b"id\ttext\n7\ttwo\n",
        "c.xml": b"<TEI><div type='edition'>three</div></TEI>",
        "README.md": b"About",
        "list.xml": b"<places/>",
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0",
        "schema.rng": b"<grammar/>",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    skipped = []
    passages = [p for d in open_documents([tmp_path], None, skipped.append) for p in d.passages()]
    assert [(p.id, p.text) for p in passages] == [("a.txt:1", "one"), ("7", "two"), ("c", "three")]
    assert len(skipped) == 4
    with pytest.raises(InputError, match="not EpiDoc"):
        list(open_documents([tmp_path / "list.xml"]))


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ('<a href="../a">x ____</a>', "page.txt", "not EpiDoc"),
        ("<html><p>x ____<br></html>", "page.html", "web page"),
        ('[{"user___name": 1}]', "data.json", "JSON Lines"),
        ('{"user___name": "a"}', "data.txt", "no column named text"),
    ],
)
def test_other_markup_is_refused_by_name(held, content, name, cause):
    with pytest.raises(InputError, match=cause):
        held(content, name)


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a path to a pipe")  # noqa: PTH112
def test_a_pipe_is_read_once_and_whole():
    reading, writing = os.pipe()
    os.write(writing, b"id,text\n1,a ____\n")
    os.close(writing)
    document = open_document(f"/dev/fd/{reading}", Options())
    filled = document.with_proposals(lambda passages: ([Proposal("b")] for _ in passages))
    assert b"".join(filled) == b"id,text\n1,a b\n"
    os.close(reading)
