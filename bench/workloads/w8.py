"""100,000 and 1,000,000 cases: collect, list, filter, causes, bulk fix, plan and redrive."""

import contextlib
import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.harness import Bench
from bench.report import with_spread
from bench.sides import BUILD, native
from tests.support.postgres import postgres_server

SIZES = (100_000, 1_000_000)
PAGE_REPEATS = 9
EXECUTE = ("--execute", "--reason", "benchmark")
LINEAR = ("collect", "causes", "search all values", "fix all", "plan all", "redrive all")
# What two timings of the same work differ by on a noisy machine.
SLACK = 1.5

type Seconds = dict[str, list[float]]


class Round:
    """One store's life, through the command line. Each figure is a whole process."""

    def __init__(self, bench: Bench, store: str, seconds: Seconds) -> None:
        self.bench, self.store, self.seconds = bench, store, seconds

    def lazaret(self, label: str, *words: str, repeats: int = 1) -> Any:
        command = [str(BUILD / "lazaret"), *words, "-b", self.bench.brokers, "--store", self.store, "--output", "json"]
        with self.bench.alone():
            for _ in range(repeats):
                started = time.perf_counter()
                output = self.bench.output_of(command)
                self.seconds[label].append(time.perf_counter() - started)
        return json.loads(output)

    def read(self) -> None:
        cause = self.lazaret("causes", "causes")[0]["id"]
        self.lazaret("search all values", "cases", "--text", "absent")
        late = self.lazaret("page: newest", "cases", "--newest", "--limit", "100", repeats=PAGE_REPEATS)[-1]["id"]
        pages = {
            "first": [],
            "last": ["--after", late],
            "by cause": ["--cause", cause],
            "by key": ["--key", "member-0"],
        }
        for label, words in pages.items():
            self.lazaret(f"page: {label}", "cases", "--state", "open", "--limit", "50", *words, repeats=PAGE_REPEATS)

    def repair(self) -> None:
        self.lazaret("fix all", "fix", "--all", "--set", '/currency="EUR"', *EXECUTE)
        plan = self.lazaret("plan all", "redrive", "--all")["plan"]
        self.lazaret("redrive all", "redrive", "--plan", plan, "--rate", "10000000", *EXECUTE)


def measure(bench: Bench, count: int, new_store: Callable[[], str]) -> dict[str, float]:
    origin, quarantine = bench.kafka.topic("orders", 8), bench.kafka.topic("quarantine", 8)
    load = {"mode": "load", "brokers": bench.brokers, "topic": quarantine, "origin": origin, "records": count}
    with bench.alone():
        bench.output_of(native("cases", load))
    seconds: Seconds = defaultdict(list)
    for done in range(bench.choices.rounds):
        one = Round(bench, new_store(), seconds)
        one.lazaret("collect", "collect", "--from", quarantine)
        with bench.alone():
            bare = bench.output_of(native("cases", {"mode": "insert", "from": one.store, "to": new_store()}))
        seconds["bare insert"].append(float(bare))
        one.lazaret("take over", "take-over", quarantine, *EXECUTE)
        one.read()
        one.repair()
        if wrong := abs(bench.length(origin) - count * (done + 1)):
            bench.report.at_most(f"records lost or repeated of {count:,}", wrong, 0)
    for topic in (origin, quarantine):
        bench.kafka.delete_topic(topic)
    del seconds["take over"]
    for label, samples in seconds.items():
        bench.report.line(f"{count:,} cases, {label}", f"{with_spread([each * 1000 for each in samples])} ms")
    return {label: statistics.median(samples) for label, samples in seconds.items()}


def compare(bench: Bench, name: str, new_store: Callable[[], str]) -> None:
    small, large = (measure(bench, bench.scaled(size), new_store) for size in SIZES)
    for size, times in zip(SIZES, (small, large), strict=True):
        share = times["bare insert"] / times["collect"]
        bench.report.at_least(f"{name}, {bench.scaled(size):,}: collect's speed / a bare insert's", share, 0.7)
    pages = max(large[label] / small[label] for label in small if label.startswith("page"))
    bench.report.at_most(f"{name}: a page's time at ten times the cases, worst", pages, SLACK)
    for label in LINEAR:
        bench.report.at_most(f"{name}: {label}, time at ten times the cases", large[label] / small[label], 10 * SLACK)


def run(bench: Bench) -> None:
    if bench.variant("SQLite"):
        with tempfile.TemporaryDirectory() as directory:
            stores: list[Path] = []

            def new_file() -> str:
                # A round needs two at once, of a gigabyte each.
                for old in stores[:-1]:
                    with contextlib.suppress(FileNotFoundError):
                        old.unlink()
                stores.append(Path(directory) / f"{len(stores)}.db")
                return str(stores[-1])

            compare(bench, "SQLite", new_file)
    # It takes several times as long, so it runs only when it is asked for by name.
    if "PostgreSQL" in bench.choices.variants and bench.variant("PostgreSQL"):
        with postgres_server(durable=True) as server:
            compare(bench, "PostgreSQL", server.create_database)
