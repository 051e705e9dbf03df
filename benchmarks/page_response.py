"""Time the page in Chromium: its first results for a file, and how soon Stop frees the server.

    python benchmarks/page_response.py FILE [--model DIR] [--runs 5]

The server is free once it has used no processor time for 0.2 s, which is not counted.
"""

import argparse
import shutil
import statistics
import time
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright
from server_load import serving

QUIET_SECONDS = 0.2
ANSWERED = "#lines :is(.proposed, .open)"


def time_until_idle(server: psutil.Process, start: float) -> float:
    used, last_busy = 0.0, start
    while time.perf_counter() - last_busy < QUIET_SECONDS:
        if (now := sum(server.cpu_times()[:2])) > used + 0.015:  # its event loop always ticks
            used, last_busy = now, time.perf_counter()
        time.sleep(0.01)
    return last_busy - start


def measure(page: Page, server: psutil.Process, file: Path, wait: float) -> tuple[float, float]:
    page.wait_for_selector("#text:enabled")
    start = time.perf_counter()
    page.set_input_files("#file", file)
    page.wait_for_function("marks => document.querySelector(marks)", arg=ANSWERED)
    first = time.perf_counter() - start
    time.sleep(wait)
    start = time.perf_counter()
    page.evaluate("document.getElementById('stop').click()")
    return first, time_until_idle(server, start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    model = ["--model", options.model] if options.model else []
    with serving(*model) as (url, pid), sync_playwright() as playwright:
        browser, times = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        for run in range(options.runs):
            with browser.new_page(bypass_csp=True) as page:
                page.goto(url)
                times.append(measure(page, psutil.Process(pid), options.file, 1 + 0.37 * run))
    for name, taken in zip(
        ("first results", "free after Stop"), zip(*times, strict=True), strict=True
    ):
        print(f"{name}: median {statistics.median(taken):.2f} s, worst {max(taken):.2f} s")


if __name__ == "__main__":
    main()
