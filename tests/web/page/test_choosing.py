"""Readings: listing, ranking and accepting them."""

import csv
import io

import pytest
from playwright.sync_api import expect

EDITION = "She opened the d[..]r and went in.\nHe said [- - -] and sat [dow]n."


def test_neighbours_are_read_beside_an_accepted_reading(editor):
    editor.fill("😀 He said that ____ ____ going home.")
    proposed = editor.download()
    for pronoun, verb in (("they", "were"), ("he", "was")):
        editor.accept(0, pronoun)
        expect(editor.gaps.last).to_have_text(verb)
        expect(editor.reading(pronoun)).to_contain_text("accepted")
        assert editor.download() == f"😀 He said that {pronoun} ⁅{verb}⁆ going home."
    editor.press("Undo")
    expect(editor.accepted).to_have_count(0)
    assert editor.download() == proposed


def test_by_keyboard_alone(editor, page):
    editor.fill("She opened the ____.\nHe took off his ____.\nThey went ____.")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#panel-title")).to_have_text("Gap 2 of 3")
    for key in ("Enter", "ArrowUp"):
        page.keyboard.press(key)
    page.keyboard.type("zebra\n")
    expect(editor.status).to_contain_text("Your reading comes 9 of 9")
    for key in ("Enter", "ArrowLeft", "r", "u", "a", "r"):
        page.keyboard.press(key)
    assert editor.download() == "She opened the door.\nHe took off his zebra.\nThey went ____."


def test_ones_own_reading_stays_listed_when_a_neighbour_is_accepted(editor):
    editor.fill("He said that ____ ____ going home.")
    editor.rank(1, "zebra")
    editor.accept(0, "they")
    expect(editor.gaps.last).to_have_text("were")
    editor.gaps.last.click()
    expect(editor.reading("zebra")).to_contain_text("yours")
    expect(editor.reading("were")).to_contain_text("in the text")


@pytest.mark.parametrize(
    ("typed", "listed", "note"),
    [
        ("oooo", "oooo", "It has 4 letters, and the gap has 2."),
        ("[ea]", "ea", "Its brackets are left out"),
        ("жо", "жо", "The model has no 'ж'"),
    ],
)
def test_a_reading_at_fault_gets_a_note_and_can_be_accepted(editor, typed, listed, note):
    editor.fill(EDITION)
    editor.rank(0, typed)
    expect(editor.status).to_contain_text(note)
    editor.reading(listed).click()
    assert editor.download().startswith(f"She opened the d[{listed}]r and went in.")


def test_a_double_click_only_ranks(editor, page):
    editor.fill("He took off his ____.")
    page.locator("#reading").fill("zebra")
    page.get_by_role("button", name="Rank it").dblclick()
    expect(editor.status).to_contain_text("Your reading comes")
    expect(editor.accepted).to_have_count(0)


def test_a_click_counts_though_an_answer_comes_while_the_button_is_down(editor, page):
    editor.fill("He took off his ____.")
    editor.reading("hat").hover()
    page.mouse.down()
    page.locator("#reading").fill("zebra")
    page.locator("#reading").press("Enter")
    expect(editor.status).to_contain_text("Your reading comes")
    editor.reading("hat").hover()  # typing may have scrolled the page
    page.mouse.up()
    expect(editor.accepted).to_have_text("hat")
    expect(editor.reading("zebra")).to_contain_text("yours")


def test_a_gap_shows_its_mark_and_parallels_and_an_unsure_one_stays_open(editor, page):
    editor.fill(EDITION)
    expect(page.locator("#about")).to_have_text("Line 1 has ..: 2 letters.")
    expect(page.locator(".parallel").first).to_contain_text("N7=Then <b>she</b> opened the door")
    expect(page.locator(".parallel mark").first).to_have_text("oo")
    expect(editor.gaps.last).to_contain_class("open")
    assert editor.download() == EDITION.replace("[..]", "[⁅oo⁆]")
    page.locator("#unreviewed").select_option("omitted")
    assert editor.download() == EDITION


def test_restorations_can_be_opened_and_reviewed_the_most_doubtful_first(editor, page):
    editor.fill(f"{EDITION}\nHe took off his h[ix] and coat.")
    page.locator(".restoration").first.click()
    expect(page.locator("#about")).to_contain_text("the editor’s is number 1.")
    expect(editor.reading("dow")).to_contain_text("the editor’s")
    page.get_by_label("Restorations").check()
    page.locator("#lines .doubted").click()
    expect(page.locator("#panel-title")).to_contain_text("Restoration 1 of 2")
    expect(page.locator(".candidate bdi").first).to_have_text("at")


def test_decisions_are_listed_with_their_evidence_and_as_text(editor, page):
    editor.fill("She opened the ____ and went in.\n=1+1 he took off his ____.\nThey went ____.")
    page.keyboard.press("a")
    editor.accept(1, '@"hat",')
    editor.gaps.last.click()
    editor.press("Refuse")
    text = editor.download("Decisions as CSV").removeprefix("\ufeff")
    door, own, refused = csv.DictReader(io.StringIO(text, newline=""))
    assert (door["original"], door["reading"], door["decision"]) == ("____", "door", "accepted")
    assert float(door["score"]) > 0.5
    assert door["parallels"].startswith("N7: =Then")
    assert (own["before"][:5], own["reading"], own["source"]) == ("'=1+1", '\'@"hat",', "editor")
    assert (refused["line"], refused["decision"], refused["model"]) == ("3", "refused", "English")


def test_a_line_of_many_gaps_is_answered_in_parts(editor):
    editor.fill("She opened the d[..]r and sat d[..]n. " * 10)
    assert editor.gaps.all_text_contents() == ["oo", "ow"] * 10
