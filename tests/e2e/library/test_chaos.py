"""docs/testing.md describes the run. LAZARET_TEST_SEED chooses other traffic and faults; -s shows the counts."""

import contextlib
import dataclasses
import os

import pytest

from scripts.kafka.cluster import Cluster, Listener
from tests.support.chaos.judge import judge
from tests.support.chaos.referee import violations
from tests.support.chaos.relay import Relay
from tests.support.chaos.storm import Plan, Storm
from tests.support.kafka import Kafka, Record
from tests.support.stage import PROTOCOLS, Call, Stage, healthy, scripted, status
from tests.support.waiting import wait_until

SHORT = Plan(records=50_000, seconds=25, kills=6, broker_restarts=1, freezes=1, cuts=2, deadly_records=0)
FULL = Plan(records=1_000_000, seconds=280, kills=100, broker_restarts=9, freezes=10, cuts=20, deadly_records=3)
SLOW = [pytest.mark.slow, pytest.mark.timeout(1200)]


@pytest.fixture
def relayed_cluster(tmp_path):
    quick_failover = {"broker.session.timeout.ms": "4000", "broker.heartbeat.interval.ms": "500"}
    cluster = Cluster(tmp_path, brokers=3, settings=quick_failover)
    with contextlib.ExitStack() as stack:
        relays = []
        for broker in cluster.brokers:
            listener = broker.listeners["RELAYED"] = Listener()
            relays.append(stack.enter_context(contextlib.closing(Relay(listener.port))))
            listener.advertised_port = relays[-1].port
        yield stack.enter_context(cluster), relays


@pytest.mark.parametrize(
    ("plan", "protocol"),
    [
        pytest.param(SHORT, "classic", id="short", marks=pytest.mark.timeout(400)),
        *(pytest.param(FULL, protocol, id=f"full-{protocol}", marks=SLOW) for protocol in PROTOCOLS),
    ],
)
def test_nothing_is_lost_or_reordered_in_a_storm_of_faults(relayed_cluster, processes, plan, protocol):
    cluster, relays = relayed_cluster
    kafka = Kafka(cluster.bootstrap(), {"log_level": 0})
    stage = Stage(kafka, processes, kafka.topic("source", partitions=12), "group")
    storm = Storm(plan, stage, cluster, relays, PROTOCOLS[protocol], seed=int(os.environ.get("LAZARET_TEST_SEED", "1")))

    storm.rage()

    def drained():
        storm.revive()
        caught_up = kafka.lag(stage.group, stage.topic) == 0
        if not stage.unsettled():
            return caught_up
        stage.produce(healthy(100))  # A member convicts a record only while it sees others succeed.
        return False

    wait_until(
        drained, lambda: f"the consumers to finish: {[status(each) for each in storm.members]}", timeout=120, interval=1
    )
    exits = [member.stop() for member in storm.members]
    source = kafka.read(stage.topic)
    run = (source, stage.calls(), kafka.read(stage.quarantine), storm.zombies)
    findings = judge(*run)
    print(dict(storm.counts))
    print({name: n if isinstance(n, int) else len(n) for name, n in dataclasses.asdict(findings).items()})

    assert len(source) >= plan.records
    assert (findings.lost, findings.altered, findings.out_of_order, findings.stale) == ([], [], [], [])
    # Kills in quick succession can look like a deadly record. Nothing else here may convict a healthy one.
    assert set(findings.false_verdicts.values()) <= {"fatal"}
    assert violations(*run, storm.unclean) == []
    assert not storm.unexplained_exits, storm.unexplained_exits[0]
    assert exits == [0, 0, 0]


def test_the_judge_and_the_referee_find_each_kind_of_broken_promise():
    keys = [b"lost", b"swapped", b"swapped", b"stale", b"stale", b"haunted", b"haunted", b"innocent"]
    source = [Record(b"v", key, partition=0, offset=offset) for offset, key in enumerate(keys)]
    source.append(scripted("reject", b"altered", b"v", partition=0, offset=8))
    calls = [Call(1 + (keys[n] == b"haunted"), 5, "t", 0, n, 1, "done", keys[n]) for n in (2, 1, 2, 3, 4, 3, 5, 6, 5)]

    def copy(offset, value):
        origin = [("original-partition", b"0"), ("original-offset", b"%d" % offset), ("lazaret-class", b"program")]
        return Record(value, source[offset].key, origin)

    run = (source, calls, [copy(7, b"v"), copy(7, b"v"), copy(8, b"changed")], {2: [(4, 6)]})

    broken = {line.partition(":")[0] for line in violations(*run, unclean=[])}
    assert broken == {"no-loss", "key-order", "no-false-verdict", "clean-handover"}
    assert dataclasses.asdict(judge(*run)) == {
        "lost": [(0, 0)],
        "altered": [(0, 8)],
        "out_of_order": [(0, 1)],
        "stale": [(0, 3)],
        "stale_by_zombie": [(0, 5)],
        "false_verdicts": {(0, 7): "program"},
        "repeats": 3,
        "quarantined": 2,
        "quarantine_repeats": 1,
    }
