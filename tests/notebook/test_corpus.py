"""Reading the corpus, and fetching the novel from a server on this machine."""

import hashlib
import socket
import threading
import unicodedata
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from birnn import InputError
from birnn.notebook import corpus, load_corpus


def test_first_ten_thousand_characters_train_and_the_next_are_held_out(tmp_path):
    path = tmp_path / "long.txt"
    path.write_text("AB\nc" * 2500 + "cb?a" * 2500 + "a" * 5000)
    loaded = load_corpus(path)
    assert (loaded.train, loaded.symbols) == ("ab c" * 2500, " abc")
    assert loaded.held_out == "cba" * 2500
    assert loaded.decode(loaded.encode("cab ").tolist()) == "cab "


def test_short_text_keeps_its_end_for_testing(text, text_file):
    loaded = load_corpus(text_file)
    assert loaded.train + loaded.held_out == text.lower().replace("\n", " ")
    assert len(loaded.held_out) == 2 * corpus.ONE_BATCH


@pytest.mark.parametrize(
    ("encoding", "newline", "form"),
    [
        ("utf-8-sig", "\r\n", "NFC"),
        ("utf-16", "\r\n", "NFC"),
        ("cp1252", "\r", "NFC"),
        ("utf-8", "\n", "NFD"),
    ],
)
def test_however_the_file_was_saved(text, text_file, tmp_path, encoding, newline, form):
    path = tmp_path / "saved.txt"
    path.write_text(unicodedata.normalize(form, text), encoding=encoding, newline=newline)
    assert load_corpus(path) == replace(load_corpus(text_file), name=str(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has 0 characters"),
        ("too short", "needs 3,561"),
        ("a" * 5000, "copies of one character"),
        ("ab" * 5000 + "xy" * 5000, "too little to test on"),
    ],
    ids=["empty", "short", "one symbol", "other symbols"],
)
def test_text_that_cannot_be_used(tmp_path, content, cause):
    path = tmp_path / "bad.txt"
    path.write_text(content)
    with pytest.raises(InputError, match=cause):
        load_corpus(path)


@pytest.fixture
def serve_from(monkeypatch, tmp_path, text_file):
    """Points the download at a local port, and the cache at an empty folder."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
    monkeypatch.setattr(corpus, "NOVEL_SHA256", hashlib.sha256(text_file.read_bytes()).hexdigest())

    def point(port, name=text_file.name):
        monkeypatch.setattr(corpus, "NOVEL_URL", f"http://127.0.0.1:{port}/{name}")

    return point


@pytest.fixture
def port(text_file):
    handler = partial(SimpleHTTPRequestHandler, directory=text_file.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.server_port
        server.shutdown()


def test_novel_is_fetched_once(serve_from, port, text_file):
    expected = replace(load_corpus(text_file), name="timemachine.txt")
    serve_from(port)
    assert load_corpus() == expected
    serve_from(port, "gone.txt")
    assert load_corpus() == expected


def assert_falls_back(cause):
    loaded = load_corpus()
    assert "pydoc_data.topics" in loaded.name
    assert cause in loaded.notice
    assert len(loaded.train) == 10_000


@pytest.mark.parametrize(("name", "cause"), [("gone.txt", "HTTPError"), ("", "wrong checksum")])
def test_wrong_answer_is_neither_used_nor_kept(serve_from, port, tmp_path, name, cause):
    serve_from(port, name)
    assert_falls_back(cause)
    assert not list((tmp_path / "birnn").iterdir())


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_offline(serve_from, monkeypatch, listening):
    monkeypatch.setattr(corpus, "TIMEOUT_SECONDS", 0.05)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        serve_from(server.getsockname()[1])
        assert_falls_back("ReadTimeout" if listening else "Connect")
