import json
import re
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx
import pytest
import torch

from birnn import Filler
from birnn.web import create_app


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def test_answers_as_the_command_does(client, run_birnn):
    text = "She op#ned the ____ and went in."
    _, printed, _ = run_birnn("fill", text, "--json", "--gap-char=#", "--top-k=3")
    answer = client.post("/fill", json={"text": text, "gap_char": "#", "top_k": 3})
    assert answer.json() | {"id": "the text:1"} == json.loads(printed)


def test_reviews_as_the_command_does(client, run_birnn):
    lines = ["She opened the d[oo]r.", "He took off his h[ix] and sat [dow]n."]
    _, printed, _ = run_birnn("review", "\n".join(lines), "--json")
    answer = client.post("/review", json={"text": "\r\n".join(lines)}).json()
    assert answer["restorations"][0]["reading"] == "ix"
    for found, line in zip(answer["restorations"], printed.splitlines(), strict=True):
        assert answer["text"][found["start"] : found["end"]] == found["reading"]
        assert all(found[key] == json.loads(line)[key] for key in ("reading", "score", "rivals"))


def test_corrects_as_the_command_does(client, run_birnn):
    text = "“Café?” She opened tbe door.\r\n\r\nHe said nothiug to her.\n"
    _, printed, _ = run_birnn("correct", text, "--json")
    answer = client.post("/correct", json={"text": text}).json()
    assert answer["corrected"] == text.replace("tbe", "the").replace("iug", "ing")
    assert [text[change["start"] : change["end"]] for change in answer["changes"]] == ["b", "u"]
    scores = [c["score"] for line in printed.splitlines() for c in json.loads(line)["changes"]]
    assert [change["score"] for change in answer["changes"]] == scores


@pytest.mark.parametrize("paragraphs", [False, True])
def test_positions_index_the_whole_text(client, paragraphs):
    text = "\ufeff𝔄 😀 He shut the ____.\r\n\r\nno gap\rShe said ____ to him.\n"
    answer = client.post("/fill", json={"text": text, "paragraphs": paragraphs}).json()
    assert answer["text"] == text
    assert [text[gap["start"] : gap["end"]] for gap in answer["gaps"]] == ["____"] * 2
    readings = [gap["candidates"][0]["text"] for gap in answer["gaps"]]
    assert answer["filled"] == text.replace("____", "{}").format(*readings)


def test_ranks_the_callers_readings(client):
    query = {"text": "He took off his ____.", "candidates": ["zebra", "hat"]}
    (gap,) = client.post("/fill", json=query).json()["gaps"]
    assert [candidate["text"] for candidate in gap["candidates"]] == ["hat", "zebra"]


@pytest.mark.parametrize("text", ["", "no gap", "half a pair \ud83d and a ____"])
def test_odd_texts_get_a_result(client, text):
    body, headers = json.dumps({"text": text}), {"content-type": "application/json"}
    assert client.post("/fill", content=body, headers=headers).json()["text"] == text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({}, "text: Field required"),
        ([], "send a JSON object"),
        ({"text": "a ____", "topk": 2}, "topk"),
        ({"text": "a ____", "top_k": 0}, "top-k must be"),
        ({"text": "a ____", "notation": "braille"}, "unknown notation"),
        ({"text": "a ____\nb ____", "candidates": {"0": ["x"]}}, "one line"),
        ({"text": "Мы долго шли по ____ дороге"}, "alphabet"),
        ({"text": "a ____ " * 10_001}, "10,001 gaps"),
    ],
)
def test_bad_requests_get_one_line(client, query, cause):
    response = client.post("/fill", json=query)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_foreign_host_header_is_refused(client):
    assert client.get("/", headers={"host": "birnn.example"}).status_code == 400
    assert client.get("/", headers={"host": "localhost:1"}).status_code == 200


def test_an_oversized_request_is_refused_before_its_body_is_sent(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=20) as connection:
        connection.sendall(
            b"POST /fill HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000001\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_eight_clients_get_the_single_clients_answers(client):
    queries = [{"text": f"It was {n} o'clock, and the ____ was ____ dark."} for n in range(8)]

    def ask(query):
        return client.post("/fill", json=query).json()

    alone = list(map(ask, queries))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, queries * 4)) == alone * 4


def test_a_slow_request_holds_up_no_other():
    others_done = threading.Event()

    class Stalling(Filler):
        def fill_passages(self, passages, *arguments):
            assert passages[0].text != "slow ____" or others_done.wait(30)
            return super().fill_passages(passages, *arguments)

    async def visit():
        transport = httpx.ASGITransport(create_app(Stalling.from_pretrained()))
        async with (
            httpx.AsyncClient(transport=transport, base_url="http://localhost") as client,
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(lambda: client.post("/fill", json={"text": "slow ____"}))
            await anyio.sleep(0.1)
            assert (await client.get("/")).is_success
            assert (await client.post("/fill", json={"text": "a ____"})).is_success
            others_done.set()

    anyio.run(visit)


@pytest.mark.parametrize("cause", ["the client leaves", "the server stops"])
def test_work_that_is_no_longer_wanted_ends(cause):
    read = []

    class Counting(Filler):
        def fill_passages(self, passages, *arguments):
            return super().fill_passages((read.append(p) or p for p in passages), *arguments)

    app = create_app(Counting.from_pretrained(), None, lambda: bool(read) and "server" in cause)
    body = json.dumps({"text": "a ____\n" * 10_000}).encode()
    messages, sent = [{"type": "http.request", "body": body}], []

    async def receive():
        if not (messages or (read and "client" in cause)):
            await anyio.sleep_forever()
        return messages.pop() if messages else {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)

    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/fill", "query_string": b""}
    anyio.run(app, scope | {"headers": headers}, receive, send)
    assert sent[0]["status"] == 503
    assert len(read) <= 2 * min(torch.get_num_threads(), 8) * 256  # two batches for each thread


def test_the_server_knows_the_command_that_started_it(client):
    model = client.get("/page/model").json()
    assert (model["name"], model["command"]) == ("English (bundled)", "birnn serve --lines")


def test_a_port_in_use_is_named(client, run_birnn):
    status, _, said = run_birnn("serve", "--port", client.base_url.port)
    assert status == 1
    assert re.search(r"in use.*--port", said)


def test_without_the_extra_it_gives_the_install_command(monkeypatch, run_birnn):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install '.[web]'" in run_birnn("serve")[2]
