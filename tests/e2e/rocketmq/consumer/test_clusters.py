"""What needs a cluster of its own: two brokers, ACLs, TLS, and a broker that does not flush."""

import pytest

from tests.e2e.rocketmq.consumer.stage import PopStage, healthy, scripted
from tests.support.rocketmq import ADMIN, private_rocketmq
from tests.support.stage import refusal, status
from tests.support.waiting import wait_for, wait_until

pytestmark = pytest.mark.xdist_group("rocketmq-consumer")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with private_rocketmq(tmp_path_factory.mktemp("rocketmq"), brokers=2, acl=True, tls=True) as cluster:
        yield cluster


@pytest.fixture
def stage(own, processes):
    return PopStage(own, processes, own.topic(), own.name())


def login(own, user=ADMIN):
    return {"security.protocol": "ssl", "ssl.ca.location": own.ca_pem, "access.key": user[0], "secret.key": user[1]}


def test_a_wrong_password_or_certificate_is_named(own, stage):
    assert "secret.key" in refusal(stage.start(**login(own, (ADMIN[0], "wrong"))))
    assert "certificate is refused" in refusal(stage.start(**login(own) | {"ssl.ca.location": None}))
    assert "needs TLS" in refusal(stage.start())


def test_the_rights_that_the_docs_list_are_enough_and_a_missing_one_is_named(own, stage):
    user = (own.name("service"), "service-secret")
    own.add_user(*user)
    stage.send(scripted("later*1", "waits"), scripted("reject", "bad"))
    assert f"Topic:{stage.topic}" in refusal(stage.start(**login(own, user)))

    own.create_group(stage.group)
    own.allow(user[0], f"Group:{stage.group}", "Sub", "Get")
    own.allow(user[0], f"Topic:{stage.topic}", "Sub", "Get")
    assert "mqadmin updateTopic" in refusal(stage.start(**login(own, user)))

    own.allow(user[0], f"Topic:{stage.topic}_*", "Pub", "Sub", "Get", "Create")
    stage.start(**login(own, user))
    stage.wait_for_done(1)
    stage.wait_for_quarantine()


def test_a_write_that_is_stored_but_not_flushed_is_not_acknowledged(own, stage):
    member = stage.start(ordering="partition", **login(own))
    member.wait_for_output("consuming")
    stage.send(scripted("sleep:1500", "first"), scripted("reject", "bad"))
    # A master that must wait for a replica, and has none.
    own.configure(brokerRole="SYNC_MASTER", totalReplicas=2, inSyncReplicas=2, slaveTimeout=200)
    try:
        wait_until(lambda: "the broker has it, but" in status(member)["partitions"][0]["blocked"], "a blocked queue")
        assert own.committed(stage.group, stage.topic) <= 1
    finally:
        own.configure(brokerRole="ASYNC_MASTER", totalReplicas=1, inSyncReplicas=1)
    wait_for(lambda: own.committed(stage.group, stage.topic), 2)
    assert len(stage.desk.ids("--offline")) == 1


def test_one_broker_is_read_while_the_other_is_down(own, stage):
    stage.send(*healthy(20, "b"), queue="broker-b:0")
    other = own.cluster.brokers[1]
    other.kill()
    try:
        stage.start(**login(own), brokers=f"127.0.0.1:1;{own.address}")
        stage.send(*healthy(20, "a"))
        stage.wait_for_done(20)
    finally:
        other.start()
    stage.wait_for_done(40)
    assert {call.partition for call in stage.successes()} == {0, 1000}
