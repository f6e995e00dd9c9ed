"""Offsets that are missing, foreign or out of date."""

import pytest

from tests.support.kafka import begin_transaction
from tests.support.stage import healthy, refusal, scripted
from tests.support.waiting import PATIENCE, wait_for, wait_until


def test_lag_reaches_zero_past_transaction_markers_and_aborted_records(kafka, stage):
    producer = kafka.transactional_producer()

    def transaction(records, end):
        begin_transaction(producer, stage.topic, records)
        end(PATIENCE)

    transaction([scripted("later*1", "a"), ("a", "v")], producer.commit_transaction)  # 0, 1 and a marker
    transaction([scripted("reject"), "v"], producer.abort_transaction)  # 3, 4 and a marker
    stage.start()
    wait_for(stage.committed, 6)
    transaction(["v"], producer.commit_transaction)  # 6 and a marker
    transaction(["v"], producer.abort_transaction)  # 8 and a marker

    wait_for(stage.committed, 10)
    stage.wait_for_successes(3)
    assert sorted(stage.handled()) == [0, 1, 6]
    assert stage.quarantined() == []


def test_nothing_waits_for_an_offset_that_compaction_removed(kafka, new_stage):
    stage = new_stage(config={"cleanup.policy": "compact"})
    stage.produce([("kept", "v"), *healthy(100, keys=3), scripted("later*1", "k1")])
    kafka.compact(stage.topic, lambda records: len(records) < 50, filler=("filler", "v"))
    left = [record.offset for record in kafka.read(stage.topic) if record.key != b"filler"]

    stage.start()
    stage.catch_up()

    assert left == [0, 99, 100, 101]
    wait_until(lambda: set(left) <= set(stage.handled()), "every record that compaction left")


@pytest.mark.parametrize("metadata", ["bgAAAAEA/w==", '{"topic-partition":"x-0","thread":7}', "lz", "書"])
def test_commit_metadata_of_another_framework_is_ignored(kafka, stage, metadata):
    stage.produce(healthy(10))
    kafka.commit(stage.group, stage.topic, 4, metadata=metadata)

    stage.start(start=None)
    stage.catch_up()

    assert sorted(stage.handled()) == list(range(4, 10))


@pytest.mark.parametrize("start", ["latest", None])
def test_partitions_added_while_it_runs_are_read_from_their_start(kafka, stage, start):
    stage.start({"topic.metadata.refresh.interval.ms": 1000, "heartbeat.interval.ms": 200}, start=start)
    wait_for(stage.committed, 0)

    kafka.add_partitions(stage.topic, 2)
    stage.produce([scripted(script, "k", partition=1) for script in ("later:500*1", "reject", "done")])

    stage.wait_for_successes(2)
    stage.catch_up()
    assert (stage.handled(), stage.quarantined()) == ([0, 2], [1])


def test_partitions_added_while_it_is_down_are_read_from_their_start(kafka, stage):
    stage.produce(healthy(3))
    kafka.commit(stage.group, stage.topic, 3)
    kafka.add_partitions(stage.topic, 2)
    stage.produce([scripted("done", partition=1)])

    stage.start(start="latest")
    stage.catch_up()

    assert [call.place for call in stage.calls()] == [(stage.topic, 1, 0)]


@pytest.mark.parametrize("records", [2, 20], ids=["shorter", "longer"])
def test_it_stops_when_the_topic_is_recreated_under_it(kafka, stage, records):
    stage.produce(healthy(10))
    member = stage.start({"topic.metadata.refresh.interval.ms": 1000})
    stage.catch_up()

    kafka.delete_topic(stage.topic)
    kafka.create_topic(stage.topic)
    stage.produce(healthy(records))

    message = refusal(member)
    assert stage.topic in message
    assert "deleted" in message or "created" in message

    # It may have gone on from its old offset before it noticed. Whatever it committed then must not hide the start.
    successor = stage.start()
    wait_until(lambda: not successor.running or stage.handled().count(0) == 2, "a refusal, or the new first record")
    assert successor.running or "--reset-offsets" in refusal(successor)


def test_it_stops_and_counts_the_records_that_retention_took(kafka, stage):
    stage.produce(healthy(1000))
    kafka.commit(stage.group, stage.topic, 100)
    kafka.delete_records(stage.topic, before=837)

    message = refusal(stage.start())

    assert stage.topic in message
    assert "737" in message
    assert stage.calls() == []
    assert stage.committed() == 100


def test_a_new_group_on_a_topic_with_records_must_say_where_to_start(stage):
    stage.produce(healthy(3))

    assert "start" in refusal(stage.start(start=None))
    assert stage.committed() is None


def test_a_group_that_starts_at_the_end_misses_nothing_written_while_it_is_down(stage):
    stage.produce(healthy(3))
    first = stage.start(start="latest")
    wait_for(stage.committed, 3)
    first.kill()

    stage.produce(healthy(2))
    stage.start(start="latest")
    stage.catch_up()

    assert stage.handled() == [3, 4]
