"""Healthy JSON decoded into a struct, 8 partitions, a trivial handler."""

from bench.data import Data
from bench.harness import Bench
from bench.sides import BARE, LAZARET, SPRING, side, swept

HEALTHY = Data(records=4_000_000)
# Each variant's records, and how many of them Parallel Consumer reads in a few seconds.
VARIANTS = {
    "256B": (HEALTHY, 400_000),
    "1KiB": (Data(records=1_000_000, bytes=1024), 300_000),
    "zipf": (Data(records=4_000_000, zipf=True), 100_000),
    "one-key": (Data(records=4_000_000, keys=1), 3000),
}
SPRING_BATCH = [swept("spring", mode="batch", concurrency=1), side("spring", mode="batch", concurrency=2)]
PARALLEL = [
    side("parallel", concurrency=16, buffer=20_000, batch=100),
    swept("parallel", concurrency=2, buffer=20_000, batch=500),
    swept("parallel", concurrency=16, buffer=20_000),
]


def run(bench: Bench) -> None:
    report = bench.report
    for name, (data, short) in VARIANTS.items():
        if not bench.variant(name):
            continue
        bench.alternate(*((data, each) for each in LAZARET + BARE))
        ours, bare, spring = (bench.measure(data, sides) for sides in (LAZARET, BARE, SPRING))
        batch = bench.measure(data, SPRING_BATCH if data.keys == HEALTHY.keys and not data.zipf else [])
        parallel = bench.measure(data.first(short), PARALLEL)

        report.at_most(f"{name}: CPU / bare's", ours.cpu_ns / bare.cpu_ns, 1.3)
        report.lead(f"{name}: records per CPU-second / Spring's", spring.cpu_ns / ours.cpu_ns, 3)
        if bare.rate < 2 * spring.rate:  # Then the broker is the limit.
            report.at_least(f"{name}: records/s / bare's", ours.rate / bare.rate, 0.9)
            report.note(f"{name}: records/s / Spring's", ours.rate / spring.rate)
        else:
            report.note(f"{name}: records/s / bare's", ours.rate / bare.rate)
            report.lead(f"{name}: records/s / Spring's", ours.rate / spring.rate, 2)
        report.note(f"{name}: records per CPU-second / Spring's batch listener's", batch.cpu_ns / ours.cpu_ns)
        report.lead(f"{name}: records/s / Parallel Consumer's", ours.rate / parallel.rate, 5)
