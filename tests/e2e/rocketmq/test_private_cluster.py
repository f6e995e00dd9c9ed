"""Two brokers with ACLs and TLS, asynchronous flush, and no server-side reset."""

import os
from pathlib import Path

import pytest

from tests.support.desk import EXECUTE, Desk
from tests.support.processes import built
from tests.support.rocketmq import ADMIN, Message, private_rocketmq, stuck_orderly_consumer
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("rocketmq-operators")]


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    settings = {"useServerSideResetOffset": "false", "flushDiskType": "ASYNC_FLUSH"}
    with private_rocketmq(tmp_path_factory.mktemp("rocketmq"), 2, settings, acl=True, tls=True) as cluster:
        yield cluster


@pytest.fixture
def rocketmq(private):
    yield private
    private.close()


def desk_of(rocketmq, processes, tmp_path, user, password):
    file = tmp_path / f"{user}.properties"
    file.write_text(
        f"accessKey={user}\nsecretKey={password}\nsecurity.protocol=SSL\nssl.ca.location={rocketmq.ca_pem}\n"
    )
    return Desk(processes, tmp_path / f"{user}.db", options=["--namesrv", rocketmq.address, "-F", file])


@pytest.fixture
def desk(rocketmq, processes, tmp_path):
    return desk_of(rocketmq, processes, tmp_path, *ADMIN)


def test_it_listens_on_loopback_only(rocketmq):
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    listening = {f"socket:[{row[9]}]": row[1].partition(":")[0] for row in rows if row[3] == "0A"}
    for node in rocketmq.cluster.nodes:
        files = {os.path.realpath(each).rpartition("/")[2] for each in Path(f"/proc/{node.pid()}/fd").iterdir()}
        assert {listening[each] for each in files & listening.keys()} == {"0100007F"}


