"""The commands that read Kafka, on 100,000 and 1,000,000 records of which a tenth wait or are set aside."""

import json
import tempfile
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.sides import side
from bench.timer import EXECUTE, SLACK, Seconds, Timer, medians

SIZES = (100_000, 1_000_000)


def on_a_foreign_group(bench: Bench, timer: Timer, data: Data, scratch: Path) -> None:
    group = bench.new_group()
    source = ("--group", group, "--topic", data.topic)
    ends = bench.kafka.ends(data.topic)
    for partition, end in ends.items():
        bench.kafka.commit(group, data.topic, end, partition)
    processed = scratch / "processed.txt"
    processed.write_text("".join(f"{number}\n" for number in range(data.records)))

    timer.lazaret("lag", "lag", "--group", group)
    timer.lazaret("doctor", "doctor", "--group", group, "--for", "0")
    timer.lazaret("trace a key", "trace", *source, "--key", "member-7")
    timer.lazaret("trace a business key", "trace", *source, "--business-key", "/id", "--business", "7")
    timer.lazaret("reconcile", "reconcile", *source, "--business-key", "/id", "--processed", str(processed))
    bench.kafka.commit(group, data.topic, 0)
    where = ("--partition", "0", "--through", str(data.records // 10 - 1))
    timer.lazaret("isolate", "isolate", *source, *where, "--quarantine-topic", "{topic}.{group}.quarantine", *EXECUTE)


def on_waiting_records(bench: Bench, timer: Timer, data: Data) -> None:
    with bench.alone():
        output = bench.output_of(bench.command(side("lazaret", mode="stuck"), data.settings() | {"rounds": 1}))
    source = ("--group", json.loads(output)["group"], "--topic", data.topic)
    timer.lazaret("waiting", "waiting", *source)
    timer.lazaret("waiting --retry-now", "waiting", *source, "--retry-now", *EXECUTE)
    quarantine = ("--quarantine-topic", "{topic}.{group}.quarantine")
    timer.lazaret("waiting --quarantine-now", "waiting", *source, *quarantine, "--quarantine-now", *EXECUTE)


def measure(bench: Bench, records: int) -> dict[str, float]:
    healthy, waiting = Data(records=records), Data(records=records // 10, keys=10)
    bench.preload(healthy)
    bench.preload(waiting)
    seconds: Seconds = {}
    for _ in range(bench.choices.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            timer = Timer(bench, f"{scratch}/cases.db", seconds)
            on_a_foreign_group(bench, timer, healthy, Path(scratch))
            on_waiting_records(bench, timer, waiting)
    return medians(bench, f"{records:,} records", seconds)


def run(bench: Bench) -> None:
    small, large = (measure(bench, bench.scaled(size)) for size in SIZES)
    for label in small:
        bench.report.at_most(f"{label}, time at ten times the records", large[label] / small[label], 10 * SLACK)
