"""100,000 and 1,000,000 cases: each command that works on the store, from collect to purge."""

import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench.harness import Bench
from bench.sides import native
from bench.timer import EXECUTE, SLACK, Seconds, Timer, medians
from tests.support.postgres import postgres_server

SIZES = (100_000, 1_000_000)
KEYS, KEY_STEP = 100_000, 7919  # Those of drivers/cases.cpp.
PAGE_REPEATS = 9


class Round(Timer):
    """One store's life."""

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
        self.lazaret("page: show", "show", late, repeats=PAGE_REPEATS)

    def repair(self, count: int) -> None:
        self.lazaret("fix all", "fix", "--all", "--set", '/currency="EUR"', *EXECUTE)
        plan = self.lazaret("plan all", "redrive", "--all")["plan"]
        self.lazaret("redrive all", "redrive", "--plan", plan, "--rate", "10000000", *EXECUTE)
        self.lazaret("plans", "plans")
        self.lazaret("page: audit", "audit", repeats=PAGE_REPEATS)
        with tempfile.NamedTemporaryFile("w") as processed:
            print(
                "\n".join(f"member-{number * KEY_STEP % KEYS}" for number in range(count)), file=processed, flush=True
            )
            self.lazaret("verify all", "verify", plan, "--processed", processed.name, *EXECUTE)

    def retire(self, other_store: str) -> int:
        """Returns how many cases came through to the other store."""
        self.lazaret("close all", "close", "--all", *EXECUTE)
        with tempfile.TemporaryDirectory() as directory:
            archive = f"{directory}/cases.jsonl"
            self.lazaret("export all", "export", "--state", "closed", "--file", archive)
            self.lazaret("purge all", "purge", "--all", *EXECUTE)
            other = Timer(self.bench, other_store, self.seconds)
            return int(other.lazaret("import all", "import", archive, "--offline", *EXECUTE)["added"])


def measure(bench: Bench, count: int, new_store: Callable[[], str]) -> dict[str, float]:
    origin, quarantine = bench.kafka.topic("orders", 8), bench.kafka.topic("quarantine", 8)
    load = {"mode": "load", "brokers": bench.brokers, "topic": quarantine, "origin": origin, "records": count}
    with bench.alone():
        bench.output_of(native("cases", load))
    seconds: Seconds = {}
    for done in range(bench.choices.rounds):
        one = Round(bench, new_store(), seconds)
        one.lazaret("collect", "collect", "--from", quarantine)
        with bench.alone():
            bare = bench.output_of(native("cases", {"mode": "insert", "from": one.store, "to": new_store()}))
        seconds.setdefault("bare insert", []).append(float(bare))
        one.lazaret("take over", "take-over", quarantine, *EXECUTE)
        one.read()
        one.repair(count)
        if left := count - one.retire(new_store()):
            bench.report.at_most(f"cases of {count:,} that were not verified, closed and archived", left, 0)
        if wrong := abs(bench.length(origin) - count * (done + 1)):
            bench.report.at_most(f"records lost or repeated of {count:,}", wrong, 0)
    for topic in (origin, quarantine):
        bench.kafka.delete_topic(topic)
    del seconds["take over"]
    return medians(bench, f"{count:,} cases", seconds)


def compare(bench: Bench, name: str, new_store: Callable[[], str]) -> None:
    small, large = (measure(bench, bench.scaled(size), new_store) for size in SIZES)
    for size, times in zip(SIZES, (small, large), strict=True):
        share = times["bare insert"] / times["collect"]
        bench.report.at_least(f"{name}, {bench.scaled(size):,}: collect's speed / a bare insert's", share, 0.7)
    pages = max(large[label] / small[label] for label in small if label.startswith("page"))
    bench.report.at_most(f"{name}: a page's time at ten times the cases, worst", pages, SLACK)
    for label in [label for label in small if not label.startswith(("page", "bare"))]:
        bench.report.at_most(f"{name}: {label}, time at ten times the cases", large[label] / small[label], 10 * SLACK)


def run(bench: Bench) -> None:
    if bench.variant("SQLite"):
        with tempfile.TemporaryDirectory() as directory:
            stores: list[Path] = []

            def new_file() -> str:
                # A round needs three, of a gigabyte each.
                for old in stores[:-2]:
                    with contextlib.suppress(FileNotFoundError):
                        old.unlink()
                stores.append(Path(directory) / f"{len(stores)}.db")
                return str(stores[-1])

            compare(bench, "SQLite", new_file)
    # It takes several times as long, so it runs only when it is asked for by name.
    if "PostgreSQL" in bench.choices.variants and bench.variant("PostgreSQL"):
        with postgres_server(durable=True) as server:
            compare(bench, "PostgreSQL", server.create_database)
