"""One pass of `serve` over 200 groups on 2,000 partitions, and over ten times the groups."""

import contextlib
import re
import statistics
import tempfile
import time
from pathlib import Path

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from bench.harness import Bench
from bench.report import with_spread
from bench.sides import BUILD
from tests.support.outside import get, listening
from tests.support.processes import Processes

TOPICS = 20
PARTITIONS = 100
PASSES = 7
INTERVAL = 1.0


def commit_everywhere(bench: Bench, topics: list[str], count: int) -> list[str]:
    """Each group reads one whole topic."""
    groups = [bench.new_group() for _ in range(count)]
    for index, group in enumerate(groups):
        offsets = [TopicPartition(topics[index % TOPICS], partition, 0) for partition in range(PARTITIONS)]
        bench.kafka.admin.alter_consumer_group_offsets([ConsumerGroupTopicPartitions(group, offsets)])[group].result()
    return groups


def measure(bench: Bench, groups: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Processes(Path(scratch))) as processes:
        flags = ["-b", bench.brokers, "--store", f"{scratch}/cases.db", "--listen", "127.0.0.1:0"]
        flags += ["--interval", f"{INTERVAL}s", *(word for group in groups for word in ("--group", group))]
        server = processes.start(BUILD / "lazaret", "serve", *flags)
        address = listening(server)
        seconds = []
        for _ in range(PASSES):
            time.sleep(INTERVAL)
            text = get(address, "/metrics")
            seconds.append(float(re.findall(r'duration_seconds{duty="watching"} (\S+)', text)[0]))
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    rows = text.count("lazaret_consumergroup_lag{")
    bench.report.line(f"{rows} rows", f"{with_spread([1000 * each for each in seconds])} ms, {int(peak) >> 10} MiB")
    return statistics.median(seconds)


def run(bench: Bench) -> None:
    topics = [bench.kafka.topic("watched", PARTITIONS) for _ in range(TOPICS)]
    for count in (200, 2000):
        if not bench.variant(str(count)):
            continue
        groups = commit_everywhere(bench, topics, bench.scaled(count))
        with bench.alone():
            bench.report.note("milliseconds a group", 1000 * measure(bench, groups) / len(groups))
        for deleted in bench.kafka.admin.delete_consumer_groups(groups).values():
            deleted.result()
