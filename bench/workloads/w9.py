"""W1 and W2 on RocketMQ."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.results import Pass, Result, describe
from bench.sides import Side, side, swept
from scripts.server import LONG_LIVED
from tests.support.rocketmq import Message, RocketMQ, private_rocketmq

HEALTHY = Data(records=500_000)
VARIANTS = {"256B": HEALTHY, "1KiB": Data(records=200_000, bytes=1024), "poison": replace(HEALTHY, poisoned=True)}
BROKER = {
    "flushDiskType": "ASYNC_FLUSH",
    "autoCreateSubscriptionGroup": "true",
    "defaultMessageRequestMode": "POP",
}
# A broker hands out 32 messages at a time. It can be set to give a pull more, but never a POP.
LARGE_PULLS = {"maxTransferCountOnMessageInMemory": 1024, "maxTransferBytesOnMessageInMemory": 4 << 20}
WARM_UP_SECONDS = 24  # This client's passes keep getting cheaper for longer than Kafka's.
LAZARET = [side("lazaret")]
USUAL = [
    side("rocketmq", mode="pull", concurrency=1, batch=32, ahead=20_000),
    swept("rocketmq", mode="pull", concurrency=1, batch=32, ahead=1000),
    swept("rocketmq", mode="pull", concurrency=4, batch=32, ahead=20_000),
    side("rocketmq", mode="pop", concurrency=2, batch=32, ahead=4096),
]
# Large pulls outrun the listener, and the collector then has to copy all that waits.
LARGE = [
    side("rocketmq", mode="pull", concurrency=1, batch=256, ahead=1000),
    swept("rocketmq", mode="pull", concurrency=1, batch=1024, ahead=1000),
    swept("rocketmq", mode="pull", concurrency=4, batch=256, ahead=20_000),
]


def copy_from_kafka(bench: Bench, data: Data, rocketmq: RocketMQ) -> str:
    bench.preload(data)
    topic: str = rocketmq.topic(queues=data.partitions)
    with bench.alone():
        records = bench.kafka.read(data.topic)
        for queue in range(data.partitions):
            messages = [Message(each.value, keys=each.key.decode()) for each in records if each.partition == queue]
            rocketmq.send(topic, *messages, queue=f"broker-a:{queue}")
    return topic


def measure(bench: Bench, rocketmq: RocketMQ, settings: dict[str, object], data: Data, sides: list[Side]) -> Result:
    choices = []
    for each in bench.chosen(sides):
        with bench.alone():
            output = bench.output_of(bench.command(each, data.settings() | settings))
        passes = [Pass(data.records, **json.loads(line)) for line in output.splitlines() if line.startswith("{")]
        for one in passes if data.poison else []:
            letters = f"{settings['topic']}_{one.group}_quarantine" if each.name == "lazaret" else f"%DLQ%{one.group}"
            one.lost += max(data.poison - rocketmq.end(letters), 0)
        if lost := sum(one.lost for one in passes):
            bench.report.at_most(f"{each.label}: records lost", lost, 0)
        bench.report.line(each.label, describe(passes))
        choices.append(passes)
    return Result(choices)


def run(bench: Bench) -> None:
    with (
        tempfile.TemporaryDirectory() as directory,
        private_rocketmq(Path(directory), settings=BROKER | LARGE_PULLS) as rocketmq,
    ):
        broker = rocketmq.cluster.brokers[0]
        broker.kill()
        broker.jvm = LONG_LIVED
        broker.start()
        for name, variant in VARIANTS.items():
            if not bench.variant(name):
                continue
            data = variant.first(bench.scaled(variant.records))
            topic = copy_from_kafka(bench, data, rocketmq)
            settings: dict[str, object] = {
                "brokers": rocketmq.address,
                "topic": topic,
                "store": f"{directory}/cases.db",
                "warmup": round(WARM_UP_SECONDS * min(bench.choices.scale, 1)),
            }
            usual, large, ours = (measure(bench, rocketmq, settings, data, sides) for sides in (USUAL, LARGE, LAZARET))
            best_cpu, best_rate = min(usual.cpu_ns, large.cpu_ns), max(usual.rate, large.rate)
            bench.report.lead(f"{name}: records per CPU-second / the Java push consumer's", best_cpu / ours.cpu_ns, 2)
            bench.report.note(f"{name}: the same, with a broker's usual 32 messages a pull", usual.cpu_ns / ours.cpu_ns)
            bench.report.note(f"{name}: records/s / the Java push consumer's", ours.rate / best_rate)
