import pytest

from birnn.documents import Change

ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><TextBlock ID="b1">
<TextLine><String HPOS="1" CONTENT="{}"/><SP HPOS="2"/><String CONTENT='{}' HPOS="3"/><SP/>
<String CONTENT="{}" SUBS_TYPE="HypPart1" SUBS_CONTENT="{whole}"/><HYP CONTENT="¬"/></TextLine>
<TextLine><String SUBS_CONTENT="{whole}" SUBS_TYPE="HypPart2" CONTENT="{}"/></TextLine>
</TextBlock></Layout></alto>"""
HOCR = """<html xmlns="http://www.w3.org/1999/xhtml"><body><div class='ocr_page'><p id='b1'>
<span class='ocr_line' title='bbox 1 2 3 4'><span class='ocrx_word' title='bbox 1 2 3 4'>{}</span>
<span class='ocrx_word'><em>{}</em></span> <span class='ocrx_word'>{}-
 <span id='lstm_choices_1'><span>x</span></span></span></span>
<span class='ocr_caption'>{}</span></p></div></body></html>"""


def alto(*words):
    return ALTO.format(*words, whole=words[2] + words[3])


def page(*words):
    def text(value):
        return f"<TextEquiv><Unicode>{value}</Unicode></TextEquiv>"

    words, last = [*words[:2], words[2] + "-"], words[3]
    line = " ".join(filter(None, words))
    boxes = "".join(f"<Word><Coords points='1,2 3,4'/>{text(word)}</Word>" for word in words)
    whole = text(f"{line}\r\n{last}")
    lines = f"<TextLine>{boxes}{text(line)}</TextLine><TextLine>{text(last)}</TextLine>"
    return f"<PcGts><Page><TextRegion id='b1'>{lines}{whole}</TextRegion></Page></PcGts>"


@pytest.mark.parametrize("file", [alto, page, HOCR.format])
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([], ("tbe", "old", "wm", "dovv")),
        ([(1, 2, "h"), (9, 10, "in"), (14, 16, "w")], ("the", "old", "win", "dow")),
        ([(0, 0, "<"), (3, 3, "&"), (4, 4, "b")], ("&lt;tbe&amp;", "bold", "wm", "dovv")),
        ([(1, 1, " ")], ("t be", "old", "wm", "dovv")),
        ([(3, 4, "")], ("tbeold", "", "wm", "dovv")),
        ([(3, 4, "r")], ("tberold", "", "wm", "dovv")),
        ([(2, 5, "y a")], ("tby", "ald", "wm", "dovv")),
        ([(0, 4, "")], ("", "old", "wm", "dovv")),
    ],
)
def test_changes_reach_every_copy_of_the_text_and_nothing_else(held, file, changes, words):
    scan = held(file("tbe", "old", "wm", "dovv"), "scan.xml")
    assert [(p.id, p.text) for p in scan.passages] == [("scan.xml:b1", "tbe old wm-\ndovv")]
    assert scan.changed([Change(*change) for change in changes]).decode() == file(*words)


def test_each_character_keeps_its_own_box(held):
    def word(letters):
        return "".join(f"\n <span class='ocrx_cinfo'>{letter}</span>" for letter in letters)

    scan = held(HOCR.format(word("tbe"), "a", "b", "c"), "scan.hocr")
    assert scan.texts == ["tbe a b-\nc"]
    assert scan.changed([Change(1, 2, "h")]).decode() == HOCR.format(word("the"), "a", "b", "c")
    assert held(scan.changed([Change(1, 1, " ")]), "scan.hocr").texts == ["t be a b-\nc"]


def test_of_rival_readings_the_first_is_corrected(held):
    rivals = "".join(
        f"<TextEquiv index='{n}'><Unicode>{text}</Unicode></TextEquiv>"
        for n, text in [(10, "tho"), (2, "tbe")]
    )
    xml = f"<PcGts><TextRegion><TextLine>{rivals}</TextLine></TextRegion></PcGts>"
    assert held(xml, "a.xml").changed([Change(1, 2, "h")]).decode() == xml.replace("tbe", "the")
