"""The page in a real headless browser, on a server that a test can break or replace."""

import os
import shutil
import socket
import threading
from dataclasses import replace
from functools import cache

import anyio
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from starlette.responses import PlainTextResponse

from birnn import Filler
from birnn.documents import Notation
from birnn.web import Identity, create_app

BROWSERS = {
    "chromium": shutil.which("chromium") or shutil.which("google-chrome"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE = 60_000
PARALLEL = "=Then <b>she</b> opened the door and went in."
ENGLISH = Identity("English", "notes.tsv", "birnn serve -m english", "first")

expect.set_options(timeout=PATIENCE)


@cache
def english():
    filler = Filler.from_pretrained().with_corpus([Notation().read(PARALLEL, "N7")])
    filler.fill("a ____ and d[..]r", notation="leiden")  # so that no browser waits for the compiler
    return filler


class Server:
    """It answers `allowed` more requests for readings, and then does as `fault` says."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.fault, self.allowed, self.asked = None, 0, 0
        self.restart()

    def restart(self, **identity):
        self.app = create_app(english(), replace(ENGLISH, **identity))

    async def __call__(self, scope, receive, send):
        if scope["path"] in ("/page/fill", "/page/review", "/page/correct"):
            self.asked += 1
            self.allowed -= 1
            while self.fault == "hang" and self.allowed < 0:
                await anyio.sleep(0.02)
            if self.fault == "fail" and self.allowed < 0:
                return await PlainTextResponse("Internal Server Error", 500)(scope, receive, send)
        return await self.app(scope, receive, send)

    def break_after(self, allowed, fault):
        self.allowed, self.fault = allowed, fault


class Editor:
    """What a person does on the page."""

    def __init__(self, page, downloads):
        self.downloads = downloads
        self.page, self.status, self.text = page, page.locator("#status"), page.locator("#text")
        self.gaps, self.accepted = page.locator("#lines .gap"), page.locator("#lines .accepted")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def start(self, text):
        self.text.fill(text)
        self.page.locator("#run").click()

    def fill(self, text):
        self.start(text)
        expect(self.status).to_contain_text("Done")

    def open(self, name, content, until="Done"):
        data = content.encode() if isinstance(content, str) else content
        expect(self.text).to_be_enabled()
        self.page.locator("#file").set_input_files({"name": name, "mimeType": "", "buffer": data})
        expect(self.status).to_contain_text(until)

    def reading(self, text):
        return self.page.locator(".candidate", has=self.page.get_by_text(text, exact=True))

    def rank(self, gap, text):
        self.gaps.nth(gap).click()
        self.page.locator("#reading").fill(text)
        self.press("Rank it")
        expect(self.status).to_contain_text("Choose it")

    def accept(self, gap, text):
        self.rank(gap, text)
        self.reading(text).click()
        expect(self.gaps.nth(gap)).to_contain_class("accepted")

    def reload(self):
        self.page.evaluate("import('/storage.js').then((storage) => storage.listWorks())")
        self.page.reload()
        expect(self.text).to_be_enabled()

    def download(self, button="Download"):
        if self.page.context.browser.browser_type.name == "firefox":
            return self._saved_by_firefox(button)
        with self.page.expect_download() as started:
            self.press(button)
        self.downloaded = started.value.suggested_filename
        return started.value.path().read_bytes().decode()

    def _saved_by_firefox(self, button):
        """Playwright is told nothing of its downloads, so the folder is watched."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.press(button)
        for _ in range(PATIENCE // 50):
            self.page.wait_for_timeout(50)
            saved = list(self.downloads.iterdir())
            if len(saved) == 1 and saved[0].suffix != ".part" and saved[0].stat().st_size:
                self.downloaded = saved[0].name
                return saved[0].read_bytes().decode()
        raise TimeoutError("nothing was downloaded")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, downloads):
    if not (path := BROWSERS[request.param]) and not os.environ.get("CI"):
        pytest.skip(f"no {request.param}")
    options = {"args": OFFLINE} if request.param == "chromium" else {"channel": "moz-firefox"}
    with sync_playwright() as playwright:
        yield playwright[request.param].launch(
            executable_path=path, downloads_path=downloads, **options
        )


@pytest.fixture(scope="module")
def server():
    server = Server()
    running = uvicorn.Server(uvicorn.Config(server, lifespan="off", log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server.port = listener.getsockname()[1]
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield server
        running.should_exit = True
        thread.join()


@pytest.fixture
def page(browser, server):
    url, mishaps = f"http://127.0.0.1:{server.port}/", []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("request", lambda to: to.url.startswith((url, "blob:")) or mishaps.append(to))
        page.goto(url)
        yield page
        server.reset()
    assert not mishaps


@pytest.fixture
def editor(page, downloads):
    return Editor(page, downloads)
