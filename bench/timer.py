"""Times whole commands of the program."""

import json
import statistics
import time
from typing import Any

from bench.harness import Bench
from bench.report import with_spread
from bench.sides import BUILD

EXECUTE = ("--execute", "--reason", "benchmark")
# What two timings of the same work differ by on a noisy machine.
SLACK = 1.5
FINE_OR_FOUND_PROBLEMS = (0, 3)

type Seconds = dict[str, list[float]]


class Timer:
    def __init__(self, bench: Bench, store: str, seconds: Seconds) -> None:
        self.bench, self.store, self.seconds = bench, store, seconds

    def lazaret(self, label: str, *words: str, repeats: int = 1) -> Any:
        command = [str(BUILD / "lazaret"), *words, "-b", self.bench.brokers, "--store", self.store, "--output", "json"]
        with self.bench.alone():
            for _ in range(repeats):
                started = time.perf_counter()
                output = self.bench.output_of(command, FINE_OR_FOUND_PROBLEMS)
                self.seconds.setdefault(label, []).append(time.perf_counter() - started)
        return json.loads(output or "null")


def medians(bench: Bench, size: str, seconds: Seconds) -> dict[str, float]:
    """Prints them too."""
    for label, samples in seconds.items():
        bench.report.line(f"{size}, {label}", f"{with_spread([each * 1000 for each in samples])} ms")
    return {label: statistics.median(samples) for label, samples in seconds.items()}
