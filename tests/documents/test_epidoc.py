import pytest
from lxml import etree

from birnn import InputError
from birnn.documents import Notation, Proposal, shown
from birnn.text.folding import EXPANSION_END, EXPANSION_START, LOST

GAP = '<gap reason="lost" extent="unknown" unit="character"/>'
OURS = '<supplied reason="lost" resp="#birnn" cert="low">'


def tei(edition, *, before="", language="la"):
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>No text</title></teiHeader>\r\n'
        f"<text><body>{before}<div type='edition' subtype='primary' xml:lang='{language}'>"
        f"<ab>{edition}</ab></div><div type='translation'><p>No {GAP}</p></div></body></text></TEI>"
    )


def lost(text):
    return f'<supplied reason="lost">{text}</supplied>'


@pytest.mark.parametrize(
    ("xml", "leiden"),
    [
        (f"<lb/>be{lost('ne')} {lost('me')}\n <lb break='no'/>renti<lb/>f", "be[ne me]/renti / f"),
        (f"{GAP} {lost('me')}renti", "[- - - me]renti"),
        ("<expan><abbr>Aug<am>g</am></abbr><ex>usti</ex></expan>", "Aug(usti)"),
        (f"<expan>\n <abbr>{lost('f')}</abbr>\n <ex>ilius</ex></expan>", "[f(ilius)]"),
        ("<unclear>ab</unclear>c", "ạḅc"),
        ("<choice><reg>illud</reg><orig>illut</orig></choice>", "illut(!)"),
        ("<choice><sic>Igo</sic> <corr>ego</corr></choice>", "<e=I>go"),
        ("<app><lem>a</lem><rdg>b</rdg></app> <subst><del>c</del><add>d</add></subst>", "a d"),
        ("<del rend='erasure'>Geta</del> e<surplus>e</surplus>t", "[[Geta]] e{e}t"),
        ("qu<supplied reason='omitted'>a</supplied>e <num value='5'>V</num>", "qu<a>e V"),
        ("D<g ref='#interpunct'>·</g>M <g ref='#leaf'/> <g type='cross'>+</g> S", "D M S"),
        ("a <space quantity='2' unit='character'/> b<note>c</note><!-- d -->", "a vac. b"),
        ("<gap reason='lost' extent='unknown' unit='line'/><lb/>a", "[- - - - - -] / a"),
        ("a<gap reason='lost' quantity='5' unit='character'><desc>name</desc></gap>", "a[.5]"),
        ("a<gap reason='illegible' quantity='2' unit='character'/>b", "a++b"),
        ("a<gap reason='lost' quantity='8' unit='character' precision='low'/>", "a[c.8]"),
        ("a<gap reason='lost' atLeast='3' atMost='4' unit='character'/>", "a[3-4]"),
        (lost("a<gap reason='lost' quantity='1' unit='character'/> b"), "[a][.] [b]"),
        ("<supplied reason='undefined' evidence='previouseditor'>ab</supplied>", "ab"),
    ],
)
def test_epidoc_reads_as_its_leiden_text_does(held, xml, leiden):
    def essence(passage):
        restored = [restoration[2:] for restoration in passage.restorations]
        return passage.known, [gap[2:] for gap in passage.gaps], restored, passage.unread

    [passage] = held(tei(xml), "stone.xml").passages
    assert essence(passage) == essence(Notation("leiden").read(leiden))


def test_it_is_shown_as_leiden_text(held):
    xml = f"<lb/>D <g ref='#interpunct'/> M<lb/>{GAP} {lost('me')}<lb break='no'/>renti"
    [passage] = held(tei(xml), "folder/stone.xml").passages
    assert (passage.id, passage.line, passage.language) == ("stone", 2, "la")
    assert passage.text == "D ∙ M / [- - - me]/renti"


def test_only_the_primary_edition_is_read(held):
    other = "<div type='edition' subtype='lemmatized'><ab>sum</ab></div>"
    assert held(tei("est", before=other), "a.xml").texts == ["est"]


def test_a_language_chooses_editions_and_their_parts(held):
    mixed = tei(f"vale {GAP} <foreign xml:lang='grc'>χαῖρε {GAP}</foreign>")
    assert held(mixed, "a.xml", language="grc").known == [f"{LOST} χαῖρε █"]
    assert held(mixed, "a.xml", language="grc").passages[0].unread == []
    assert held(mixed, "a.xml", language="la").known == [f"vale █ {LOST}"]
    assert held(mixed, "a.xml", language="he").filled() == mixed.encode()
    assert held(tei("a", language="xly-Grek"), "a.xml", language="XLY").texts == ["a"]


