"""W1 with 5% failing once and retried after 1 s."""

from bench.data import Data
from bench.harness import Bench
from bench.sides import LAZARET, side, swept
from bench.workloads.w1 import HEALTHY

FLAKY = Data(records=500_000, flaky=True)
DELAY_SECONDS = 1
SPRING = [
    side("spring-retry", concurrency=2),
    swept("spring-retry", concurrency=1),
    swept("spring-retry", concurrency=4),
]
PARALLEL = [
    side("parallel", concurrency=4, buffer=100_000),
    swept("parallel", concurrency=16, buffer=100_000),
    swept("parallel", concurrency=4, buffer=500_000),
]


def run(bench: Bench) -> None:
    print(" healthy")
    healthy = bench.measure(HEALTHY, LAZARET)
    print(" failing")
    ours, spring, parallel = (bench.measure(FLAKY, sides) for sides in (LAZARET, SPRING, PARALLEL))

    bench.report.lead("records per CPU-second / Spring's, which breaks key order", spring.cpu_ns / ours.cpu_ns, 3)
    bench.report.lead("records per CPU-second / Parallel Consumer's", parallel.cpu_ns / ours.cpu_ns, 3)
    records = bench.scaled(FLAKY.records)
    floor = max(records / healthy.rate, ours.longest_chain * DELAY_SECONDS)
    drained = records / ours.rate
    bench.report.at_most(
        f"time to drain / {floor:.3g} s, the longer of W1's and one key's delays", drained / floor, 1.2
    )
