"""The delay of healthy records at 8,200 records/s over 32 partitions, with and without 1% poison."""

import math
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.report import with_spread
from bench.sides import Side, side

RATE = 8200
# Long enough to start, join, catch up and warm the JIT. Its records are not counted.
SETTLE_SECONDS = {"lazaret": 3, "spring": 12}
ROUND_SECONDS = 3


def delays_ms(bench: Bench, consumer: Side, data: Data) -> list[float]:
    """From just before each record was produced until it was handled. Negative for poison."""
    topic = bench.kafka.topic("bench-live", data.partitions)
    with tempfile.NamedTemporaryFile() as file, bench.alone():
        settings = data.settings() | {"topic": topic}
        command = bench.command(consumer, settings | {"delays": file.name, "rounds": 1, "warmup": 0})
        with subprocess.Popen(bench.load_command(settings | {"rate": RATE})):
            output = bench.output_of(command)
        bench.passes(consumer, data, topic, output)
        return [int(line) / 1000 for line in Path(file.name).read_text().split()]


def p99_ms(bench: Bench, consumer: Side, poisoned: bool) -> float:
    if not bench.chosen([consumer]):
        return math.nan
    skipped, window = bench.scaled(SETTLE_SECONDS[consumer.name] * RATE), bench.scaled(ROUND_SECONDS * RATE)
    data = Data(records=skipped + window * bench.choices.rounds, partitions=32, poisoned=poisoned)
    delays = delays_ms(bench, consumer, data)
    rounds = [
        statistics.quantiles([delay for delay in delays[first : first + window] if delay >= 0], n=100)
        for first in range(skipped, data.records, window)
    ]
    p50, p99 = ([cuts[index] for cuts in rounds] for index in (49, 98))
    label = f"{consumer.label}, {'with' if poisoned else 'without'} poison"
    bench.report.line(label, f"p50 {with_spread(p50)} ms, p99 {with_spread(p99)} ms")
    return statistics.median(p99)


def run(bench: Bench) -> None:
    ours, ours_poisoned = (p99_ms(bench, side("lazaret"), poisoned) for poisoned in (False, True))
    spring, spring_poisoned = (p99_ms(bench, side("spring", concurrency=2), poisoned) for poisoned in (False, True))

    bench.report.note("p99 ms without poison", ours)
    bench.report.at_most("p99 ms with poison", ours_poisoned, max(1.2 * ours, ours + 2))
    bench.report.note("Spring's p99 ms without poison", spring)
    bench.report.note("Spring's p99 ms with poison", spring_poisoned)
