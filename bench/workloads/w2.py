"""W1 with 1% poison, half undecodable and half rejected."""

from dataclasses import replace

from bench.harness import Bench
from bench.sides import LAZARET, side, swept
from bench.workloads.w1 import HEALTHY

POISONED = replace(HEALTHY, poisoned=True)
SPRING_POISONED = POISONED.first(1_000_000)
SPRING = [side("spring", concurrency=4), side("spring", concurrency=8), swept("spring", concurrency=2)]


def run(bench: Bench) -> None:
    bench.alternate((HEALTHY, LAZARET[0]), (POISONED, LAZARET[0]))
    print(" healthy")
    healthy = bench.measure(HEALTHY, LAZARET)
    print(" poisoned")
    ours = bench.measure(POISONED, LAZARET)
    spring = bench.measure(SPRING_POISONED, SPRING)

    bench.report.lead("records/s / Spring's with a dead-letter topic", ours.rate / spring.rate, 10)
    bench.report.note("records per CPU-second / Spring's", spring.cpu_ns / ours.cpu_ns)
    bench.report.at_least("records/s / our own without poison", ours.rate / healthy.rate, 0.85)
