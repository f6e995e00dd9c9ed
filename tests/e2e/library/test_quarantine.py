import contextlib
import json
import sqlite3
import time

import pytest
from confluent_kafka import TopicPartition

from tests.support.kafka import Record
from tests.support.stage import healthy, refusal, scripted, status
from tests.support.waiting import PATIENCE, holds, wait_for, wait_until

DAY_MS = 86_400_000


def payment(number, amount=100):
    return f"p{number}", json.dumps({"id": f"p{number}", "amount": amount})


def content(record):
    """What the source's producer wrote, without Lazaret's headers."""
    own = int(record.header("lazaret-source-headers") or len(record.headers))
    return record.key, record.value, list(record.headers[:own])


def test_it_takes_over_a_group_that_is_stuck_on_a_corrupt_record(kafka, stage):
    stage.produce([("p2", "payload=corrupt") if number == 2 else payment(number) for number in range(6)])
    with contextlib.closing(kafka.consumer(stage.group)) as plain:
        plain.subscribe([stage.topic])
        with contextlib.suppress(json.JSONDecodeError):
            while True:
                message = plain.poll(PATIENCE)
                json.loads(message.value())
                plain.commit(message, asynchronous=False)
        assert plain.position([TopicPartition(stage.topic, 0)])[0].offset == 3
        assert (stage.committed(), kafka.lag(stage.group, stage.topic)) == (2, 4)
        stage.produce([payment(number) for number in range(6, 11)])
        assert kafka.lag(stage.group, stage.topic) == 9

    member = stage.start(form="json", start=None)
    stage.catch_up()

    assert stage.committed() == 11
    assert sorted(stage.handled()) == list(range(3, 11))
    [record] = kafka.read(stage.quarantine)
    assert content(record) == (b"p2", b"payload=corrupt", [])
    origin = [record.header(name) for name in ("original-topic", "original-partition", "original-offset")]
    assert origin == [stage.topic, "0", "2"]
    assert record.header("lazaret-group") == stage.group
    assert member.stop() == 0
    assert (status(member)["handled"], status(member)["quarantined"]) == (8, 1)


def test_json_that_does_not_fit_never_reaches_the_handler_and_the_reason_names_the_field(kafka, stage):
    bad = {
        '{"id": "a", "amount": 1': "JSON",
        '{"id": "a", "amount": 1, "unread": tru}': "JSON",
        '{"id": "a"}': "amount",
        '{"id": "a", "amount": null}': "amount",
        '{"id": "a", "amount": "12"}': "amount",
    }
    stage.produce([*bad, '{"id": "a", "amount": 1, "unknown": {"extra": [true]}}'])

    stage.start(form="json")
    stage.catch_up()

    assert [call.offset for call in stage.calls()] == [len(bad)]
    records = kafka.read(stage.quarantine)
    assert sorted(record.value.decode() for record in records) == sorted(bad)
    for record in records:
        assert bad[record.value.decode()] in record.header("reason")
        assert (record.header("lazaret-class"), record.header("lazaret-attempts")) == ("data", "1")
    assert kafka.read(stage.retry_log) == []


def test_bytes_survive_the_retry_log_a_restart_and_quarantine(kafka, stage):
    script = "later:1500*1,reject"
    stage.produce(
        [
            scripted(script, "null value", None),
            scripted(script, "empty value", b""),
            scripted(script, None, "null key"),
            scripted(script, b"", "empty key"),
            scripted(script, b"\xff\x00\xfe", bytes(range(256)), [("binary", b"\x80\x00")]),
            scripted(script, "odd headers", headers=[("null", None), ("empty", b"")]),
            scripted(script, "repeats", headers=[("a", b"1"), ("b", b"2"), ("a", b"3")]),
            scripted(script, "our names", headers=[("reason", b"theirs"), ("original-offset", b"77")]),
        ]
    )
    originals = kafka.read(stage.topic)

    first = stage.start(content=True)
    stage.catch_up()
    assert first.stop() == 0
    second = stage.start(content=True)
    quarantined = stage.wait_for_quarantine(len(originals))

    retried = [call.record for call in stage.calls() if call.pid == second.pid]
    assert sorted(retried, key=lambda record: record.offset) == originals
    quarantined.sort(key=lambda record: int(record.header("original-offset")))
    assert [content(record) for record in quarantined] == [content(record) for record in originals]


def test_copies_of_an_old_record_carry_the_time_of_writing(kafka, new_stage):
    stage = new_stage(config={"retention.ms": "-1"})
    now = int(time.time() * 1000)
    stage.produce([scripted("later:1000*1,reject", timestamp=now - 8 * DAY_MS)])

    stage.start()
    [quarantined] = stage.wait_for_quarantine()

    for copy in (quarantined, kafka.read(stage.retry_log)[0]):
        assert now <= copy.timestamp <= time.time() * 1000
        assert int(copy.header("lazaret-timestamp")) == now - 8 * DAY_MS
    assert now <= int(quarantined.header("quarantined-at")) <= time.time() * 1000
    assert kafka.topic_config(stage.quarantine)["retention.ms"] == "-1"


