"""A real Spring consumer, stuck on one record of 32 busy partitions, is found, alerted on and freed."""

import time
from pathlib import Path

from scripts import java
from tests.support.desk import EXECUTE
from tests.support.kafka import Record
from tests.support.outside import repeating, serve
from tests.support.waiting import wait_for, wait_until

PARTITIONS = 32
RECORDS_A_SECOND = 8200
POISON = Record('{"amount": "twelve"}', "A-17", [("trace", b"t-1")], partition=7)
JVM = ("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def traffic(kafka, topic):
    producer = kafka.producer({"linger.ms": 20})

    def tenth_of_a_second():
        began = time.monotonic()
        for index in range(RECORDS_A_SECOND // 10):
            producer.produce(topic, b'{"amount": 12}', partition=index % PARTITIONS)
        producer.flush()
        time.sleep(max(0, began + 0.1 - time.monotonic()))

    return repeating(tenth_of_a_second)


def test_a_stuck_spring_consumer_is_found_and_freed_in_one_stop(kafka, desk, processes, receiver, group):
    topic = kafka.topic("orders", PARTITIONS)
    command = java.command(Path(__file__).with_name("spring"), "Billing", kafka.address, topic, group, options=JVM)
    kafka.produce(topic, [Record("{}", partition=each) for each in range(PARTITIONS)])
    spring = processes.start(*command)
    wait_for(lambda: [len(held) for held in kafka.members(group).values()], [1] * PARTITIONS)
    kafka.wait_until_caught_up(group, topic)
    serve(desk, receiver, "--group", group, stuck_after="4s")
    kafka.produce(topic, [POISON])

    with traffic(kafka, topic):
        rows = desk("lag", "--group", group, "--for", "4s")
        assert receiver.wait_for("stuck")["partitions"] == [7]
    assert len(rows) == PARTITIONS
    [stuck] = [row for row in rows if row["status"] == "stuck"]
    assert (stuck["partition"], stuck["committed"], stuck["record"]["key"]) == (7, 1, "A-17")
    assert "twelve" in stuck["record"]["value"]

    isolate = ("isolate", "--group", group, "--topic", topic, "--partition", "7", "--operator", "oncall", *EXECUTE)
    assert "Kafka refuses a commit from outside" in desk.refusal(*isolate)
    assert kafka.read(f"{topic}.quarantine") == []

    waiting = desk.start(*isolate, "--wait", "--for", "500ms")
    waiting.wait_for_output("Now stop")
    [saved] = kafka.read(f"{topic}.quarantine")
    assert (saved.key, saved.value.decode(), saved.headers[0]) == (b"A-17", POISON.value, ("trace", b"t-1"))
    assert kafka.committed(group, topic, 7) == 1
    spring.stop()
    assert waiting.wait() == 0
    assert kafka.committed(group, topic, 7) == 2

    receiver.wait_for("stuck", "resolved")
    assert [alert["status"] for alert in receiver.alerts("stuck")] == ["firing", "resolved"]
    processes.start(*command)
    kafka.wait_until_caught_up(group, topic)
    [case] = wait_until(lambda: desk.ids("--from", f"{topic}.quarantine"), "the case")
    assert "oncall" in desk.run("show", case).stdout
    assert "twelve" not in str(receiver.notices)
