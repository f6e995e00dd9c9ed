"""%DLQ% topics that RocketMQ's Java client has filled."""

import json

from tests.support.desk import EXECUTE, Desk
from tests.support.rocketmq import Message
from tests.support.waiting import wait_for, wait_until


def dead_lettered(rocketmq, topic, group, count, **how):
    consumer = rocketmq.consume(topic, group, poison="twelve", **how)
    wait_for(lambda: len(rocketmq.read(f"%DLQ%{group}")), count)
    return consumer


def letter(topic, body, **fields):
    """As the broker writes one."""
    return Message(body, properties={"RETRY_TOPIC": topic}, **fields)


def test_a_dead_letter_has_its_origin_and_goes_back_as_it_was_sent(rocketmq, desk, group):
    topic, bystander = rocketmq.topic(queues=3), rocketmq.group()
    rocketmq.commit(bystander, topic, 0)
    own = {"region": "华东", "DELAY": "1"}
    bad = Message('{"amount":"twelve"}', tag="paid", keys="A-17 shop-3", properties=own, sharding_key="A", flag=7)
    rocketmq.send(topic, "fine", queue="broker-a:2")
    rocketmq.send(topic, bad, queue="broker-a:2", compression="zstd")
    consumer = dead_lettered(rocketmq, topic, group, 1, retries=1)

    [case] = desk("cases", "--from", f"%DLQ%{group}")
    origin = {"topic": topic, "queue": "broker-a:2", "partition": 2, "offset": 1, "group": group, "message_id": bad.id}
    assert case.items() >= (origin | {"key": "A-17 shop-3", "attempts": 2, "format": "rocketmq"}).items()
    assert "broker-a:2" in desk.run("cases").stdout
    [fate] = desk("trace", "--group", group, "--topic", topic, "--key", "shop-3")
    assert (fate["fate"], fate["queue"], fate["case"]) == ("quarantined", "broker-a:2", case["id"])

    desk.change("fix", case["id"], "--set", "/amount=12")
    plan = desk("redrive", "--case", case["id"])
    assert plan["destinations"][0]["other_groups"] == [bystander]
    desk.execute(plan["plan"], "--wait", "100ms")

    [again] = wait_until(lambda: [each for each in consumer.handled() if each.body == b'{"amount":12}'])
    assert (again.queue, again.tag, again.keys, again.sharding_key) == ("broker-a:2", "paid", "A-17 shop-3", "A")
    assert (again.properties["region"], again.flag, again.reconsumed) == ("华东", 7, 0)
    assert again.properties["x-redrive-batch"] == plan["plan"]
    system = {"DELAY", "RETRY_TOPIC", "ORIGIN_MESSAGE_ID", "REAL_TOPIC", "REAL_QID"}
    assert [name for name in again.properties if name in system or name.startswith("rocketmq-")] == []
    assert again.properties.get("WAIT") != "false"


def test_a_redriven_message_that_fails_again_reopens_its_case(rocketmq, desk, topic, group):
    rocketmq.send(topic, "twelve")
    dead_lettered(rocketmq, topic, group, 1)
    [case] = desk.ids("--from", f"%DLQ%{group}")

    status = desk.execute(desk.plan("--case", case), "--wait", "60s", expect=None)

    assert (status["state"], status["failed"]) == ("stopped", 1)
    assert [(each["id"], each["state"]) for each in desk("cases")] == [(case, "open")]


def test_a_letter_whose_original_is_gone_is_still_one_case_of_its_topic(rocketmq, desk, topic, group):
    queue = rocketmq.create_topic(f"%DLQ%{group}")
    rocketmq.send(
        queue, letter(topic, "a"), letter(f"%RETRY%{group}_{topic}", "b"), letter(f"%RETRY%{group}+{topic}", "c")
    )
    rocketmq.send(queue, letter(topic, "not zlib"), sys_flag=1)

    cases = desk("cases", "--from", queue)
    assert [(each["topic"], each["queue"], each["offset"]) for each in cases] == [(topic, None, None)] * 4
    assert desk.value(cases[3]["id"]) == b"not zlib"
    assert "placed by their keys" in " ".join(desk("redrive", "--all")["warnings"])
    assert desk.redrive("--all")["sent"] == 4
    wait_for(lambda: len(rocketmq.read(topic)), 4)


def test_one_store_owns_a_dead_letter_topic_and_an_export_moves_its_cases(rocketmq, desk, topic, group, tmp_path):
    [sent] = rocketmq.send(topic, "twelve")
    dead_lettered(rocketmq, topic, group, 1).stop()
    queue = f"%DLQ%{group}"
    [case] = desk("cases", "--from", queue)
    other = Desk(desk.processes, tmp_path / "other.db", options=["--namesrv", rocketmq.address])

    assert other.ids("--from", queue) == [case["id"]]
    assert desk.store in other.refusal("discard", case["id"], *EXECUTE)
    other.change("take-over", queue)
    assert other.store in desk.refusal("redrive", "--all")

    desk.run("export", "--file", tmp_path / "export")
    assert json.loads((tmp_path / "export").read_text())["lazaret_export"] == 2
    offline = Desk(desk.processes, tmp_path / "third.db")
    offline.change("import", tmp_path / "export")
    assert offline("cases") == [case]
    assert case["message_id"] == sent.id


def test_a_topic_that_was_created_again_is_read_from_its_start(rocketmq, desk, topic, group):
    queue = rocketmq.create_topic(f"%DLQ%{group}")
    rocketmq.send(queue, letter(topic, "a"))
    assert len(desk.ids("--from", queue)) == 1

    rocketmq.delete_topic(queue)
    rocketmq.send(rocketmq.create_topic(queue), letter(topic, "b"), letter(topic, "c"))

    assert [desk.value(case) for case in desk.ids()] == [b"a", b"b", b"c"]


def test_a_value_that_rocketmq_cannot_carry_stops_the_plan_and_names_its_case(rocketmq, desk, topic, group):
    rocketmq.send(rocketmq.create_topic(f"%DLQ%{group}"), letter(topic, "a"))
    [case] = desk.ids("--from", f"%DLQ%{group}")
    desk.change("fix", case, "--value", "")

    assert f"cannot write case {case}" in desk.refusal("redrive", "--plan", desk.plan("--all"), *EXECUTE, expect=2)
    assert desk.states() == ["fixed"]


def test_a_write_only_dead_letter_topic_is_named_with_its_cure(rocketmq, desk, topic, group):
    queue = rocketmq.create_topic(f"%DLQ%{group}", perm=2)
    rocketmq.send(queue, letter(topic, "a"))

    assert "updateTopicPerm" in desk.refusal("cases", "--from", queue)


def test_reconcile_tells_a_dead_letter_from_a_loss(rocketmq, desk, topic, group, tmp_path):
    rocketmq.send(topic, Message("fine", keys="a"), Message("twelve", keys="b"), Message("lost", keys="c"))
    dead_lettered(rocketmq, topic, group, 1)
    wait_for(lambda: rocketmq.committed(group, topic), 3)
    (tmp_path / "done").write_text("a\n")
    words = ("reconcile", "--group", group, "--topic", topic, "--processed", tmp_path / "done")

    report = desk.change(*words, "--open", expect=3)

    assert (report["processed"], report["in_cases"], report["opened"]) == (1, 1, 1)
    assert [(each["business_key"], each["queue"]) for each in report["problems"]] == [("c", "broker-a:0")]
    assert desk(*words)["in_cases"] == 2