def test_an_existing_quarantine_topic_may_have_fewer_partitions(kafka, new_stage):
    stage = new_stage(partitions=3)
    kafka.create_topic(stage.quarantine, 1, {"retention.ms": "-1"})
    stage.produce([scripted("reject", partition=partition) for partition in range(3)])

    stage.start()
    stage.catch_up()

    assert sorted(record.header("original-partition") for record in kafka.read(stage.quarantine)) == ["0", "1", "2"]


def test_a_compacted_quarantine_topic_is_refused_with_the_fix(kafka, stage):
    kafka.create_topic(stage.quarantine, 1, {"cleanup.policy": "compact"})
    stage.produce([scripted("reject", "k")])

    message = refusal(stage.start())

    assert stage.quarantine in message
    assert "cleanup.policy=delete" in message
    assert stage.calls() == []


def test_the_commit_waits_for_a_quarantine_topic_that_refuses_writes(kafka, stage):
    stage.produce(healthy(1))
    member = stage.start()
    stage.catch_up()
    kafka.configure(stage.quarantine, {"max.message.bytes": "1"})

    stage.produce([scripted("reject", "bad"), *healthy(5)])
    cause = wait_until(lambda: status(member)["partitions"][0]["blocked"], "the partition to show as blocked")
    assert stage.quarantine in cause
    stage.wait_for_successes(6)
    holds(lambda: stage.committed() == 1, 1, "the commit stays at the rejected record")

    kafka.configure(stage.quarantine, {"max.message.bytes": "1000000"})
    stage.catch_up()
    assert set(stage.quarantined()) == {1}
    wait_for(lambda: status(member)["partitions"][0]["blocked"], "")


def test_it_recovers_by_itself_when_the_quarantine_topic_is_deleted(kafka, stage):
    stage.produce([scripted("reject", "first")])
    stage.start()
    stage.catch_up()
    kafka.delete_topic(stage.quarantine)

    stage.produce([scripted("reject", "second"), *healthy(5)])
    stage.catch_up()

    assert stage.quarantined() == [1]
    assert kafka.topic_config(stage.quarantine)["retention.ms"] == "-1"


def test_one_bad_row_in_a_transaction_keeps_out_only_itself(kafka, stage, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "ledger.db", timeout=PATIENCE)) as database:
        database.executescript("CREATE TABLE payments (id TEXT, amount CHECK (amount > 0)); CREATE TABLE batches (n)")
        stage.produce([payment(number, -1 if number == 321 else 100) for number in range(500)], {"linger.ms": 100})

        stage.start(form="sqlite", database=tmp_path / "ledger.db")
        stage.catch_up()

        written = sorted(row[0] for row in database.execute("SELECT id FROM payments"))
        [(transactions,)] = database.execute("SELECT count(*) FROM batches")
    assert written == sorted(f"p{number}" for number in range(500) if number != 321)
    assert transactions < 30
    [record] = kafka.read(stage.quarantine)
    assert record.header("original-offset") == "321"
    assert "CHECK constraint failed" in record.header("reason")


def test_exceptions_are_classed_by_the_rules(kafka, stage):
    stage.produce([scripted("invalid", "data"), scripted("throw", "program")])

    stage.start(max_attempts=3)

    names = ("lazaret-class", "lazaret-attempts", "lazaret-error-type", "reason")
    assert [[record.header(name) for name in names] for record in stage.wait_for_quarantine(2)] == [
        ["data", "1", "std::invalid_argument", "told it is invalid"],
        ["program", "3", "std::runtime_error", "told to throw"],
    ]


@pytest.mark.parametrize("form", ["blocking", "async", "batch"])
def test_each_form_of_handler_serves_several_topics(kafka, new_stage, form):
    stage, other = new_stage(partitions=2), new_stage(partitions=3)
    for each in (stage, other):
        each.produce([scripted("reject", "k1"), scripted("retry*4", "k2"), *healthy(2000, keys=50), Record(None)])

    stage.start(form=form, topics=f"{stage.topic},{other.topic}", concurrency=4)
    stage.wait_for_successes(2 * 2002)

    for each in (stage, other):
        kafka.wait_until_caught_up(stage.group, each.topic)
        assert [record.header("original-topic") for record in kafka.read(each.quarantine)] == [each.topic]
    assert stage.repeated() == []
    assert stage.keys_out_of_order() == []
