import json

import pytest

from tests.e2e.run.endpoint import Endpoint
from tests.support.rocketmq import Message
from tests.support.waiting import wait_for, wait_until


@pytest.fixture
def endpoint():
    server = Endpoint()
    yield server
    server.stop()


@pytest.mark.parametrize("ordering", ["key", "partition"])
def test_a_rejected_message_is_fixed_and_redriven_to_its_group_alone(stage, endpoint, ordering):
    def answer(request):
        if request.attempt == 1 and request.headers["Idempotency-Key"][-3:] != "-r1":
            return 503
        return 204 if json.loads(request.body)["fine"] >= 0 else (422, "negative fine")

    stage.send(Message('{"fine":-1}', "returned", "loan-1", {"zone": "eu"}), Message("{}", "other", "loan-2"))
    flags = ["--topic", stage.topic, "--group", stage.group, "--start", "earliest", "--ordering", ordering]
    runner = stage.desk.start("run", *flags, "--tags", "returned", "--delays", "100ms", "--to", endpoint.start(answer))
    stage.wait_for_quarantine()
    (case,) = wait_until(lambda: stage.desk("cases", "--from", stage.quarantine), "the case")
    assert "negative fine" in case["reason"]

    stage.desk.change("fix", case["id"], "--set", "/fine=-2")
    stage.desk.execute(stage.desk.plan("--case", case["id"]), expect=None)
    wait_until(lambda: "-2" in stage.letters()[-1].body.decode(), "the second failure")
    wait_for(stage.desk.states, ["open"])

    stage.desk.change("fix", case["id"], "--set", "/fine=0")
    stage.desk.redrive("--case", case["id"])
    wait_for(stage.desk.states, ["handled"])
    keys = [request.headers["Idempotency-Key"] for request in endpoint.requests]
    assert keys == [case["id"] + ending for ending in ("", "", "-r1", "-r2", "-r2")]
    assert stage.rocketmq.end(stage.topic) == 2
    assert runner.stop() == 0


def test_rocketmqs_options_are_refused_on_kafka(stage, processes):
    stage.desk.options = ["-b", "127.0.0.1:1"]
    assert "--namesrv" in stage.desk.refusal(
        "run", "--topic", "t", "--group", "g", "--exec", "cat", "--tags", "a", expect=2
    )
