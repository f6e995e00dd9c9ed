"""Stops and rebalances."""

import signal

import pytest

from scripts.kafka.cluster import Cluster
from tests.support.kafka import Kafka
from tests.support.stage import PROTOCOLS, Stage, healthy, owned, scripted, status
from tests.support.waiting import wait_for, wait_until

both_protocols = pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)


def mixed(count):
    """Every 97th record waits once, so that finished and unfinished records interleave."""
    return [
        scripted("later*1", key) if index % 97 == 0 else (key, value)
        for index, (key, value) in enumerate(healthy(count))
    ]


@pytest.mark.parametrize("form", ["blocking", "async", "batch"])
def test_a_graceful_stop_repeats_nothing(new_stage, form):
    stage = new_stage(partitions=3)
    stage.produce(mixed(8000))

    for _ in range(2):
        member = stage.start(form=form, concurrency=2, work=1000, commit_interval=60_000)
        stage.wait_for_successes(len(stage.successes()) + 300)
        assert member.stop() == 0
    assert len(stage.successes()) < 8000, "both stops were meant to interrupt work"
    stage.start(form=form)
    stage.wait_for_successes(8000)
    stage.catch_up()

    assert stage.repeated() == []
    assert stage.keys_out_of_order() == []


def test_a_stop_lets_a_running_call_finish_within_the_grace_time(stage):
    stage.produce([scripted("sleep:1000", "a")])
    member = stage.start(grace=30_000)
    stage.wait_for_calls(0)

    assert member.stop() == 0

    assert (stage.handled(), stage.committed()) == ([0], 1)


@pytest.mark.parametrize("script", ["stall", "spin"])
def test_a_call_that_outlasts_the_grace_time_is_neither_finished_nor_charged(stage, script):
    stage.produce([("b", "v"), scripted(script, "a"), ("c", "v")])
    for stops in range(1, 5):
        member = stage.start(grace=200, concurrency=2, max_attempts=2)
        stage.wait_for_calls(1, stops)
        stage.wait_for_successes(2)
        if script == "stall":
            assert member.stop() == 0
        else:  # It hands over at once, but can exit only at the call's deadline.
            member.signal(signal.SIGTERM)
            wait_for(lambda: stage.kafka.members(stage.group), {})
            member.kill()

    stage.start(always="done")
    stage.wait_for_successes(3)
    stage.catch_up()

    assert [call.attempt for call in stage.calls(1)] == [1] * 5
    assert stage.quarantined() == []
    assert stage.repeated() == []


@both_protocols
def test_members_come_and_go_under_load_without_a_repeat(new_stage, protocol):
    stage = new_stage(partitions=6)
    produced = 0

    def keep_busy_until(condition, what):
        def feed():
            nonlocal produced
            stage.produce(mixed(300))
            produced += 300
            return condition()

        wait_until(feed, what)

    def join():
        member = stage.start(protocol, concurrency=2, work=200, commit_interval=20)
        keep_busy_until(lambda: status(member)["handled"] > 0, "the new member to get work")
        return member

    members = [join(), join(), join()]
    keep_busy_until(lambda: [len(owned(member)) for member in members] == [2, 2, 2], "an even share")
    assert members[0].stop() == 0
    keep_busy_until(lambda: [len(owned(member)) for member in members[1:]] == [3, 3], "the rest to take over")

    stage.wait_for_successes(produced)
    stage.catch_up()
    assert [member.stop() for member in members[1:]] == [0, 0]
    assert stage.repeated() == []
    assert stage.keys_out_of_order() == []
    assert stage.quarantined() == []


@both_protocols
def test_a_rebalance_leaves_alone_the_partitions_that_stay(new_stage, protocol):
    stage = new_stage(partitions=4)
    first = stage.start(protocol)
    wait_for(lambda: owned(first), [0, 1, 2, 3])
    seen = len(first.stdout)

    second = stage.start(protocol)
    wait_until(lambda: len(owned(first)) == len(owned(second)) == 2, "an even share")

    for line in first.stdout[seen:].splitlines():
        assert all(f'"partition":{kept},' in line for kept in owned(first))


@both_protocols
def test_a_call_interrupted_by_a_rebalance_is_not_charged_and_the_member_lives_on(new_stage, protocol):
    stage = new_stage(partitions=2)
    stage.produce([scripted("stall", partition=partition) for partition in (0, 1)])
    first = stage.start(protocol, grace=300, concurrency=2, max_attempts=1)
    stage.wait_for_calls(0, 2)

    stage.start(protocol, always="done")
    stage.wait_for_successes(1)

    assert stage.successes()[0].attempt == 1
    assert stage.quarantined() == []
    assert first.stop() == 0


@both_protocols
def test_a_survivor_takes_over_from_a_killed_member(new_stage, protocol):
    stage = new_stage(partitions=4)
    victim, survivor = stage.start(protocol, work=500), stage.start(protocol)
    wait_until(lambda: len(owned(victim)) == len(owned(survivor)) == 2, "an even share")
    stage.produce(mixed(10_000))
    wait_until(lambda: status(victim)["handled"] > 500, "the victim to be under way")

    victim.kill()

    stage.wait_for_successes(10_000)
    stage.catch_up()
    assert stage.keys_out_of_order() == []
    assert stage.quarantined() == []


def test_a_stop_does_not_wait_out_the_session_for_a_broker_that_is_gone(processes, tmp_path):
    with Cluster(tmp_path) as cluster:
        kafka = Kafka(cluster.bootstrap())
        stage = Stage(kafka, processes, kafka.topic(), kafka.name())
        stage.produce(healthy(10))
        member = stage.start({"session.timeout.ms": 600_000, "max.poll.interval.ms": 600_000}, commit_interval=60_000)
        stage.wait_for_successes(10)
        cluster.brokers[0].kill()

        assert member.stop() == 0
        assert "without a clean handover" in member.stderr


def test_a_restarted_static_member_waits_for_its_predecessors_session_under_kip_848(stage):
    static = PROTOCOLS["kip-848"] | {"group.instance.id": "only"}
    stage.produce(healthy(10))
    first = stage.start(static)
    stage.catch_up()

    second = stage.start(static)
    second.wait_for_output("still has a member with this group.instance.id")
    first.kill()
    stage.produce(healthy(10))

    stage.wait_for_successes(20)
    assert second.stop() == 0
    assert " error: " not in second.stderr
