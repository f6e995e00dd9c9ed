"""Records that kill or hang the process that handles them."""

import signal

import pytest

from tests.support.kafka import Record
from tests.support.stage import healthy, scripted, status
from tests.support.waiting import wait_for

pytestmark = pytest.mark.unsanitized


def supervise_until_quarantine(stage, **flags):
    """A conviction needs other records to succeed between the deaths, so a few keep arriving."""

    def convicted(_):
        stage.produce(healthy(3))
        return stage.quarantined()

    return stage.supervise(convicted, **flags)


@pytest.mark.parametrize(
    ("script", "form", "concurrency"),
    [
        ("segfault", "blocking", 1),
        ("segfault", "blocking", 8),
        ("segfault", "batch", 1),
        pytest.param("exhaust", "blocking", 1, marks=pytest.mark.slow),
    ],
)
def test_one_deadly_record_among_many_is_found_within_five_deaths(kafka, stage, script, form, concurrency):
    records = healthy(100_000)
    records[61_803] = scripted(script, "k803")
    stage.produce(records)

    survivor, dead = stage.supervise(
        lambda _: stage.committed() == len(records), form=form, concurrency=concurrency, timeout=120
    )

    [quarantined] = kafka.read(stage.quarantine)
    assert (quarantined.header("original-offset"), quarantined.header("lazaret-class")) == ("61803", "fatal")
    assert 3 <= len(dead) <= 5
    assert script != "segfault" or {member.returncode for member in dead} == {-signal.SIGSEGV}
    stage.wait_for_successes(len(records) - 1)
    assert stage.keys_out_of_order() == []
    assert survivor.stop() == 0


def test_a_record_that_turns_deadly_on_a_retry_is_found(stage):
    stage.produce([scripted("later:1000*1,segfault", "a"), ("a", "v"), *healthy(100)])

    _, dead = supervise_until_quarantine(stage)

    assert stage.quarantined() == [0]
    assert len(dead) <= 5
    stage.wait_for_calls(1)
    wait_for(stage.unsettled, [])


def test_a_redriven_record_that_is_deadly_is_found(kafka, stage):
    stage.produce([scripted("segfault", "a")])
    first = stage.start(always="reject")
    [case] = stage.wait_for_quarantine()
    stage.catch_up()
    assert first.stop() == 0

    # A redrive's entry, as docs/formats/retry-log.md describes it.
    history = {"lazaret-attempts", "lazaret-first-failure", "lazaret-last-failure"}
    trailer = {"due": b"0", "key": case.key, "null-value": b"0", "writer": b"", "log": b"1"}
    headers = [header for header in case.headers if header[0] not in history]
    headers += [(f"lazaret-{name}", value) for name, value in trailer.items()]
    kafka.produce(stage.retry_log, [Record(case.value, f"{case.header('lazaret-topic-id')}:0:plan", headers)])
    _, dead = stage.supervise(lambda _: stage.produce(healthy(3)) or len(stage.quarantined()) > 1)

    assert stage.quarantined() == [0, 0]
    assert len(dead) <= 5


def test_a_build_that_crashes_on_everything_convicts_nobody(stage):
    stage.produce(healthy(1000))

    last, _ = stage.supervise(lambda dead: len(dead) >= 12, always="segfault")
    last.kill()
    assert stage.quarantined() == []

    stage.supervise(lambda _: stage.committed() == 1000)
    stage.wait_for_successes(1000)
    assert stage.quarantined() == []


def test_a_call_that_ignores_its_deadline_ends_the_process_and_its_record_is_quarantined(stage):
    stage.produce([*healthy(50), scripted("spin", "a"), *healthy(50)])

    _, dead = supervise_until_quarantine(stage, timeout_ms=500, grace=300)

    assert stage.quarantined() == [50]
    assert 1 <= len(dead) <= 5
    assert all(member.returncode != 0 and stage.topic in member.stderr for member in dead)
    stage.catch_up()


def test_a_call_that_heeds_its_deadline_is_quarantined_without_leaving_the_group(kafka, stage):
    stage.produce([scripted("stall", "a"), *healthy(2000)])

    member = stage.start(timeout_ms=300, delays="50,50")
    stage.wait_for_calls(0)
    members = kafka.members(stage.group)
    [quarantined] = stage.wait_for_quarantine()

    assert (quarantined.header("original-offset"), quarantined.header("lazaret-class")) == ("0", "transient")
    assert kafka.members(stage.group) == members
    wait_for(lambda: status(member)["handled"], 2000)
