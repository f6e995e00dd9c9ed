import itertools
import random
import time

import pytest

from tests.e2e.rocketmq.consumer.stage import LEASE_MS, PopStage, healthy, scripted
from tests.support.rocketmq import private_rocketmq
from tests.support.waiting import wait_until

MODES = pytest.mark.parametrize("ordering", ["none", "partition"])


def supervise_with_traffic(stage, until, **flags):
    """A death counts only after another record's success, so some keep coming, to another queue."""
    serial = itertools.count()

    def finished(dead):
        stage.send(*healthy(1, f"late{next(serial)}-"), queue="broker-a:1")
        return until(dead)

    # A crash can block the other queue for a lease too, so a record with no witness waits for longer than that.
    return stage.supervise(finished, timeout=150, invisible=LEASE_MS, delays=2 * LEASE_MS, **flags)


@pytest.fixture
def stage(rocketmq, processes):
    return PopStage(rocketmq, processes, rocketmq.topic(queues=2), rocketmq.name())


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("ordering", "ahead"), [("none", 500), pytest.param("partition", 500, marks=pytest.mark.slow), ("partition", 0)]
)
def test_the_one_message_that_kills_the_process_is_found_within_five_deaths(stage, ordering, ahead):
    for messages in (healthy(ahead), [scripted("segfault", "killer")], healthy(500, "j")):
        stage.send(*messages)
    wanted = {each.keys for each in healthy(ahead) + healthy(500, "j")}
    _, dead = supervise_with_traffic(
        stage, lambda _: stage.letters() and wanted <= set(stage.done()), ordering=ordering
    )
    (letter,) = stage.letters()
    assert (letter.keys, letter.properties["original-offset"], letter.properties["lazaret-deaths"]) == (
        "killer",
        str(ahead),
        "3",
    )
    assert len(dead) <= 5


@pytest.mark.slow
@MODES
def test_a_build_that_crashes_on_everything_convicts_nobody(stage, ordering):
    stage.send(*healthy(3))
    member, _ = stage.supervise(
        lambda dead: len(dead) >= 14, timeout=170, ordering=ordering, always="segfault", invisible=LEASE_MS
    )
    member.kill()
    stage.start(ordering=ordering)
    stage.wait_for_done(3)
    assert stage.letters() == []


@pytest.mark.slow
@MODES
def test_a_message_that_hangs_its_call_is_quarantined(stage, ordering):
    stage.send(scripted("spin", "hanger"))
    supervise_with_traffic(stage, lambda _: stage.letters(), ordering=ordering, timeout_ms=500, grace=300)
    assert [letter.keys for letter in stage.letters()] == ["hanger"]


def script_for(index):
    return {7: "reject", 33: "later*2", 61: "retry*3"}.get(index % 100, "done")


@pytest.mark.slow
@pytest.mark.timeout(900)
@MODES
def test_kills_and_broker_restarts_lose_nothing(tmp_path, processes, ordering):
    total, chance = 100_000, random.Random(6)
    with private_rocketmq(tmp_path, brokers=2) as rocketmq:
        stage = PopStage(rocketmq, processes, rocketmq.topic(queues=8), rocketmq.name())
        queues = rocketmq.queues(stage.topic)
        for number, queue in enumerate(queues):
            stage.send(
                *(scripted(script_for(index), f"k{index}") for index in range(number, total, len(queues))), queue=queue
            )
        rejected = {f"k{index}" for index in range(total) if script_for(index) == "reject"}
        flags = {"ordering": ordering, "concurrency": 4, "work": 1000, "delays": 20, "invisible": 2 * LEASE_MS}
        members = [stage.start(**flags), stage.start(**flags)]
        for step in range(1, 19):
            stage.wait_for_done(step * 5000, timeout=200)
            victim = members.pop(chance.randrange(2))
            assert victim.running, victim.stderr
            victim.kill()
            members.append(stage.start(**flags))
            if step % 6 == 3:
                members[-1].wait_for_output("consuming")
                broker = chance.choice(rocketmq.cluster.brokers)
                broker.kill()
                time.sleep(2)
                broker.start()

        stage.wait_for_done(total - len(rejected), timeout=300)
        wait_until(lambda: {each.keys for each in stage.letters()} >= rejected, "every rejection", 120, 1)
        assert {each.keys for each in stage.letters()} == rejected
        assert len(stage.desk.ids("--from", stage.quarantine, "--limit", "5000")) == len(rejected)
        if ordering == "partition":
            for partition in {call.partition for call in stage.calls()}:
                firsts = list(dict.fromkeys(call.offset for call in stage.successes() if call.partition == partition))
                assert firsts == sorted(firsts)
        print(f"{ordering}: {len(stage.done()) - len(set(stage.done()))} repeats")
