"""A handler that waits 10 ms, over 10,000 keys."""

from bench.data import Data
from bench.harness import Bench
from bench.sides import side, swept

WAIT_MS = 10
IN_FLIGHT = 1000
DATA = Data(records=500_000, keys=10_000)
MORE_IN_FLIGHT = {"blocking": 2000, "async": 10_000}


def run(bench: Bench) -> None:
    for mode, more in MORE_IN_FLIGHT.items():
        if not bench.variant(mode):
            continue
        handler = {"mode": mode, "wait_ms": WAIT_MS}
        usual = bench.measure(DATA, [side("lazaret", **handler, concurrency=IN_FLIGHT)])
        # Like the peer's larger buffer, a larger budget lets it look further ahead for keys that are free.
        wide = bench.measure(
            DATA,
            [
                side("lazaret", **handler, concurrency=more),
                swept("lazaret", **handler, concurrency=more, budget_mib=256),
            ],
        )
        parallel = bench.measure(
            DATA,
            [
                side("parallel", **handler, concurrency=IN_FLIGHT, buffer=20_000),
                side("parallel", **handler, concurrency=min(more, 4000), buffer=20_000),
                swept("parallel", **handler, concurrency=more, buffer=100_000),
            ],
        )

        ideal = IN_FLIGHT * 1000 / WAIT_MS
        bench.report.at_least(f"{mode}: records/s / the ideal at {IN_FLIGHT:,} in flight", usual.rate / ideal, 0.95)
        bench.report.lead(f"{mode}: records/s / Parallel Consumer's", max(usual.rate, wide.rate) / parallel.rate, 2)