def test_without_server_side_reset_the_group_must_stop_and_no_other_queue_moves(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    others = ["broker-a:0", "broker-a:1", "broker-b:0"]
    for queue in others:
        rocketmq.send(topic, "fine", "twelve", "behind", queue=queue)
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-b:1", behind=2)
    wait_for(lambda: [rocketmq.committed(group, topic, queue) for queue in others], [1, 1, 1])
    words = ("isolate", "--group", group, "--topic", topic, "--partition", "broker-b:1", "--through", "2", *EXECUTE)

    assert "useServerSideResetOffset" in desk.refusal(*words)
    waiting = desk.start(*words, "--wait")
    waiting.wait_for_output("Now stop")
    consumer.stop()

    assert waiting.wait() == 0
    assert [rocketmq.committed(group, topic, queue) for queue in (*others, "broker-b:1")] == [1, 1, 1, 3]
    assert [(case["partition"], case["queue"]) for case in desk("cases", "--from", f"{topic}_quarantine")] == [
        (1001, "broker-b:1")
    ]


def test_dead_letters_of_both_brokers_go_back_to_their_own_queues(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    queues = ["broker-a:1", "broker-b:0", "broker-b:1"]
    for queue in queues:
        rocketmq.send(topic, *(f"twelve {queue} {n}" for n in range(3)), queue=queue)
    consumer = rocketmq.consume(topic, group, poison="twelve")
    wait_for(lambda: len(rocketmq.read(f"%DLQ%{group}")), 9)
    consumer.stop()

    assert desk.redrive("--from", f"%DLQ%{group}", "--all")["sent"] == 9

    for queue in queues:
        expected = [f"twelve {queue} {n}".encode() for n in range(3)]
        wait_for(lambda: [each.body for each in rocketmq.read(topic, queue, offset=3)], expected)  # noqa: B023


def test_doctor_names_weak_settings_and_a_broker_without_the_group(rocketmq, desk, topic):
    group = rocketmq.create_group(rocketmq.name(), brokers=["broker-a"])
    rocketmq.commit(group, topic, 0)

    findings = desk("doctor", "--group", group, "--for", "100ms", expect=3)

    found = {(each["check"], each["subject"]): each for each in findings if each["level"] != "ok"}
    assert {("durability", "broker-b"), ("stop", "broker-a"), ("retention", topic)} <= found.keys()
    assert "on broker-b, it does not exist" in found["group", group]["finding"]


def test_the_documented_rights_are_enough_and_a_missing_one_is_named(rocketmq, processes, tmp_path, topic, group):
    queue = rocketmq.create_topic(f"%DLQ%{group}")
    rocketmq.send(topic, "waiting")
    rocketmq.send(queue, Message("dead", properties={"RETRY_TOPIC": topic}))
    rocketmq.commit(group, topic, 0)
    rocketmq.create_group("lazaret-cases")
    rocketmq.add_user("oncall", "oncall-secret")
    desk = desk_of(rocketmq, processes, tmp_path, "oncall", "oncall-secret")
    lag = ("lag", "--group", group, "--for", "100ms")

    assert f"Get on Group:{group}" in desk.refusal(*lag)
    rocketmq.allow("oncall", f"Group:{group}", "Get")
    rocketmq.allow("oncall", f"Topic:{topic}", "Get", "Sub")
    rocketmq.allow("oncall", "Group:TOOLS_CONSUMER", "Sub")
    assert [row["record"]["value"] for row in desk(*lag) if row["lag"]] == ["waiting"]

    rocketmq.allow("oncall", f"Topic:{queue}", "Get", "Sub")
    rocketmq.allow("oncall", "Group:lazaret-cases", "Sub")
    plan = desk.plan("--from", queue, "--all")
    assert f"Pub on Topic:{topic}" in desk.refusal("redrive", "--plan", plan, *EXECUTE)
    rocketmq.allow("oncall", f"Topic:{topic}", "Get", "Sub", "Pub")
    assert desk.execute(plan)["sent"] == 1
    assert "oncall-secret" not in desk.run("lag", "--show-config").stdout


def test_a_store_does_not_mix_two_clusters_of_one_name(rocketmq, desk, topic, group, namesrv):
    queue = rocketmq.create_topic(f"%DLQ%{group}")
    rocketmq.send(queue, Message("dead", properties={"RETRY_TOPIC": topic}))
    [case] = desk.ids("--from", queue)

    elsewhere = Desk(desk.processes, desk.store, options=["--namesrv", namesrv])

    assert "came from cluster" in elsewhere.refusal("redrive", "--case", case)


def test_two_brokers_keep_the_contract_and_their_id_when_an_address_changes(processes, tmp_path):
    with private_rocketmq(tmp_path, 2, {"flushConsumerOffsetInterval": "100"}) as rocketmq:
        processes.run(built("tests/cluster_suite"), env={"CLUSTER_NAMESRV": rocketmq.address, "CLUSTER_PREFIX": "c"})
        desk = Desk(processes, tmp_path / "cases.db", options=["--namesrv", rocketmq.address])
        topic, queue = rocketmq.topic(), rocketmq.create_topic("%DLQ%billing")
        rocketmq.send(queue, Message("dead", properties={"RETRY_TOPIC": topic}))
        [case] = desk.ids("--from", queue)

        rocketmq.cluster.brokers[1].kill()
        wait_for(lambda: list(rocketmq.brokers()), ["broker-a"])

        assert desk.redrive("--case", case)["sent"] == 1


def test_a_broker_of_any_name_is_shown_and_given_by_that_name(processes, tmp_path):
    with private_rocketmq(tmp_path, settings={"brokerName": "prod-mq-07"}) as rocketmq:
        desk = Desk(processes, tmp_path / "cases.db", options=["--namesrv", rocketmq.address])
        topic, group, queue = rocketmq.topic(queues=2), rocketmq.group(), "prod-mq-07:1"
        rocketmq.send(topic, "twelve", queue=queue)
        rocketmq.commit(group, topic, 0, queue)

        desk.change("isolate", "--group", group, "--topic", topic, "--partition", queue)
        desk.redrive("--from", f"{topic}_quarantine", "--all")

        assert [each.queue for each in rocketmq.read(topic)] == [queue, queue]
        assert queue in Desk(processes, desk.store).run("cases").stdout
