import itertools

import pytest

from tests.e2e.rocketmq.consumer.stage import LAPSE_SECONDS, PopStage, healthy, scripted
from tests.support.stage import status
from tests.support.waiting import holds, wait_for, wait_until

MODES = pytest.mark.parametrize("ordering", ["none", "partition"])


@MODES
def test_attempts_and_delays_survive_a_kill_and_end_at_the_cap(stage, ordering):
    stage.send(*healthy(1), scripted("later*1,throw", "bad", tag="tag"))
    flags = {"ordering": ordering, "delays": 1500, "max_attempts": 4}
    member = stage.start(**flags)
    stage.wait_for_tries("bad", 2)
    holds(lambda: len(stage.calls_of("bad")) == 2, 1.5, "it waits")
    member.kill()
    stage.start(**flags)

    (letter,) = stage.wait_for_quarantine()
    calls = stage.calls_of("bad")
    assert [(call.attempt, call.offset) for call in calls] == [(1, 1), (2, 1), (3, 1), (4, 1)]
    waits = [later.time - call.time for call, later in itertools.pairwise(calls)]
    assert all(wait >= least for wait, least in zip(waits, (1.49, 2.99, 2.99), strict=True)), waits
    fields = letter.properties
    assert (letter.tag, fields["original-offset"], fields["lazaret-attempts"]) == ("tag", "1", "4")
    assert (fields["reason"], fields["lazaret-why"]) == ("told to throw", "reached max-attempts")


def test_a_waiting_message_holds_up_nothing_and_is_convicted_by_its_neighbours(stage):
    stage.send(scripted("later", "bad"), scripted("later:4000*1", "slow"), *healthy(2000))
    stage.start(delays=100)
    (letter,) = stage.wait_for_quarantine()
    assert "while other records succeeded" in letter.properties["lazaret-why"]
    stage.wait_for_done(2001)
    first, second = stage.calls_of("slow")
    assert second.time - first.time >= 4
    assert len(stage.done()) == 2001


def test_a_failing_message_holds_only_its_own_fifo_queue_and_only_until_its_budget_is_spent(rocketmq, processes):
    topic = rocketmq.topic(queues=4)
    stage = PopStage(rocketmq, processes, topic, rocketmq.group(consumeMessageOrderly=True))
    stage.send(*healthy(3, "before"), scripted("later", "bad"), *healthy(50, "after"))
    member = stage.start(delays=200, concurrency=2)
    member.wait_for_output("in the order of each queue")
    stage.wait_for_tries("bad")
    for queue in (1, 2, 3):
        stage.send(*healthy(100, f"q{queue}-"), queue=f"broker-a:{queue}")

    stage.wait_for_done(353)
    (letter,) = stage.wait_for_quarantine()
    assert "while other records succeeded" in letter.properties["lazaret-why"]
    last_try = stage.calls_of("bad")[-1].time
    for queue in range(4):
        calls = [call for call in stage.successes() if call.partition == queue]
        assert [call.offset for call in calls] == [
            offset for offset in range(100 if queue else 54) if queue or offset != 3
        ]
        assert (calls[0].time < last_try) if queue else (calls[3].time > last_try)
    wait_for(lambda: rocketmq.committed(stage.group, topic), 54)


@MODES
def test_a_slow_call_keeps_its_message_from_other_members(stage, ordering):
    stage.send(scripted(f"sleep:{LAPSE_SECONDS * 1000}", "slow"))
    stage.start_briefly(ordering=ordering)
    stage.wait_for_tries("slow")
    stage.start_briefly(ordering=ordering)
    stage.wait_for_done(1)
    stage.assert_settled()
    assert [call.action for call in stage.calls()] == ["sleep", "done"]


@MODES
def test_a_clean_stop_repeats_nothing_and_hands_the_rest_over_at_once(stage, ordering):
    stage.send(*healthy(1500))
    # Nothing can lapse while the test waits.
    flags = {"ordering": ordering, "invisible": 600_000, "work": 1000}
    for count in (200, 700):
        member = stage.start(**flags)
        stage.wait_for_done(count)
        assert member.stop() == 0
    stage.start(**flags)
    stage.wait_for_done(1500)
    assert sorted(stage.done()) == sorted(each.keys for each in healthy(1500))
    assert ordering == "none" or stage.handled() == list(range(1500))


def test_an_outage_that_outlasts_leases_and_a_restart_charges_nothing(stage):
    stage.send(*(scripted("gate", f"k{index}") for index in range(300)))
    flags = {"delays": 200, "max_attempts": 6}
    member = stage.start_briefly(**flags)
    wait_until(lambda: status(member)["why"], "the breaker to open")
    holds(lambda: status(member)["quarantined"] == 0, LAPSE_SECONDS, "nothing is quarantined")
    assert len(stage.calls()) < 150
    assert member.stop() == 0

    stage.gate.touch()
    stage.start(**flags)
    stage.wait_for_done(300)
    assert (len(stage.done()), stage.letters()) == (300, [])
