"""`lazaret waiting`"""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.kafka import Record
from tests.support.waiting import wait_for, wait_until

EXECUTE = ("--execute", "--reason", "rolled back", "--operator", "oncall")
HEADERS = [("a", b"1"), ("null", None), ("a", b"\xff")]


@pytest.fixture
def run(kafka, topic, group, lazaret, endpoint):
    """A consumer on which offsets 0 and 3 wait for an hour, and offset 2 waits behind offset 0."""
    kafka.produce(topic, [Record("bad-a", "a", HEADERS), ("b", "fine"), ("a", None), ("订单", "bad-c")])
    url = endpoint.start(
        lambda request: (503, f"no room for {request.body.decode()}") if b"bad" in request.body else 204
    )
    process = lazaret.run("--to", url, "--delays", "1h")
    kafka.wait_until_caught_up(group, topic)
    return process


def offsets(rows):
    return sorted(row["offset"] for row in rows)


def test_lists_what_waits_and_until_when(run, lazaret):
    failed, behind, _ = sorted(lazaret.json("waiting"), key=lambda row: row["offset"])
    assert (failed["key"], failed["state"], failed["attempts"], failed["class"]) == ("a", "delayed", 1, "overload")
    assert failed["reason"] == "HTTP 503: no room for bad-a"
    assert timedelta(minutes=55) < datetime.fromisoformat(failed["due"]) - datetime.now(UTC) < timedelta(minutes=67)
    assert (behind["offset"], behind["state"], behind["attempts"], behind["due"]) == (2, "behind", 0, None)

    assert offsets(lazaret.json("waiting", "--key", "a")) == [0, 2]
    assert offsets(lazaret.json("waiting", "--error", "bad-c")) == [3]
    assert offsets(lazaret.json("waiting", "--partition", "0", "--offset", "2")) == [2]
    assert len(lazaret.json("waiting", "--limit", "2")) == 2
    table = lazaret.call("waiting")
    assert table.stdout.split()[:4] == ["TOPIC", "PARTITION", "OFFSET", "KEY"]
    assert "warning" not in table.stderr


def test_retry_now_previews_then_ends_the_wait(run, kafka, topic, group, lazaret, endpoint):
    endpoint.answer = lambda request: 204
    log_end = kafka.ends(f"{topic}.{group}.retry")
    assert "Nothing was changed" in lazaret.call("waiting", "--key", "a", "--retry-now").stderr
    assert kafka.ends(f"{topic}.{group}.retry") == log_end

    lazaret.call("waiting", "--key", "a", "--retry-now", *EXECUTE)
    wait_for(lambda: offsets(lazaret.json("waiting")), [3])
    assert endpoint.bodies[-2:] == [b"bad-a", b""]
    run.wait_for_output("oncall")


def test_quarantine_now_frees_the_key_of_a_running_consumer(run, kafka, quarantine, lazaret, endpoint):
    lazaret.call("waiting", "--partition", "0", "--offset", "0", "--quarantine-now", *EXECUTE)
    wait_for(lambda: offsets(lazaret.json("waiting")), [3])
    assert endpoint.bodies[-1] == b""
    assert [record.value for record in kafka.read(quarantine)] == [b"bad-a"]


def test_records_left_by_a_rollback_raise_a_warning_and_can_be_quarantined(
    run, kafka, topic, group, quarantine, lazaret
):
    assert run.stop() == 0
    plain = kafka.consumer(group)
    plain.subscribe([topic])
    wait_until(lambda: plain.poll(0.05) or plain.assignment(), "the old consumer to take over")

    assert f"no Lazaret member of group {group} owns 3" in lazaret.call("waiting").stderr
    lazaret.call("waiting", "--quarantine-now")
    assert kafka.read(quarantine) == []

    assert offsets(lazaret.json("waiting", "--quarantine-now", *EXECUTE)) == [0, 2, 3]
    plain.close()
    assert lazaret.json("waiting") == []
    first, behind, _ = sorted(kafka.read(quarantine), key=lambda record: record.header("original-offset"))
    assert (first.key, first.value, first.headers[:3]) == (b"a", b"bad-a", HEADERS)
    assert (behind.key, behind.value) == (b"a", None)
    assert first.header("lazaret-operator").startswith("oncall (")
    assert "rolled back" in first.header("lazaret-why")


def test_a_mistyped_name_is_pointed_out(lazaret):
    assert "Check the names" in lazaret.call("waiting").stderr
    lazaret.topic += "-typo"
    assert "does not exist" in lazaret.call("waiting", expect=1).stderr
