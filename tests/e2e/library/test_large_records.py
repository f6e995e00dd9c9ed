import random

import pytest

from tests.support.stage import scripted

LIMIT = 1_048_588  # Kafka's default max.message.bytes.
FRAMING = 120  # What the batch, the record, its key and its script take, with a few bytes to spare.


def noise(size):
    return random.Random(size).randbytes(size)


def values(records):
    """The source values of quarantine records, joining split ones as docs/formats/quarantine.md describes."""
    whole, parts = [], {}
    for record in records:
        if label := record.header("lazaret-part"):
            name, _, position = label.partition(" ")
            number, count = map(int, position.split("/"))
            parts.setdefault(name, [None] * count)[number - 1] = record.value
        else:
            whole.append(record.value)
    for pieces in parts.values():
        if None not in pieces:
            key_size, _, rest = b"".join(pieces).partition(b":")
            value_size, _, rest = rest[int(key_size) :].partition(b":")
            whole.append(rest[: int(value_size)])
    return whole


@pytest.mark.parametrize("cramped", [False, True], ids=["our topic", "an existing topic with no room to spare"])
@pytest.mark.parametrize(
    ("make", "compression"),
    [
        pytest.param(lambda: [noise(LIMIT - FRAMING)], "none", id="just under the limit"),
        pytest.param(lambda: [bytes(5_000_000)], "gzip", id="5 MB that arrived compressed"),
        pytest.param(lambda: [noise(200_000 + index) for index in range(40)], "none", id="many medium ones"),
    ],
)
def test_large_records_are_kept_whole(kafka, stage, make, compression, cramped):
    if cramped:
        kafka.create_topic(stage.quarantine, 1, {"retention.ms": "-1", "max.message.bytes": str(LIMIT)})
    originals = make()
    records = [scripted("reject", f"k{index}", value) for index, value in enumerate(originals)]
    stage.produce(records, {"compression.type": compression, "batch.num.messages": 1})

    stage.start()
    stage.catch_up()

    assert set(values(kafka.read(stage.quarantine))) == set(originals)


@pytest.mark.parametrize(
    ("make", "compression"),
    [
        pytest.param(lambda: noise(LIMIT - FRAMING), "none", id="just under the limit"),
        pytest.param(lambda: bytes(5_000_000), "gzip", id="5 MB that arrived compressed"),
    ],
)
def test_a_large_record_waits_in_the_retry_log_for_the_next_owner(stage, make, compression):
    stage.produce([scripted("gate", "k", make())], {"compression.type": compression})
    first = stage.start()
    stage.catch_up()
    assert first.stop() == 0

    stage.gate.touch()
    stage.start(content=True)
    stage.wait_for_successes(1)

    assert {stage.successes()[0].record.value} == {make()}
