import pytest

from tests.support.desk import EXECUTE, Desk
from tests.support.kafka import Record, begin_transaction
from tests.support.outside import member
from tests.support.waiting import wait_for


def isolating(group, topic):
    return ("isolate", "--group", group, "--topic", topic, "--partition", "0")


@pytest.fixture
def isolate(kafka, topic, group):
    """The command, for a group that stands at offset 2 of 1,000."""
    kafka.produce(topic, [(f"k{offset}", f"v{offset}") for offset in range(1000)])
    kafka.commit(group, topic, 2)
    return isolating(group, topic)


def saved(kafka, topic):
    return [int(record.header("original-offset")) for record in kafka.read(f"{topic}.quarantine")]


def test_it_previews_then_passes_one_record_however_often_it_is_run(kafka, desk, topic, group, isolate):
    assert desk(*isolate)["first_records"][0]["value"] == "v2"
    assert (kafka.partitions(f"{topic}.quarantine"), kafka.committed(group, topic)) == ([], 2)

    assert desk.change(*isolate)["executed"]
    assert not desk.change(*isolate)["executed"]
    assert not desk.change(*isolate, "--through", "2")["executed"]
    assert (saved(kafka, topic), kafka.committed(group, topic)) == ([2], 3)


def test_a_batch_is_saved_once_and_passed_in_one_stop(kafka, desk, topic, group, isolate):
    words = (*isolate, "--through", "501", "--wait", *EXECUTE)
    with member(kafka, group, topic):
        assert "still has members" in desk.refusal(*words, "--wait-limit", "100ms")
        waiting = desk.start(*words)
        waiting.wait_for_output("Now stop")
        assert kafka.committed(group, topic) == 2

    assert waiting.wait() == 0
    assert (saved(kafka, topic), kafka.committed(group, topic)) == (list(range(2, 502)), 502)


def test_a_partition_that_moves_is_left_alone(kafka, desk, topic, group, isolate):
    with member(kafka, group, topic, step=1):
        assert "is not stuck" in desk.refusal(*isolate, "--wait", *EXECUTE)
        assert saved(kafka, topic) == []
        through = str(kafka.committed(group, topic) + 30)
        assert "was left there" in desk.refusal(*isolate, "--through", through, "--wait", *EXECUTE)


def test_nothing_is_passed_unless_it_was_saved(kafka, desk, topic, group):
    kafka.create_topic(f"{topic}.quarantine", config={"max.message.bytes": "100"})
    kafka.produce(topic, [Record(bytes(range(256)), None, [("h", None)])])
    kafka.commit(group, topic, 0)
    isolate = isolating(group, topic)

    assert "--save-to store" in desk.refusal(*isolate, *EXECUTE)
    assert "can be read from offset 0 to 0" in desk.refusal(*isolate, "--through", "1", *EXECUTE, expect=2)
    assert "no such group" in desk.refusal(*isolating(kafka.name(), topic), "--through", "0", *EXECUTE)
    assert kafka.committed(group, topic) == 0

    desk.change(*isolate, "--save-to", "store")
    assert kafka.committed(group, topic) == 1
    [case] = desk.ids()
    desk.redrive("--case", case)
    assert [record.value for record in kafka.read(topic)] == [bytes(range(256))] * 2


def test_an_aborted_record_is_isolated_for_a_group_that_reads_those(kafka, desk, topic, group):
    producer = kafka.transactional_producer()
    begin_transaction(producer, topic, ["aborted"])
    producer.abort_transaction()
    wait_for(lambda: kafka.ends(topic), {0: 2})
    kafka.commit(group, topic, 0)

    assert "nothing to isolate" in desk.refusal(*isolating(group, topic), *EXECUTE)
    desk.change(*isolating(group, topic), "-X", "isolation.level=read_uncommitted")
    assert (saved(kafka, topic), kafka.committed(group, topic)) == ([0], 1)


def test_rights_are_checked_first_and_the_store_stands_in_for_the_topic(secure, processes, tmp_path):
    kafka = secure.kafka
    topic, group = kafka.topic(), kafka.name()
    kafka.produce(topic, ["poison", "fine"])
    kafka.commit(group, topic, 0)
    secure.add_user("oncall", "pw")
    secure.allow("oncall", "topic", topic, "read")
    secure.allow("oncall", "group", group, "describe")
    login = ["security.protocol=SASL_SSL", "sasl.mechanism=SCRAM-SHA-256", "sasl.username=oncall", "sasl.password=pw"]
    options = [word for each in (*login, f"ssl.ca.location={secure.ca_pem}") for word in ("-X", each)]
    desk = Desk(processes, tmp_path / "cases.db", secure.address, options)

    with member(kafka, group, topic):
        assert [row["status"] for row in desk("lag", "--for", "300ms")] == ["stuck"]
        refusal = desk.refusal(*isolating(group, topic), "--wait", *EXECUTE)
    assert f"--operation Read --group {group}" in refusal
    assert "Now stop" not in refusal

    secure.allow("oncall", "group", group, "read")
    assert desk.change(*isolating(group, topic))["saved_to"] == "the case store"
    assert kafka.committed(group, topic) == 1
    assert [desk.value(case) for case in desk.ids()] == [b"poison"]
    assert [entry["action"] for entry in desk("audit")] == ["isolate"]
