"""What is on the screen."""

import pytest
from playwright.sync_api import expect

CONTRASTS = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const light = (c) => 0.2126 * linear(c[0]) + 0.7152 * linear(c[1]) + 0.0722 * linear(c[2]) + 0.05;
  const ground = (view) => {
    const own = channels(getComputedStyle(view).backgroundColor);
    return own[3] === 0 ? ground(view.parentElement) : own;
  };
  const hasText = (view) => [...view.childNodes].some((node) => node.data?.trim());
  return [...document.body.querySelectorAll(":not(:disabled)")]
    .filter((view) => view.checkVisibility() && hasText(view))
    .map((view) => {
      const ratio = light(channels(getComputedStyle(view).color)) / light(ground(view));
      return [Math.max(ratio, 1 / ratio), view.textContent];
    });
}"""


def test_markup_stays_text_and_lines_that_were_left_are_named(editor, page):
    markup = '<img src=x onerror="window.hit=1"><b>he opened the</b> '
    editor.fill(f"{markup}____ and went in\nשלום ____ עולם ומלואו")
    first, second = page.locator(".line p").all()
    expect(first).to_contain_text(markup)
    expect(page.locator("main img, main b")).to_have_count(0)
    expect(first).to_have_css("direction", "ltr")
    expect(second).to_have_css("direction", "rtl")
    expect(page.locator("#problems li")).to_contain_text("Line 2: ")
    expect(page.locator("#problems li")).to_contain_text("alphabet")
    assert editor.download().endswith("\nשלום ____ עולם ומלואו")


def test_on_a_phone_a_gap_its_readings_and_an_error_are_in_view(editor, page, server):
    page.set_viewport_size({"width": 390, "height": 700})
    editor.fill("\n".join(["No gap is here."] * 30).join(["She opened the ____.\n"] * 3))
    editor.gaps.nth(1).click()
    server.break_after(0, "fail")
    editor.reading("door").click()
    expect(editor.status).to_contain_text("failed")
    for shown in (editor.status, editor.gaps.nth(1), editor.reading("door")):
        expect(shown).to_be_in_viewport(ratio=0.9)
    assert editor.gaps.nth(1).bounding_box()["y"] < page.locator("#panel").bounding_box()["y"] - 20
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(editor, page, scheme):
    page.emulate_media(color_scheme=scheme)
    editor.fill("She opened the d[..]r, [- - -] and sat d[..]n.\nשלום [..] עולם ומלואו")
    editor.accept(0, "ooo")
    contrasts = page.evaluate(CONTRASTS)
    assert {"1 proposed", "1 accepted"} < {text for _, text in contrasts}
    assert [text for ratio, text in contrasts if ratio < 4.5] == []
