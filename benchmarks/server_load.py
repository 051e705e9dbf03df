"""Start `birnn serve`, and ask it from one client and then from eight at once. Linux only.

    python benchmarks/server_load.py CLOZE.tsv [--seconds 60]

Each line of CLOZE.tsv begins with a sentence that holds a blank.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import httpx

CLIENTS = 8


@contextmanager
def serving(*options: str) -> Iterator[tuple[str, int]]:
    """A server's address and process id."""
    command = [sys.executable, "-m", "birnn", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            urls = (url for line in server.stderr for url in re.findall(r"http://\S+", line))
            yield next(urls), server.pid
        finally:
            server.terminate()


def ask(client: httpx.Client, text: str) -> tuple[dict, float]:
    start = time.perf_counter()
    answer = client.post("/fill", json={"text": text}).raise_for_status().json()
    return answer, time.perf_counter() - start


def measure(client: httpx.Client, pid: int, texts: list[str], seconds: float) -> None:
    alone = {text: ask(client, text) for text in texts}
    print(f"one client: median {statistics.median(t for _, t in alone.values()) * 1e3:.1f} ms")
    end = time.monotonic() + seconds

    def visit(number: int) -> list[tuple[bool, float]]:
        outcomes, turns = [], cycle(texts[number::CLIENTS])
        while time.monotonic() < end:
            answer, taken = ask(client, text := next(turns))
            outcomes.append((answer == alone[text][0], taken))
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as pool:
        visits, memory = pool.map(visit, range(CLIENTS)), []
        for _ in range(6):
            time.sleep(seconds / 6)
            status = Path(f"/proc/{pid}/status").read_text()
            memory.append(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024)
        same, times = zip(*(outcome for outcomes in visits for outcome in outcomes), strict=True)
    print(f"{CLIENTS} clients: {len(same):,} answers, {same.count(False)} unlike one client's")
    print(f"median {statistics.median(times) * 1e3:.1f} ms; the server's MiB over time: {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cloze", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    texts = [line.split("\t")[0] for line in options.cloze.read_text("utf-8").splitlines()[:400]]
    with serving() as (url, pid), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        measure(client, pid, texts, options.seconds)


if __name__ == "__main__":
    main()
