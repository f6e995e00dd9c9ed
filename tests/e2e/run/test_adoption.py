"""A rolling deploy into a group of real Java consumers, and back out of it."""

import pytest

from scripts.kafka.cluster import tool
from tests.support.kafka import Record
from tests.support.waiting import wait_until

PARTITIONS = 4
ASSIGNOR = "partition.assignment.strategy=org.apache.kafka.clients.consumer."


def java_consumer(processes, lazaret, *properties):
    source = ["--bootstrap-server", lazaret.bootstrap, "--topic", lazaret.topic, "--group", lazaret.group]
    quick = ["auto.commit.interval.ms=200", "auto.offset.reset=earliest", *properties]
    quick += [] if "group.protocol=consumer" in properties else ["heartbeat.interval.ms=200"]
    settings = [word for setting in quick for word in ("--command-property", setting)]
    return processes.start(*tool("org.apache.kafka.tools.consumer.ConsoleConsumer", *source, *settings))


@pytest.mark.parametrize(
    ("java_properties", "flags"),
    [
        pytest.param([], [], id="default"),
        pytest.param([ASSIGNOR + "CooperativeStickyAssignor"], [], id="cooperative", marks=pytest.mark.slow),
        pytest.param(
            [ASSIGNOR + "RangeAssignor"],
            ["-X", "partition.assignment.strategy=range"],
            id="range",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            ["group.protocol=consumer"], ["-X", "group.protocol=consumer"], id="kip-848", marks=pytest.mark.slow
        ),
    ],
)
def test_java_and_lazaret_share_a_group_whichever_leads_it(
    java_properties, flags, kafka, group, lazaret, endpoint, processes
):
    topic = lazaret.topic = kafka.topic(partitions=PARTITIONS)
    sent = []

    def settle_and_send(members):
        even = [PARTITIONS // members] * members
        wait_until(lambda: [len(held) for held in kafka.members(group).values()] == even, f"{members} even shares")
        batch = [Record(str(len(sent) + n), partition=n % PARTITIONS) for n in range(20)]
        sent.extend(record.value for record in batch)
        kafka.produce(topic, batch)
        kafka.wait_until_caught_up(group, topic)

    before = java_consumer(processes, lazaret, *java_properties)
    settle_and_send(1)
    flags = flags if "group.protocol=consumer" in flags else [*flags, "-X", "heartbeat.interval.ms=200"]
    run = lazaret.run("--to", endpoint.start(), "--commit-interval", "200ms", *flags)
    settle_and_send(2)
    before.stop()
    settle_and_send(1)
    after = java_consumer(processes, lazaret, *java_properties)
    settle_and_send(2)
    assert run.stop() == 0
    settle_and_send(1)
    after.stop()

    by_java = [line for line in (before.stdout + after.stdout).split("\n") if line.isdigit()]
    assert len(endpoint.bodies) == 40
    assert sorted(by_java + [body.decode() for body in endpoint.bodies]) == sorted(sent)


def test_a_group_with_no_assignor_in_common_is_refused_with_the_cure(kafka, group, lazaret, endpoint):
    other = kafka.consumer(group, {"partition.assignment.strategy": "range"})
    other.subscribe([lazaret.topic])
    wait_until(lambda: other.poll(0.05) or other.assignment(), "the other consumer to join")
    assert "partition.assignment.strategy" in lazaret.call("run", "--to", endpoint.url, expect=None).stderr
    other.close()
