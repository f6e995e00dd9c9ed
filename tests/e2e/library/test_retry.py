import itertools

import pytest

from tests.support.kafka import Record
from tests.support.stage import CLASSIC, STATIC, healthy, owned, peak_megabytes, scripted, status, waiting
from tests.support.waiting import holds, wait_for, wait_until


def test_a_failing_key_holds_up_neither_other_keys_nor_the_commit(stage):
    stage.produce([scripted("gate", "a"), ("a", "v"), *healthy(100), ("a", "v")])

    member = stage.start()
    stage.catch_up()
    stage.wait_for_calls(0, 2)
    assert sorted(stage.handled()) == list(range(2, 102))
    wait_for(lambda: waiting(member), 3)

    stage.gate.touch()
    stage.wait_for_successes(103)
    assert stage.handled()[100:] == [0, 1, 102]
    wait_for(stage.unsettled, [])
    assert stage.quarantined() == []


def test_quick_retries_come_first_and_then_each_delay(stage):
    stage.produce([scripted("retry*4", "a")])

    stage.start(delays="700,1400")
    calls = stage.wait_for_calls(0, 5)

    assert [call.attempt for call in calls] == [1, 2, 3, 4, 5]
    waits = [after.time - before.time for before, after in itertools.pairwise(calls)]
    assert waits[2] >= 0.7
    assert waits[3] >= 1.4


@pytest.mark.parametrize(("ordering", "meanwhile"), [("key", [2]), ("partition", []), ("none", [1, 2])])
def test_the_ordering_decides_who_waits_behind_a_failing_record(stage, ordering, meanwhile):
    stage.produce([scripted("gate", "a"), ("a", "v"), ("b", "v")])

    stage.start(ordering=ordering)
    stage.wait_for_calls(0, 3)
    assert sorted(stage.handled()) == meanwhile

    stage.gate.touch()
    stage.wait_for_successes(3)
    assert stage.handled()[len(meanwhile) :] == [offset for offset in range(3) if offset not in meanwhile]


def test_a_record_that_always_fails_among_healthy_ones_is_quarantined_and_frees_its_key(stage):
    stage.produce([scripted("throw", "a"), ("a", "v"), *healthy(2000)])

    stage.start(delays="50,50")
    stage.wait_for_successes(2001)

    stage.wait_for_quarantine()
    assert stage.quarantined() == [0]


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_attempts_are_counted_across_owners(stage, end):
    cap, ends = 8, 0
    stage.produce([scripted("retry", "a"), *healthy(10)])

    while not stage.quarantined():
        member = stage.start(STATIC if end == "kill" else CLASSIC, max_attempts=cap, delays=600)
        enough = len(stage.calls(0)) + 2
        wait_until(lambda enough=enough: len(stage.calls(0)) >= enough or stage.quarantined(), "two more attempts")
        # A kill may forget quick retries, so a consumer that never lived past them would never get further.
        stage.catch_up()
        getattr(member, end)()
        ends += 1
        assert ends <= 2 * cap

    assert stage.wait_for_quarantine()[0].header("lazaret-attempts") == str(cap)
    assert cap <= len(stage.calls(0)) <= cap + (3 * ends if end == "kill" else 0)


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_due_time_survives_its_owner(stage, end):
    stage.produce([scripted("later:4000*1", "a")])
    first = stage.start(STATIC)
    stage.catch_up()
    getattr(first, end)()

    second = stage.start(STATIC)
    before, after = stage.wait_for_calls(0, 2)

    assert (after.pid, after.attempt) == (second.pid, 2)
    assert after.time - before.time >= 4


