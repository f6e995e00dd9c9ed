"""A Java orderly consumer that suspends its queue on one message."""

import contextlib

import pytest

from tests.support.api import Site
from tests.support.desk import EXECUTE
from tests.support.outside import Receiver, get, listening, serve
from tests.support.rocketmq import Message, stuck_orderly_consumer
from tests.support.waiting import holds, wait_for, wait_until

POP, RESET = 200050, 222


def isolating(group, topic):
    return ("isolate", "--group", group, "--topic", topic, "--partition", "broker-a:1")


def test_it_is_seen_and_freed_while_the_consumer_runs(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    rocketmq.send(topic, "other", "twelve too", "other")
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=3)
    wait_for(lambda: rocketmq.committed(group, topic), 1)

    rows = [row for row in desk("lag", "--group", group, "--for", "1s") if row["topic"] == topic]
    assert [(row["queue"], row["status"], row["lag"]) for row in rows] == [
        ("broker-a:0", "stuck", 2),
        ("broker-a:1", "stuck", 4),
    ]
    assert rows[1]["record"]["value"] == "twelve"
    assert "--partition broker-a:1 --through 2" in desk.run("lag", "--group", group, "--for", "1s").stderr
    assert not desk(*isolating(group, topic))["executed"]

    running = desk.start(*isolating(group, topic), "--for", "500ms", *EXECUTE)
    wait_until(lambda: rocketmq.committed(group, topic, "broker-a:1") > 2, "the reset")
    rocketmq.send(topic, "wakes the pull", queue="broker-a:1")
    assert running.wait() == 0

    wait_for(lambda: [each.offset for each in consumer.handled() if each.queue == "broker-a:1"], [0, 1, 3, 4, 5, 6])
    assert rocketmq.committed(group, topic) == 1
    [case] = desk("cases", "--from", f"{topic}_quarantine")
    assert (case["queue"], case["offset"], case["key"], case["type"]) == ("broker-a:1", 2, "A-17", "isolated")


def test_a_consumer_too_far_behind_to_pull_is_not_called_freed(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1500)
    wait_until(lambda: rocketmq.pulled(group, topic, "broker-a:1") > 1002, "the consumer to fill its buffer")
    words = (*isolating(group, topic), "--wait", "--for", "500ms", *EXECUTE)

    assert "still stuck" in desk.refusal(*words, "--wait-limit", "1s")
    [row] = [row for row in desk("lag", "--group", group, "--for", "1s") if row["status"] == "stuck"]
    assert "restart it" in row["note"]

    # A second run must not take the next message, before which the broker now shows the group.
    again = desk.start(*words)
    again.wait_for_output("restart that one")
    holds(lambda: again.running, 0.5)
    consumer.stop()
    assert again.wait() == 0
    restarted = rocketmq.consume(topic, group, poison="twelve", orderly=True)
    wait_for(lambda: [each.offset for each in restarted.handled()], list(range(3, 1503)))
    assert [each.body for each in rocketmq.read(f"{topic}_quarantine")] == [b"twelve"]


def test_an_offset_that_somebody_moves_back_meanwhile_is_left_there(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1500)
    wait_until(lambda: rocketmq.pulled(group, topic, "broker-a:1") > 1002, "the consumer to fill its buffer")
    waiting = desk.start(*isolating(group, topic), "--through", "2", "--wait", *EXECUTE)
    waiting.wait_for_output("restart that one")

    rocketmq.request("broker-a", RESET, topic=topic, group=group, queueId=1, offset=0, timestamp=-1, isForce=False)

    assert waiting.wait() == 1
    assert rocketmq.committed(group, topic, "broker-a:1") == 0


def test_a_fifo_pop_group_gets_the_next_message_at_once(rocketmq, desk):
    topic, group = rocketmq.topic(queues=2), rocketmq.group(consumeMessageOrderly=True)
    rocketmq.send(topic, "twelve", "next", queue="broker-a:1")

    def pop():
        how = {"maxMsgNums": 1, "invisibleTime": 600_000, "pollTime": 0, "bornTime": 0, "initMode": 0, "order": True}
        where = {"consumerGroup": group, "topic": topic, "queueId": 1, "expType": "TAG", "exp": "*"}
        return rocketmq.request("broker-a", POP, accept=(0, 19, 210), **where, **how)["body"]

    assert "twelve" in pop()
    assert pop() == ""
    assert desk.change(*isolating(group, topic), "--through", "0")["executed"]
    assert "next" in pop()


def test_serve_alerts_on_a_stuck_queue_and_on_a_new_dead_letter(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1)
    rocketmq.create_topic(f"%DLQ%{group}")
    with contextlib.closing(Receiver()) as receiver:
        server = serve(desk, receiver, "--group", group)
        assert receiver.wait_for("stuck").items() >= {"topic": topic, "queues": ["broker-a:1"]}.items()
        assert 'queue="broker-a:1",status="stuck"} 1' in get(listening(server), "/metrics")
        rocketmq.send(f"%DLQ%{group}", Message("x", properties={"RETRY_TOPIC": topic}))
        receiver.wait_for("new-cause")


def test_the_api_names_a_stuck_queue_and_frees_it(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1)
    api = Site(desk, "--group", group).client()

    [alert] = api.wait("/alerts", until=lambda alerts: alerts["items"])["items"]
    [row] = [each for each in api.items("/partitions") if each["status"] == "stuck"]
    assert (alert["queues"], row["queue"]) == (["broker-a:1"], "broker-a:1")
    assert api.get("/overview")
    consumer.stop()
    assert api.change("/isolate", group=group, topic=topic, partition=row["partition"])["executed"]

    assert [case["queue"] for case in api.cases(1)] == ["broker-a:1"]
    alerts = api.wait("/alerts", until=lambda page: any(each["ended_at"] for each in page["items"]))["items"]
    assert [each["queues"] for each in alerts if each["kind"] == "stuck"] == [["broker-a:1"]]


def test_doctor_speaks_of_rocketmq_only(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1)
    rocketmq.send(rocketmq.create_topic(f"%DLQ%{group}"), Message("x", properties={"RETRY_TOPIC": topic}))
    rocketmq.create_group(group, retryQueueNums=0)

    findings = desk("doctor", "--group", group, "--for", "1s", expect=3)

    problems = {each["check"]: each["fix"] for each in findings if each["level"] == "problem"}
    assert problems.keys() == {"stuck", "collect", "recover"}
    assert "--partition broker-a:1" in problems["stuck"]
    assert "kafka" not in str(findings).lower()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("waiting",), "no way to list them"),
        (("skip", "--partition", "broker-a:0"), "lazaret isolate"),
        (("isolate", "--partition", "broker-b:0"), "has the queues broker-a:0"),
        (("isolate", "--partition", "broker-a"), "such as broker-a:2"),
        (("trace", "--key", "k", "-X", "sasl.username=me"), "not a RocketMQ property"),
    ],
)
def test_what_cannot_be_done_says_why(desk, topic, group, words, said):
    assert said in desk.refusal(*words, "--group", group, "--topic", topic, expect=2)
