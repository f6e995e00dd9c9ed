"""Peak memory in W1 to W3, and with a million waiting records."""

import json
import math

from bench.data import Data
from bench.harness import Bench, DriverError, DriverTooSlowError
from bench.sides import BARE, LAZARET, Side, side
from bench.workloads import w1, w2, w3

HEAPS_MIB = (32, 64, 128, 256)
SPEED_KEPT = 0.9


def smallest_peak_mib(bench: Bench, data: Data, spring: Side) -> float:
    """The peak at the smallest heap that keeps the speed of a large one."""
    roomy = bench.measure(data, [spring])
    for heap in HEAPS_MIB:
        tight = side(spring.name, **spring.settings, heap=heap)
        try:
            result = bench.measure(data, [tight])
        except DriverTooSlowError:
            bench.report.line(tight.label, "did not finish")
            continue
        except DriverError as error:
            if "OutOfMemoryError: " not in str(error):
                raise
            bench.report.line(tight.label, "out of memory")
            continue
        if result.rate >= SPEED_KEPT * roomy.rate:
            return result.peak_mib
    return roomy.peak_mib


def waiting_peak_mib(bench: Bench) -> float:
    """The first record of a key is put off for an hour, and the others wait behind it."""
    stuck = side("lazaret", mode="stuck")
    if not bench.chosen([stuck]):
        return math.nan
    data = Data(records=bench.scaled(1_000_000), keys=1)
    bench.preload(data)
    with bench.alone():
        peak = float(json.loads(bench.output_of(bench.command(stuck, data.settings() | {"rounds": 1})))["peak_mib"])
    bench.report.line(stuck.label, f"{peak:.0f} MiB")
    return peak


def run(bench: Bench) -> None:
    variants = {
        "W1": (w1.HEALTHY, w1.HEALTHY, side("spring", concurrency=2)),
        "W2": (w2.POISONED, w2.SPRING_POISONED, w2.SPRING[0]),
        "W3": (w3.FLAKY, w3.FLAKY, w3.SPRING[0]),
    }
    for name, (data, springs_data, spring) in variants.items():
        if bench.variant(name):
            ours, bare = bench.measure(data, LAZARET).peak_mib, bench.measure(w1.HEALTHY, BARE).peak_mib
            bench.report.at_most(f"in {name}: MiB more than bare", ours - bare, 32)
            theirs = smallest_peak_mib(bench, springs_data, spring)
            bench.report.lead(f"in {name}: Spring's memory / ours", theirs / ours, 2)
    if bench.variant("waiting"):
        bench.report.at_most("MiB with a million waiting records", waiting_peak_mib(bench), 256)