def test_other_keys_go_on_when_one_key_in_five_always_fails(stage):
    keys = [index % 100 for index in range(20_000)]
    stage.produce(scripted("retry", f"k{key}") if key % 5 == 0 else (f"k{key}", "v") for key in keys)

    member = stage.start(delays=600_000)
    stage.catch_up()

    assert sorted(stage.handled()) == [offset for offset, key in enumerate(keys) if key % 5]
    wait_for(lambda: waiting(member), 4000)
    assert len(stage.calls()) == 16_000 + 20 * 3


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("count", "size"),
    [(40_000, 8000), pytest.param(1_000_000, 1000, marks=[pytest.mark.slow, pytest.mark.timeout(900)])],
)
def test_memory_does_not_follow_the_backlog_behind_one_key(stage, count, size):
    ceiling_megabytes = 160 + count * 100 / 1e6  # The client's buffers and the budget, then the index.
    backlog = itertools.repeat(("hot", "x" * size), count)
    stage.produce(itertools.chain([scripted("gate", "hot")], backlog, healthy(100)), {"compression.type": "none"})

    first = stage.start(delays=",".join(["5000"] * 64))  # A budget that outlasts the wait, or it would be quarantined.
    stage.catch_up(timeout=300)
    assert len(stage.handled()) == 100
    assert peak_megabytes(first) < ceiling_megabytes
    assert first.stop() == 0

    second = stage.start(delays=1000)
    wait_for(lambda: waiting(second), count + 1, timeout=300)
    stage.gate.touch()
    wait_for(lambda: status(second)["handled"], count + 1, timeout=300)
    assert peak_megabytes(second) < ceiling_megabytes
    assert stage.handled()[100:] == list(range(count + 1))


def test_a_delay_longer_than_the_poll_interval_evicts_nobody(kafka, stage):
    stage.produce([scripted("later:5000*1", "a"), ("a", "v")])

    stage.start(CLASSIC | {"max.poll.interval.ms": 3000}, ordering="partition")
    stage.wait_for_calls(0)
    members = kafka.members(stage.group)
    stage.wait_for_successes(2)

    assert kafka.members(stage.group) == members
    assert [call.attempt for call in stage.calls()] == [1, 2, 1]


def test_backlogs_in_many_partitions_all_come_back_from_the_retry_log(new_stage):
    partitions, backlog = 16, 600
    stage = new_stage(partitions)
    for partition in range(partitions):
        followers = [Record("x" * 5000, "hot", partition=partition)] * backlog
        stage.produce([scripted("gate", "hot", partition=partition), *followers])
    stage.start()
    stage.catch_up()

    stage.gate.touch()

    stage.wait_for_successes(partitions * (backlog + 1))
    assert stage.keys_out_of_order() == []


def test_a_held_partition_that_moves_away_and_returns_does_not_stay_paused(new_stage):
    stage = new_stage(partitions=2)
    for partition in (0, 1):
        backlog = [scripted("done", value="x" * 1000, partition=partition)] * 3000
        stage.produce([scripted("gate", partition=partition), *backlog])
    tight = {"ordering": "partition", "memory_budget": 1 << 20}
    first = stage.start(**tight)
    stage.wait_for_calls(0, 4)

    second = stage.start(**tight)
    wait_until(lambda: len(owned(first)) == len(owned(second)) == 1, "a partition to move")
    assert second.stop() == 0
    wait_for(lambda: owned(first), [0, 1])
    stage.gate.touch()

    stage.wait_for_successes(2 * 3001)
    stage.catch_up()
    assert stage.repeated() == []


def test_another_group_sees_no_retry(kafka, new_stage):
    failing = new_stage()
    other = new_stage(topic=failing.topic)
    failing.produce([scripted("later*2", "a"), scripted("later*1,reject", "b"), ("a", "v")])

    failing.start(delays=500)
    other.start(always="done")
    failing.wait_for_successes(2)
    [quarantined] = failing.wait_for_quarantine()
    other.catch_up()

    assert sorted((call.offset, call.attempt) for call in other.calls()) == [(0, 1), (1, 1), (2, 1)]
    assert quarantined.header("lazaret-group") == failing.group
    assert kafka.ends(failing.topic) == {0: 3}
    assert kafka.read(other.retry_log) == []


def test_a_new_owner_finds_exactly_what_waits_in_a_compacted_retry_log(kafka, stage):
    settled = [scripted("later:500*1", f"k{index}") for index in range(15)]
    stage.produce([scripted("gate", "a"), ("a", "v"), *settled])
    first = stage.start()
    stage.wait_for_successes(15)
    wait_for(lambda: len(stage.unsettled()), 2)
    # Its further attempts are the writes that roll the log's segments.
    kafka.compact(stage.retry_log, lambda records: not any(r.header("lazaret-key") == "k0" for r in records))
    assert first.stop() == 0
    attempts = len(stage.calls(0))

    stage.gate.touch()
    stage.start()
    stage.wait_for_successes(17)

    assert stage.calls(0)[-1].attempt == attempts + 1
    holds(lambda: stage.handled()[15:] == [0, 1], 1, "only the waiting key ran again")
    wait_for(stage.unsettled, [])
