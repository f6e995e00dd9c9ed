import json
import re

from confluent_kafka import TopicPartition

from scripts.kafka.cluster import tool
from tests.support.kafka import Record, begin_transaction
from tests.support.outside import member


def fill(kafka, topic, count):
    kafka.produce(topic, [Record("v", partition=each) for each in kafka.partitions(topic) for _ in range(count)])


def test_what_only_looks_stuck_is_named_for_what_it_is(kafka, desk, stack):
    expected = {}

    def situation(status, partitions=1, records=0, committed=0):
        name = kafka.topic(status, partitions)
        fill(kafka, name, records)
        for partition in range(partitions):
            kafka.commit(name, name, committed, partition)
        expected[name] = status
        return name

    backlog = situation("backlog", partitions=3, records=3000)
    situation("stopped", records=5, committed=2)
    idle = situation("ok", records=5, committed=5)
    kafka.delete_records(situation("offsets-gone", records=5, committed=1), before=3)
    marker, held_back = situation("ok", committed=1), situation("open-transaction", records=2, committed=2)
    producer = kafka.transactional_producer()
    begin_transaction(producer, marker, ["v"])
    producer.commit_transaction()
    begin_transaction(producer, held_back, ["v"])
    stack.callback(producer.abort_transaction)
    for name in (backlog, idle, marker, held_back):
        stack.enter_context(member(kafka, name, name, step=5 if name == backlog else 0))

    rows = desk("lag", "--group", ",".join(expected), "--for", "2s")

    assert {(row["topic"], row["status"]) for row in rows} == set(expected.items())
    assert [row["lag"] for row in rows if row["topic"] == marker] == [1]
    assert all(row["drain"] > 0 and row["consumed"] > 0 for row in rows if row["topic"] == backlog)


def test_the_numbers_are_those_of_kafkas_own_tool(kafka, desk, processes, group):
    topic = kafka.topic(partitions=4)
    fill(kafka, topic, 20)
    for partition, offset in enumerate((0, 7, 19, 20)):
        kafka.commit(group, topic, offset, partition)
    describe = ("--bootstrap-server", kafka.address, "--describe", "--group", group)
    table = processes.run(*tool("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", *describe)).stdout
    theirs = sorted([int(cell) for cell in line.split()[2:6]] for line in table.splitlines() if topic in line)

    rows = desk("lag", "--group", group, "--for", "0")

    assert len(theirs) == 4
    assert [[row[name] for name in ("partition", "committed", "end", "lag")] for row in rows] == theirs


def test_the_stuck_record_is_shown_masked_and_as_text(kafka, desk, topic, group):
    kafka.produce(topic, ["{}", ("k\x1b[2J", '{"card": "4111", "amount": "twelve"}'), "{}"])
    kafka.commit(group, topic, 1)
    with member(kafka, group, topic):
        shown = desk.run("lag", "--group", group, "--for", "500ms", "--mask", "card", "--check", expect=3)
        assert len(kafka.members(group)) == 1

    assert "stuck" in shown.stdout
    assert "twelve" in shown.stderr
    assert "--partition 0 --through 1" in shown.stderr
    assert '"4111"' not in shown.stderr
    assert "\x1b" not in shown.stderr


def test_watching_refreshes(kafka, desk, topic, group):
    kafka.commit(group, topic, 0)
    watching = desk.start("lag", "--group", group, "--watch", "--for", "1s", "--output", "jsonl")
    watching.wait_for_output('"lag":0')
    fill(kafka, topic, 3)
    watching.wait_for_output('"lag":3')
    assert json.loads(watching.stdout.splitlines()[0])["status"] == "ok"


def test_a_mistyped_group_is_an_error(desk, group):
    assert f"group {group} has no commit and no member" in desk.refusal("lag", "--group", group)


def test_a_pass_asks_for_all_partitions_at_once(kafka, desk):
    topics = [kafka.topic(partitions=5) for _ in range(2)]
    groups = [kafka.name() for _ in range(6)]
    for group in groups:
        consumer = kafka.consumer(group)
        consumer.commit(offsets=[TopicPartition(t, p, 0) for t in topics for p in range(5)], asynchronous=False)
        consumer.close()

    run = desk.run("lag", "--group", ",".join(groups), "--for", "0", "--output", "json", "-X", "debug=protocol")

    assert len(json.loads(run.stdout)) == 60
    assert len(re.findall("Sent ListOffsetsRequest", run.stderr)) == 3
    assert len(re.findall("Sent OffsetFetchRequest", run.stderr)) == len(groups)
