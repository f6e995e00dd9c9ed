from tests.support.api import CHANGE, Site
from tests.support.rocketmq import stuck_orderly_consumer
from tests.support.waiting import wait_until


def test_the_api_frees_a_stuck_queue_and_redrives_its_message(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1)
    first = Site(desk, "--group", group)
    api = first.client()
    api.wait("/overview", until=lambda overview: overview["alerts"])
    first.process.stop()
    api = Site(desk, "--group", group).serving(api)

    overview = api.wait("/overview", until=lambda each: each["subscriptions"][0]["status"] == "stuck")
    [stuck] = [each for each in overview["subscriptions"][0]["partitions"] if each["status"] == "stuck"]
    assert overview["alerts"][0]["queues"] == [stuck["queue"]] == ["broker-a:1"]
    assert api.get("/session")["server"]["broker"] == "rocketmq"
    assert api.request("GET", "/waiting", group=group, topic=topic).code == "bad_request"

    job = api.post(
        "/isolate", group=group, topic=topic, partition=stuck["partition"], through="2", background=True, **CHANGE
    )
    api.wait("/jobs/{id}", job["id"], lambda each: each["what"] == "waiting for the consumer")
    rocketmq.send(topic, "wakes the pull", queue="broker-a:1")
    assert api.finish(job)["reply"]["result"]["executed"]
    api.change("/fix", case=[api.cases(1)[0]["id"]], value="12")
    api.change("/plans/{id}/execute", api.plan(all=True))
    wait_until(lambda: len(consumer.handled()) == 5, "the fixed message")
