"""No work is lost: to a reload, an edit, another file, another tab or a server in trouble."""

import pytest
from playwright.sync_api import expect

TEXT = "She opened teh ____.\nHe took off his ____.\nHe took off his ____."
LONG = "".join(f"At {hour} she opened the ____.\n" for hour in range(40))


def test_a_typed_text_and_a_ranked_reading_outlast_a_reload(editor, server):
    editor.text.fill(TEXT)
    editor.reload()
    expect(editor.text).to_have_value(TEXT)
    editor.fill(TEXT)
    editor.rank(1, "zebra")
    asked = server.asked
    editor.reload()
    expect(editor.reading("zebra")).to_contain_text("yours<0.1%")
    expect(editor.gaps.last).to_have_text("hat")
    assert server.asked == asked


def test_choices_follow_their_lines_through_edits(editor):
    editor.fill(TEXT)
    editor.accept(0, "box")
    editor.accept(2, "wig")
    editor.page.locator("#unreviewed").select_option("omitted")
    one, two, three = "She opened the {}.", "He took off his ____.", "He took off his {}."
    for lines in (
        [one, two, three],  # a typo is mended, beside a choice
        [one, f"{two} Then he sat.", three],  # its twin is changed
        ["A title", one, f"{two} Then he sat.", three],
        ["A title", one],  # it is cut
        [three, "A title", one],  # and pasted
        ["I never liked his ____."],
    ):
        editor.text.fill("\n".join(lines).replace("{}", "____"))
        chosen = (line.format("box" if line == one else "wig") for line in lines)
        assert editor.download() == "\n".join(chosen)


def test_opening_a_file_replaces_nothing(editor, page):
    editor.fill(TEXT)
    editor.accept(0, "box")
    page.locator("#file").set_input_files([])
    editor.open("a.pdf", b"%PDF-1.7", until="a PDF")
    expect(editor.text).to_have_value(TEXT)
    editor.open("other.txt", "They went ____.")
    page.locator("#works").select_option(index=1)
    expect(editor.accepted).to_have_text("box")

    page.once("dialog", lambda dialog: dialog.dismiss())
    editor.press("Delete…")
    expect(editor.text).to_have_value(TEXT)
    page.once("dialog", lambda dialog: dialog.accept())
    editor.press("Delete…")
    expect(page.locator("#works option")).to_have_text(["New text", "other.txt"])


def test_two_tabs_share_their_choices(editor, page):
    editor.fill(TEXT)
    other = page.context.new_page()
    other.goto(page.url)
    editor.accept(0, "box")
    expect(other.locator("#lines .accepted")).to_have_text("box")
    other.locator("#lines .gap").last.click()
    other.keyboard.press("a")
    expect(editor.accepted).to_have_text(["box", "hat"])


@pytest.mark.parametrize("ending", ["stop", "reload"])
def test_results_come_early_and_can_be_chosen_while_the_server_hangs(editor, page, server, ending):
    server.break_after(1, "hang")
    editor.start(LONG)
    expect(page.locator("#count")).to_have_text("6 of 40 gaps")
    editor.gaps.first.click()
    editor.reading("door").click()
    expect(editor.accepted).to_have_text("door")
    editor.press("Stop") if ending == "stop" else editor.reload()
    expect(editor.status).to_contain_text("“Fill the gaps” does the rest.")
    server.fault = None
    lines = editor.download().splitlines()
    assert (lines[0][-6:], lines[5][-7:], lines[6][-5:]) == (" door.", "⁅door⁆.", "____.")
    assert server.asked <= 3  # the first batch, the one that hung, and the choice's
    editor.press("Fill the gaps")
    expect(page.locator("#counts span")).to_have_text(["39 proposed", "1 accepted"])


def test_a_hanging_server_is_named(editor, page, server):
    page.clock.install()
    server.break_after(0, "hang")
    editor.start(TEXT)
    expect(page.locator("#count")).to_have_text("0 of 3 gaps")
    page.clock.fast_forward(11_000)
    expect(editor.status).to_contain_text("slow to answer")


def test_a_failing_or_stopped_server_loses_no_choice(editor, page, server):
    editor.fill(TEXT)
    server.break_after(0, "fail")
    page.keyboard.press("a")
    expect(editor.status).to_contain_text("The server failed (error 500)")
    page.route("**/page/*", lambda route: route.abort())
    page.keyboard.press("a")
    expect(editor.status).to_contain_text(f"birnn serve -m english --port {server.port}")
    assert editor.download("Decisions as CSV").count('"accepted"') == 2


@pytest.mark.parametrize("noticed_by", ["a request", "a reload"])
def test_another_model_is_noticed(editor, page, server, noticed_by):
    editor.fill(TEXT)
    editor.accept(0, "box")
    expect(page.locator("#model")).to_contain_text("English")
    editor.rank(1, "cap")
    server.restart(name="Latin", fingerprint="second")
    editor.press("Accept") if noticed_by == "a request" else editor.reload()
    expect(editor.status).to_contain_text("model is now Latin, not English")
    expect(page.locator("#model")).to_contain_text("Latin")
    expect(page.locator("#lines .proposed")).to_have_count(0)
    expect(editor.accepted.first).to_have_text("box")


def test_a_browser_that_cannot_keep_work_says_so(editor, page):
    page.add_init_script("IDBObjectStore.prototype.put = () => { throw new Error('full'); }")
    editor.reload()
    editor.fill(TEXT)
    expect(page.get_by_role("alert")).to_contain_text("cannot keep your work")
