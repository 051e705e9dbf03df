"""The page, in a real headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from birnn import Filler

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no Chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser, url):
    page, mishaps = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("pageerror", lambda error: mishaps.append(error))
    page.on("request", lambda sent: sent.url.startswith((url, "blob:")) or mishaps.append(sent))
    page.goto(url)
    yield page
    page.close()
    assert not mishaps


def fill(page, text):
    page.locator("#text").fill(text)
    page.get_by_role("button", name="Fill the gaps").click()
    expect(page.locator("#status")).to_contain_text("Filled")
    return page.locator("#lines .gap")


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return started.value.path().read_bytes().decode()


def test_accepting_a_reading_fills_the_other_gap_again(page):
    text = "😀 He said that ____ ____ going home."
    filler = Filler.from_pretrained()
    gaps = fill(page, text)
    expect(gaps).to_have_count(2)
    assert download(page) == filler.fill(text).filled

    others = {}
    for pronoun in ("they", "he"):
        gaps.first.click()
        page.locator("#reading").fill(pronoun)
        page.get_by_role("button", name="Rank it").click()
        expect(page.locator("#status")).to_contain_text("Your reading comes")
        page.locator(".candidate", has=page.get_by_text(pronoun, exact=True)).click()
        expect(page.locator(".candidate[aria-pressed=true] bdi")).to_have_text(pronoun)
        others[pronoun] = gaps.last.text_content()
        assert download(page) == filler.fill(text, candidates={0: [pronoun]}).filled
    assert others["they"] != others["he"]

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#lines .accepted")).to_have_count(0)
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == filler.fill(text).filled


def test_ranking_and_accepting_ones_own_reading_by_keyboard(page):
    gaps = fill(page, "She opened the ____.\nHe took off his ____.")
    gaps.first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#panel-title")).to_have_text("Gap 2 of 2")
    for key in ("Enter", *["ArrowDown"] * 8):
        page.keyboard.press(key)
    page.keyboard.type("zebra\n")
    expect(page.locator(".candidate:focus bdi")).to_have_text("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("#lines .accepted:focus")).to_have_text("zebra")
    assert download(page).endswith("\nHe took off his zebra.")


def test_markup_stays_text_and_each_line_has_its_own_direction(page):
    markup = '<img src=x onerror="window.hit=1"><b>he opened the</b> '
    fill(page, f"{markup}____ and went in\nשלום ____ עולם ומלואו")
    first, second = page.locator("#lines p").all()
    expect(first).to_contain_text(markup)
    expect(page.locator("#lines img, #lines b")).to_have_count(0)
    expect(first).to_have_css("direction", "ltr")
    expect(second).to_have_css("direction", "rtl")
    expect(second.locator(".problem")).to_contain_text("alphabet")
    assert download(page).endswith("\nשלום ____ עולם ומלואו")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_opened_file_keeps_its_line_ends_and_brackets(page, encoding):
    content = "“Café,” he said.\r\nShe opened the d[..]r.\r\n".encode(encoding)
    page.locator("#leiden").check()
    page.locator("#file").set_input_files({"name": "a.txt", "mimeType": "", "buffer": content})
    expect(page.locator("#status")).to_contain_text("Filled 1 gap.")
    assert download(page) == "“Café,” he said.\r\nShe opened the d[⁅oo⁆]r.\r\n"


def test_a_refusal_is_shown(page):
    page.locator("#file").set_input_files({"name": "a.pdf", "mimeType": "", "buffer": b"%PDF-1.7"})
    expect(page.locator("#status.wrong")).to_contain_text("a PDF")
