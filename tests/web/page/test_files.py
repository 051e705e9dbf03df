"""Each format is opened, shown and downloaded."""

import pytest
from playwright.sync_api import expect

GAP = '<gap reason="lost" quantity="2" unit="character"/>'
EPIDOC = f"""<?xml version='1.0' encoding='UTF-8'?>\r
<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><div type="edition"><ab>\r
<lb n="1"/>She <supplied reason="lost">ope</supplied>ned the d{GAP}r\r
<lb n="2"/>and then he sat do{GAP} by the fire.</ab></div></body></text></TEI>"""
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page><TextBlock ID="b">
<TextLine><String CONTENT="She"/><SP/><String CONTENT="opened"/><SP/><String CONTENT="the"/><SP/>
<String CONTENT="{}"/></TextLine></TextBlock></Page></Layout></alto>"""


def test_an_accepted_reading_in_epidoc_outlasts_a_reload_and_is_downloaded(editor, page):
    editor.open("stone.xml", EPIDOC)
    expect(page.locator(".line p")).to_contain_text("She [ope]ned the d[oo]r")
    editor.reading("oo").click()
    editor.reload()
    expect(editor.accepted).to_have_text("oo")
    expect(editor.gaps.last).to_have_text("wn")
    proposal = f'<supplied reason="lost" resp="#birnn" cert="low"><?birnn {GAP}?>wn</supplied>'
    accepted = EPIDOC.replace(GAP, '<supplied reason="lost">oo</supplied>', 1)
    written = editor.download()
    assert written == accepted.replace(GAP, proposal)
    assert editor.downloaded == "stone-filled.xml"

    editor.open("again.xml", written, until="Done: 1 gap")
    editor.press("Refuse")
    assert editor.download() == accepted


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("a.csv", 'id;text;n\r\nK1;"She opened the {}; so.";007\r\n', "K1"),
        ("a.tsv", "id\ttext\nK1\tShe opened the {}.\n", "K1"),
        ("a.jsonl", '{"id": "K1", "text": "She opened the {}.", "n": 1.50}\n', "K1"),
        ("a.xml", ALTO, "a.xml:b"),
    ],
    ids=["csv", "tsv", "jsonl", "alto"],
)
def test_only_the_gaps_of_a_file_change(editor, page, name, content, label):
    editor.open(name, content.replace("{}", "____"))
    expect(page.locator(".line .label")).to_have_text(label)
    assert editor.download() == content.replace("{}", "⁅door⁆")
    page.locator("#unreviewed").select_option("unmarked")
    assert editor.download() == content.replace("{}", "door")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_edited_file_keeps_its_name_and_line_ends(editor, page, encoding):
    text = "“Café,” he said.\r\nShe opened the ____.\nThe end\r\n"
    editor.open("notes.md", text.encode(encoding))
    editor.text.focus()
    page.keyboard.press("Control+Home")
    page.keyboard.type("1\n2")
    assert editor.download() == "1\r\n2" + text.replace("____", "⁅door⁆")
    assert editor.downloaded == "notes-filled.md"


def test_a_file_that_needs_a_setting_points_to_it(editor, page):
    editor.open("a.csv", "id,body\n1,She opened the ____.\n", until="the setting “Column”")
    page.get_by_label("Column").press_sequentially("body")
    editor.press("Fill the gaps")
    expect(editor.gaps).to_have_text("door")


def test_marks_that_were_left_point_to_the_notation(editor, page):
    editor.start("She opened the [....] and went in.")
    expect(editor.status).to_contain_text("the setting “Notation: Leiden”")
    page.get_by_label("Notation").select_option("leiden")
    expect(editor.gaps).to_have_text("door")


def test_copying(editor, page):
    editor.fill("She opened the ____.")
    editor.press("Copy")
    expect(editor.status).to_have_text("Copied.")
    editor.text.clear()
    editor.text.press("ControlOrMeta+v")
    expect(editor.text).to_have_value("She opened the ⁅door⁆.")


def test_changes_come_least_sure_first_and_each_takes_one_key(editor, page):
    text = (
        "She opened t{}e door and went in.\r\n\r\nHe said nothi{}g to her, and s{}e sat down.\r\n"
    )
    page.get_by_label("OCR faults").check()
    editor.open("scan.txt", text.format("b", "u", "b"))
    assert editor.download() == text.format("⁅h⁆", "⁅n⁆", "⁅h⁆")
    changes = page.locator("#lines .change")
    expect(changes).to_have_text(["bh", "un", "bh"])
    page.locator("#lines [aria-current]").focus()
    for key in "aarRu":
        page.keyboard.press(key)
    editor.reload()
    expect(page.locator("#counts span")).to_have_text(["1 proposed", "2 accepted"])
    page.locator("#lines .proposed").click()
    expect(page.locator("#panel-title")).to_contain_text("Change 3 of 3")
    page.keyboard.press("r")
    rows = editor.download("Decisions as CSV").splitlines()[1:]
    scores = [float(row.split('"model",')[1].split(",")[0]) for row in rows]
    refused = ['"refused"' in row for row in rows]
    assert scores[refused.index(True)] == max(scores)
    letters = (
        pair[not is_refused] for pair, is_refused in zip(["bh", "un", "bh"], refused, strict=True)
    )
    assert editor.download() == text.format(*letters)


def test_an_ocr_file_is_corrected_and_an_edition_is_not(editor, page):
    page.get_by_label("OCR faults").check()
    editor.open("a.xml", ALTO.format("door").replace('"the"', '"tbe"'))
    page.keyboard.press("a")
    assert editor.download() == ALTO.format("door")
    editor.open("stone.xml", EPIDOC, until="never changes")
