"""A batch that was damaged on the broker's disk, and `lazaret skip`."""

import pytest

from scripts.kafka import shared
from scripts.kafka.cluster import Cluster
from tests.support.waiting import holds, wait_for

BATCH_HEADER_BYTES = 61
EXECUTE = ("--execute", "--reason", "bad disk", "--operator", "oncall")


def produce_sound(kafka, topic, *values):
    kafka.produce(topic, [("k", value) for value in values])


def produce_damaged(kafka, topic, records, codec="none"):
    """One batch, which then gets other bytes in the segment file of this test's own topic."""
    segment = Cluster(shared.HOME).brokers[0].directory / "data" / f"{topic}-0" / f"{0:020}.log"
    records_begin = segment.stat().st_size + BATCH_HEADER_BYTES
    kafka.produce(topic, [("k", "x" * 300)] * records, {"linger.ms": 5000, "compression.type": codec})
    with segment.open("r+b") as file:
        file.seek(records_begin)
        file.write(b"\xa5" * 8)


def produce_around_damage(kafka, topic, codec="none"):
    """Offsets 0-1 and 5-6 are sound, and 2-4 are damaged."""
    produce_sound(kafka, topic, "0", "1")
    produce_damaged(kafka, topic, 3, codec)
    produce_sound(kafka, topic, "5", "6")


def test_a_damaged_batch_stalls_its_partition_until_a_person_skips_it(
    kafka, topic, group, quarantine, lazaret, endpoint
):
    produce_around_damage(kafka, topic)
    run = lazaret.run("--to", endpoint.start())
    run.wait_for_output("lazaret skip")
    wait_for(lambda: kafka.committed(group, topic), 2)
    holds(lambda: endpoint.bodies == [b"0", b"1"], 0.5, "no jump past the batch")
    assert "Stop them" in lazaret.call("skip", "--partition", "0", *EXECUTE, expect=1).stderr
    assert run.stop() == 0

    preview = lazaret.json("skip", "--partition", "0")
    assert [preview[name] for name in ("first_unreadable", "last_unreadable", "resume_at")] == [2, 4, 5]
    assert (kafka.committed(group, topic), kafka.read(quarantine)) == (2, [])

    lazaret.call("skip", "--partition", "0", *EXECUTE)
    (notice,) = kafka.read(quarantine)
    assert (notice.header("lazaret-unreadable"), notice.header("original-offset")) == ("2-4", "2")
    assert notice.header("lazaret-operator").startswith("oncall")
    assert "bad disk" in notice.header("lazaret-why")
    lazaret.run("--to", endpoint.url)
    wait_for(lambda: endpoint.bodies, [b"0", b"1", b"5", b"6"])


def test_a_batch_that_does_not_decompress_is_skipped_too(kafka, topic, group, quarantine, lazaret):
    produce_around_damage(kafka, topic, "gzip")
    kafka.commit(group, topic, 3)
    skip = lazaret.json("skip", "--partition", "0", "-X", "check.crcs=false", *EXECUTE)
    assert "ecompress" in skip["error"]
    assert kafka.committed(group, topic) == 5
    assert kafka.read(quarantine)[0].header("lazaret-unreadable") == "3-4"


@pytest.mark.parametrize("committed", [1, 5, 7])
def test_nothing_readable_is_skipped(committed, kafka, topic, group, quarantine, lazaret):
    produce_around_damage(kafka, topic)
    kafka.commit(group, topic, committed)
    assert "nothing to skip" in lazaret.call("skip", "--partition", "0", *EXECUTE, expect=1).stderr
    assert (kafka.committed(group, topic), kafka.read(quarantine)) == (committed, [])


def test_large_neighbouring_batches_are_skipped_but_not_one_sound_record_among_them(kafka, topic, group, lazaret):
    produce_damaged(kafka, topic, 1000)
    produce_damaged(kafka, topic, 1)
    produce_sound(kafka, topic, "1001")
    produce_damaged(kafka, topic, 30)
    kafka.commit(group, topic, 0)
    assert lazaret.json("skip", "--partition", "0")["resume_at"] == 1001
    kafka.commit(group, topic, 1002)
    lazaret.call("skip", "--partition", "0", *EXECUTE)
    assert kafka.committed(group, topic) == 1032
