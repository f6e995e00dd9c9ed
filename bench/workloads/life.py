"""What `lazaret run` costs when idle, how soon it starts, and how long records wait when partitions change hands."""

import contextlib
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.runner import (
    counters,
    cpu_seconds,
    endpoint,
    forget_longest_delay,
    new_tally,
    peak_mib,
    run_command,
    running,
)
from tests.support.waiting import wait_until

IDLE_SECONDS = 12
LIVE_RATE = 1000
LIVE_SECONDS = 120  # At most.
# The shared broker's own under KIP-848. A killed member's partitions cannot move sooner.
SESSION_MS = 6000
PROTOCOLS = {"classic": f"session.timeout.ms={SESSION_MS}", "kip-848": "group.protocol=consumer"}


def start_and_idle(bench: Bench, partitions: int) -> None:
    """The first start creates the retry log and the quarantine topic."""
    topic, group = bench.kafka.topic("bench-idle", partitions), bench.new_group()
    with bench.alone():
        for start in ("first start", "restart"):
            data = Data(records=10 * partitions, partitions=partitions)
            bench.output_of(bench.load_command(data.settings() | {"topic": topic}))
            with new_tally() as tally, endpoint(tally) as url:
                began = time.time()
                with running(run_command(bench, topic, "--to", url, group=group)) as process:
                    wait_until(lambda: counters(tally).handled == data.records, "every record")  # noqa: B023
                    taken = counters(tally).last_micros / 1e6 - began
                    bench.report.note(f"{partitions} partitions, {start}: seconds until all are served", taken)
                    if start == "restart":
                        note_idle(bench, process.pid, f"{partitions} partitions, idle")
                    stopping = time.time()
        bench.report.note(f"{partitions} partitions: seconds to stop", time.time() - stopping)


def note_idle(bench: Bench, pid: int, label: str) -> None:
    before = cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    bench.report.note(f"{label}: % of a core", (cpu_seconds(pid) - before) / IDLE_SECONDS * 100)
    bench.report.note(f"{label}: MiB", peak_mib(pid))


@contextlib.contextmanager
def longest_delay(bench: Bench, tally: Path, group: str, label: str, owners: int) -> Iterator[None]:
    """From the change in the body until the group has this many owners, and has caught up."""
    forget_longest_delay(tally)
    yield
    wait_until(lambda: bench.owners(group) == owners, f"{owners} members with partitions")
    time.sleep(2)
    bench.report.note(f"{label}: a record's longest delay, seconds", counters(tally).longest_delay_micros / 1e6)


def take_over(bench: Bench, protocol: str) -> None:
    data = Data(records=LIVE_RATE * LIVE_SECONDS)
    topic, group = bench.kafka.topic("bench-live", data.partitions), bench.new_group()
    with bench.alone(), new_tally() as tally, endpoint(tally) as url, contextlib.ExitStack() as stack:

        def join() -> subprocess.Popen[bytes]:
            flags = ["--to", url, "-X", PROTOCOLS[protocol]]
            return stack.enter_context(running(run_command(bench, topic, *flags, group=group)))

        stack.enter_context(running(bench.load_command(data.settings() | {"topic": topic, "rate": LIVE_RATE})))
        first = join()
        wait_until(lambda: counters(tally).handled > 2 * LIVE_RATE, "the first member to catch up")
        with longest_delay(bench, tally, group, f"{protocol}, a member joins", owners=2):
            second = join()
        with longest_delay(bench, tally, group, f"{protocol}, a member stops", owners=1):
            first.terminate()
            first.wait()
        join()
        wait_until(lambda: bench.owners(group) == 2, "a second member")
        time.sleep(2)
        with longest_delay(bench, tally, group, f"{protocol}, a member is killed", owners=1):
            second.kill()


def run(bench: Bench) -> None:
    for partitions in (8, 500):
        if bench.variant(f"{partitions}p"):
            start_and_idle(bench, partitions)
    for protocol in PROTOCOLS:
        if bench.variant(protocol):
            take_over(bench, protocol)
