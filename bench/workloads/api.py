"""The REST API at 100,000 and 1,000,000 cases: the time of each route, on a new connection."""

import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.harness import Bench
from bench.report import figure
from bench.sides import native
from scripts.host import DevError
from tests.support.api import CHANGE, Site
from tests.support.desk import Desk
from tests.support.postgres import postgres_server
from tests.support.processes import Processes
from tests.support.stage import peak_megabytes

SIZES = (100_000, 1_000_000)
REPEATS = 9
# What two timings of a millisecond differ by on a noisy machine.
SLACK = 2


class Caller:
    def __init__(self, bench: Bench, site: Site, count: int) -> None:
        self.bench, self.client, self.count = bench, site.client("admin"), count
        self.medians: dict[str, float] = {}

    def ask(self, label: str, target: str, body: dict[str, Any] | None = None, repeats: int = REPEATS) -> Any:
        seconds = []
        for _ in range(repeats):
            started = time.perf_counter()
            reply = self.client.fetch("GET" if body is None else "POST", f"/api/v1/{target}", body and json.dumps(body))
            seconds.append(time.perf_counter() - started)
            if reply.status != 200:
                raise DevError(f"{target} answered {reply.status}: {reply.body[:500]}")
        self.medians[label] = statistics.median(seconds)
        again = f", then {figure(statistics.median(seconds[1:]) * 1000)} ms" if repeats > 1 else ""
        self.bench.report.line(f"{self.count:,} cases, {label}", f"{figure(seconds[0] * 1000)} ms{again}")
        return reply.json if reply.headers.get_content_type() == "application/json" else None

    def read(self) -> None:
        for path in ("overview", "series", "counts"):
            self.ask(f"page: {path}", path)
        cause = self.ask("page: causes", "causes")["items"][0]["id"]
        self.ask("page: counts of a cause", f"counts?cause={cause}")
        late = self.ask("page: newest cases", "cases?newest=true")["next"]
        for label, query in ("last", f"after={late}"), ("by cause", f"cause={cause}"), ("by key", "key=member-0"):
            self.ask(f"page: cases, {label}", f"cases?state=open&{query}")
        self.ask("page: a case", f"cases/{late}")
        self.ask("page: its payload", f"cases/{late}/payload")
        self.ask("search all values", "cases?text=absent", repeats=1)
        self.ask("export a tenth", f"export?cause={cause}", repeats=1)
        self.repair(late, cause)

    def repair(self, case: str, cause: str) -> None:
        edit = {"set": ['/currency="EUR"']} | CHANGE
        self.ask("fix one", "fix", {"case": [case]} | edit, repeats=1)
        plan = self.ask("plan one", "plans", {"case": [case]}, repeats=1)["result"]["plan"]
        self.ask("page: cases, by plan", f"cases?in_plan={plan}")
        self.ask("discard one", "discard", {"case": [case]} | CHANGE, repeats=1)
        self.ask("fix a tenth", "fix", {"cause": cause} | edit, repeats=1)
        plan = self.ask("plan a tenth", "plans", {"cause": cause}, repeats=1)["result"]["plan"]
        self.ask("that plan's progress", f"plans/{plan}")
        for path in ("audit", "alerts", "partitions", "session"):
            self.ask(f"page: {path}", path)


@contextlib.contextmanager
def serving(bench: Bench, count: int, store: str, processes: Any) -> Iterator[Site]:
    """A server whose store holds that many cases."""
    origin, quarantine = bench.kafka.topic("orders", 8), bench.kafka.topic("quarantine", 8)
    load = {"mode": "load", "brokers": bench.brokers, "topic": quarantine, "origin": origin, "records": count}
    desk, group = Desk(processes, store, bench.brokers), bench.new_group()
    bench.kafka.commit(group, origin, 0)
    with bench.alone():
        bench.output_of(native("cases", load))
        desk.run("collect", "--from", quarantine, timeout=600)
        site = Site(desk, "--group", group, "--interval", "10s")
        while "lazaret_cases{" not in site.stranger.fetch("GET", "/metrics").body.decode() and site.process.running:
            time.sleep(0.1)
        yield site
        site.process.stop()
    for topic in (origin, quarantine):
        bench.kafka.delete_topic(topic)


def measure(bench: Bench, count: int, store: str, processes: Any) -> dict[str, float]:
    with serving(bench, count, store, processes) as site:
        caller = Caller(bench, site, count)
        caller.read()
        bench.report.line(f"{count:,} cases, the server's peak memory", f"{peak_megabytes(site.process):.0f} MiB")
    return caller.medians


def compare(bench: Bench, name: str, stores: list[str], processes: Any) -> None:
    small, large = (
        measure(bench, bench.scaled(size), store, processes) for size, store in zip(SIZES, stores, strict=True)
    )
    worst = max(large[label] / small[label] for label in small if label.startswith("page"))
    bench.report.at_most(f"{name}: a page's time at ten times the cases, worst", worst, SLACK)


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as directory, contextlib.closing(Processes(Path(directory))) as processes:
        if bench.variant("SQLite"):
            compare(bench, "SQLite", [f"{directory}/{size}.db" for size in SIZES], processes)
        # It takes several times as long, so it runs only when it is asked for by name.
        if "PostgreSQL" in bench.choices.variants and bench.variant("PostgreSQL"):
            with postgres_server(durable=True) as server:
                compare(bench, "PostgreSQL", [server.create_database() for _ in SIZES], processes)
