"""The console in Chromium, on 1,000,000 cases: the time until each page shows its data, and frames while scrolling."""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from bench.harness import Bench
from bench.report import figure
from bench.workloads.api import SIZES, serving
from tests.support.browser import Visitors, chromium
from tests.support.processes import Processes

REPEATS = 5
SCROLLED_ROWS = 3000
# Gives the milliseconds of each frame, at two rows a frame.
SCROLL = """async (rows) => {
  const row = document.querySelector("[role=rowgroup] [role=row]").offsetHeight;
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); scrollY < rows * row; ) {
    scrollBy(0, 2 * row);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""
SHOWN_AT = """async (selector) => {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  return performance.now();
}"""


def load_pages(bench: Bench, page: Any, cause: str, case: str) -> None:
    row = "[role=rowgroup] [role=row]"
    pages = {
        "overview": ("/", ".chart"),
        "causes": ("/causes", "tbody tr"),
        "a cause": (f"/causes/{cause}", row),
        "cases": ("/cases", row),
        "a case": (f"/cases/{case}", "pre"),
    }
    for label, (path, selector) in pages.items():
        times = []
        for _ in range(REPEATS):
            page.goto(path, wait_until="commit")
            times.append(page.evaluate(SHOWN_AT, selector))
        bench.report.line(label, f"{figure(times[0])} ms, then {figure(statistics.median(times[1:]))} ms")


def scroll(bench: Bench, page: Any) -> None:
    page.goto("/cases")
    page.get_by_role("rowgroup").wait_for()
    started = time.perf_counter()
    frames = page.evaluate(SCROLL, bench.scaled(SCROLLED_ROWS))
    rate, worst = len(frames) / (time.perf_counter() - started), statistics.quantiles(frames, n=100)[98]
    bench.report.line("scrolling", f"{figure(rate)} frames a second; 99% within {figure(worst)} ms")


def run(bench: Bench) -> None:
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        processes = stack.enter_context(contextlib.closing(Processes(directory)))
        site = stack.enter_context(serving(bench, bench.scaled(SIZES[-1]), str(directory / "cases.db"), processes))
        page = Visitors(stack.enter_context(chromium())).signed_in(site)
        [case] = site.client().get("/cases", limit=1)["items"]
        load_pages(bench, page, case["cause"], case["id"])
        scroll(bench, page)