def test_a_mark_typed_as_text_is_reported(held):
    [passage] = held(tei("a[— —]b"), "a.xml").passages
    assert (passage.known, len(passage.unread)) == ([f"a{LOST}b"], 1)


@pytest.mark.parametrize(
    ("proposal", "written"),
    [
        (Proposal("a&b"), f"{OURS}<?birnn {GAP}?>a&amp;b</supplied>"),
        (
            Proposal(f"et l{EXPANSION_START}ibens{EXPANSION_END}"),
            f"{OURS}<?birnn {GAP}?>et <expan><abbr>l</abbr><ex>ibens</ex></expan></supplied>",
        ),
        (Proposal("pate", open_start=True), f'{GAP}{OURS}<?birnn open="start"?> pate</supplied>'),
        (Proposal("er", open_end=True), f'{OURS}<?birnn open="end"?>er </supplied>{GAP}'),
    ],
)
def test_a_proposal_is_ours_and_reads_back_as_its_gap(held, proposal, written):
    before = held(tei(f"x{GAP}&#114;"), "a.xml")
    after = held(before.filled(proposal), "a.xml")
    assert before.filled(proposal).decode() == tei(f"x{written}&#114;")
    assert after.passages == before.passages
    assert after.undone().decode() == tei(f"x{GAP}&#114;")
    assert after.filled(Proposal("y")) == before.filled(Proposal("y"))


@pytest.mark.parametrize(
    ("proposal", "written"),
    [(Proposal("it"), lost("it")), (Proposal("et", True, True), GAP + lost(" et ") + GAP)],
)
def test_an_accepted_reading_is_the_editors_restoration(held, proposal, written):
    proposed = held(tei(GAP), "a.xml").filled(Proposal("x", open_start=True))
    assert held(proposed, "a.xml").filled(proposal._replace(accepted=True)).decode() == tei(written)


def test_a_proposal_between_two_gaps_knows_its_own(held):
    xml = tei(GAP + GAP.replace("lost", "illegible"))
    for proposals in [(None, Proposal(" a", open_end=True)), (Proposal("a ", True), None)]:
        filled = held(xml, "a.xml").filled(*proposals)
        again = held(filled, "a.xml").filled(*(p and Proposal("b") for p in proposals))
        assert again == held(xml, "a.xml").filled(*(p and Proposal("b") for p in proposals))


def test_a_proposal_without_its_gap_has_its_own_length(held):
    [passage] = held(tei(f"{OURS}<expan>l<ex>ibens</ex></expan> m</supplied>"), "a.xml").passages
    assert (passage.known, passage.gaps[0][2:4]) == (["", ""], (2, 2))


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "US-ASCII", "UTF-16"])
def test_the_files_own_encoding_and_prefix_are_kept(held, encoding):
    xml = (
        f"<?xml version='1.0' encoding='{encoding}'?><!DOCTYPE TEI [<!ENTITY e '&#233;>'>]>"
        "<t:TEI xmlns:t='http://www.tei-c.org/ns/1.0'><!-- <t:gap/> --><t:div type='edition'>"
        "<![CDATA[a]]><t:gap n='a>b' reason = 'lost'><?note ??></t:gap ></t:div></t:TEI>"
    ).encode(encoding)
    filled = held(xml, "a.xml").filled(Proposal("ω"))
    [supplied] = etree.fromstring(filled).iter("{http://www.tei-c.org/ns/1.0}supplied")
    assert shown(supplied[0].tail) == "ω"
    assert held(filled, "a.xml").undone() == xml


def test_no_external_entity_is_read(held, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    doctype = f"<!DOCTYPE TEI [<!ENTITY e SYSTEM '{(tmp_path / 'other.txt').as_uri()}'>]>"
    with pytest.raises(InputError, match="line 2"):
        held(doctype + tei("&e;"), "a.xml")


def test_a_dtd_is_not_opened(held, tmp_path):
    (tmp_path / "tei.dtd").write_text("<not a DTD")
    doctype = f"<!DOCTYPE TEI SYSTEM '{(tmp_path / 'tei.dtd').as_uri()}'>"
    assert held(doctype + tei("<w xml:id='a'/><w xml:id='a'>b</w>"), "a.xml").texts == ["b"]


def test_a_broken_file_is_named_with_its_line(held):
    with pytest.raises(InputError, match=r"a\.xml, line 3 is not well-formed"):
        held(tei("a\n<w>b"), "a.xml")
