"""1, 2 and 4 `lazaret run` processes of one group, in front of an endpoint that waits 20 ms."""

import contextlib
import time

from bench.data import Data
from bench.harness import Bench
from bench.runner import counters, endpoint, new_tally, run_command, running
from tests.support.waiting import wait_until

DATA = Data(records=1_000_000)
WAIT_MS = 20
CONCURRENCY = 100
SETTLE_SECONDS = 2
WINDOW_SECONDS = 3


def rate(bench: Bench, data: Data, processes: int) -> float:
    """Once each process has its partitions."""
    group = bench.new_group()
    with bench.alone(), new_tally() as tally, endpoint(tally, WAIT_MS) as url, contextlib.ExitStack() as stack:
        command = run_command(bench, data.topic, "--to", url, "--concurrency", str(CONCURRENCY), group=group)
        for _ in range(processes):
            stack.enter_context(running(command))
        wait_until(lambda: bench.owners(group) == processes, f"{processes} members with partitions")
        time.sleep(SETTLE_SECONDS)
        before = counters(tally)
        time.sleep(WINDOW_SECONDS)
        after = counters(tally)
    per_second = (after.handled - before.handled) / (after.last_micros - before.last_micros) * 1e6
    counts = f"repeated {after.repeated}, out of order {after.out_of_order}"
    bench.report.line(f"processes={processes}", f"{per_second:,.0f} records/s, {counts}")
    if broken := after.repeated + after.out_of_order:
        bench.report.at_most(f"{processes} processes: records repeated or out of order", broken, 0)
    return per_second


def run(bench: Bench) -> None:
    bench.preload(DATA)
    one = rate(bench, DATA, 1)
    for processes in (2, 4):
        bench.report.note(f"{processes} processes: records/s / one's", rate(bench, DATA, processes) / one)
