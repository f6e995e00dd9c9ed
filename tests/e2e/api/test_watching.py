import contextlib
import os
import signal

import pytest

from scripts.kafka.cluster import Cluster
from tests.support.api import CHANGE, Site
from tests.support.desk import Desk, letter
from tests.support.kafka import Kafka, Record
from tests.support.outside import SECRET, member
from tests.support.postgres import psql
from tests.support.stage import healthy, scripted
from tests.support.waiting import wait_for, wait_until


def subscription(api, **wanted):
    """The group's one subscription, once it has these values."""
    overview = api.wait(
        "/overview", until=lambda each: any(wanted.items() <= one.items() for one in each["subscriptions"])
    )
    return overview["subscriptions"][0]


def test_a_stuck_partition_is_shown_and_isolated(kafka, serve, group):
    topic = kafka.topic(partitions=4)
    kafka.produce(topic, [Record(f"v{n}", partition=2) for n in range(3)])
    kafka.commit(group, topic, 1, partition=2)
    api = serve().client(name="oncall")
    where = {"group": group, "topic": topic, "partition": 2}
    order = where | {"through": "1", "wait": True, "background": True} | CHANGE

    def waiting(job):
        return api.wait("/jobs/{id}", job["id"], lambda each: each["what"] == "waiting for members")

    with member(kafka, group, topic):
        shown = subscription(api, status="stuck")
        assert [each["partition"] for each in shown["partitions"] if each["status"] == "stuck"] == [2]
        assert (shown["lag"], shown["breaker"], shown["waiting"]) == (2, "unknown", None)
        assert api.get("/partitions", **where)["items"][0]["record"]["value"] == "v1"
        assert api.get("/series", group=group)["points"][-1]["lag"] == 2
        assert api.post("/isolate", **where)["result"]["members"] == 1
        given_up = waiting(api.post("/isolate", **order))
        api.post("/jobs/{id}/cancel", given_up["id"])
        assert "still has members" in api.finish(given_up)["error"]["message"]
        job = waiting(api.post("/isolate", **order))
        assert "Now stop all 1 member" in job["notes"][-1]

    assert api.finish(job)["reply"]["result"]["executed"]
    assert kafka.committed(group, topic, 2) == 2
    assert [(each["offset"], each["operator"]) for each in api.items("/cases")] == [("1", "oncall")]
    assert api.get("/audit", action="isolate")["items"][0]["person"] == "oncall"
    api.wait(
        "/alerts",
        until=lambda page: ("stuck", "resolved") in [(each["kind"], each["status"]) for each in page["items"]],
    )


def test_a_job_is_seen_to_have_died_with_its_server(kafka, serve, topic, group):
    kafka.produce(topic, ["v"])
    kafka.commit(group, topic, 0)
    site, other = serve(), serve()
    api = site.client()
    with member(kafka, group, topic):
        job = api.post(
            "/isolate", group=group, topic=topic, partition=0, through="0", wait=True, background=True, **CHANGE
        )
        assert other.serving(api).get("/jobs/{id}", job["id"])["state"] == "running"
        site.process.kill()
        assert other.serving(api).finish(job)["state"] == "interrupted"


def test_a_mask_hides_a_field_in_the_keys_of_waiting_records(serve, desk, stage, topic, group):
    stage.produce([scripted("later", "card-41111111", '{"card":"41111111"}')])
    stage.start(delays="3600000")
    stage.catch_up()
    listed = serve("--mask", "card").client().items("/waiting", group=group, topic=topic)
    listed += desk("waiting", "--group", group, "--topic", topic, "--mask", "card")
    assert [each["key"] for each in listed] == ["card-***"] * 2


def test_waiting_records_and_the_breaker_are_shown(serve, stage, topic, group):
    stage.produce([scripted("later", f"slow{n}") for n in range(3)] + healthy(1))
    stage.start(delays="3600000")
    stage.catch_up()
    site = serve()
    api, which = site.client(), {"group": group, "topic": [topic]}

    subscription(api, waiting=3, breaker="closed")
    assert sorted(each["key"] for each in api.items("/waiting", **which, limit=2)) == ["slow0", "slow1", "slow2"]
    assert {each["key"] for each in site.client("viewer").items("/waiting", **which)} == {None}
    assert api.change("/waiting", **which, key="slow1", quarantine_now=True)["selected"] == 1
    assert api.cases(1)[0]["key"] == "slow1"
    assert api.get("/audit", action="quarantine-now")["items"][0]["cases"] == 1
    stage.produce([scripted("gate", f"k{n}") for n in range(100)])
    subscription(api, breaker="open")


@pytest.mark.parametrize("desk", ["postgres"], indirect=True)
def test_an_alert_is_told_once_by_two_servers_and_through_restarts(kafka, serve, receiver, topic, group, dlt):
    def start():
        return serve("--webhook", receiver.url, "--lag-limit", "1", env={"LAZARET_WEBHOOK_SECRET": SECRET})

    def has_looked(site, times):
        site.serving(api).wait("/series", until=lambda series: len(series["points"]) >= times)

    kafka.produce(topic, ["v"] * 5)
    kafka.commit(group, topic, 0)
    leader, follower = start(), start()
    api = follower.client()
    kafka.produce(dlt, [letter(topic, 0)])
    api.wait("/overview", until=lambda overview: len(overview["alerts"]) == 2)
    wait_until(lambda: len(receiver.alerts()) >= 2, "both alerts")
    leader.process.kill()
    has_looked(follower, len(api.get("/series")["points"]) + 5)
    follower.process.stop()
    last = start()
    has_looked(last, 12)

    kafka.commit(group, topic, 5)
    last.serving(api).change("/discard", all=True)
    for kind in ("lag", "new-cause"):
        receiver.wait_for(kind, "resolved")
        assert [each["status"] for each in receiver.alerts(kind)] == ["firing", "resolved"]


@pytest.mark.parametrize("desk", ["postgres"], indirect=True)
def test_it_rides_out_an_outage_of_the_store(kafka, serve, desk, postgres, topic, dlt):
    api = serve().client()
    name, server = desk.store.rpartition("/")[2], postgres.url("postgres")
    psql(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false").check_returncode()
    psql(server, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
    reply = api.request("GET", "/cases")
    assert (reply.code, name.encode() in reply.body) == ("store_unavailable", False)

    psql(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true").check_returncode()
    kafka.produce(dlt, [letter(topic, 0)])
    assert len(api.cases(1)) == 1


@pytest.mark.slow
def test_it_rides_out_an_outage_of_the_brokers(processes, tmp_path):
    with Cluster(tmp_path / "kafka") as cluster, contextlib.closing(Kafka(cluster.bootstrap())) as kafka:
        topic, dlt, [broker] = kafka.topic(), kafka.topic("dlt"), cluster.brokers
        kafka.produce(dlt, [letter(topic, 0)])
        site = Site(Desk(processes, tmp_path / "cases.db", kafka.address), "--from", dlt, "--unhealthy-after", "2s")
        api = site.client()
        api.cases(1)

        os.kill(broker.pid(), signal.SIGSTOP)
        wait_for(lambda: api.fetch("GET", "/healthz").status, 503)
        api.wait("/overview", until=lambda overview: "watching" in [each["duty"] for each in overview["failing"]])
        assert len(api.items("/cases")) == 1
        assert api.request("POST", "/plans", all=True).code == "brokers_unavailable"
        broker.kill()
        broker.start()

        api.wait("/overview", until=lambda overview: not overview["failing"])
        assert api.fetch("GET", "/healthz").status == 200
        api.change("/plans/{id}/execute", api.plan(all=True))
        kafka.wait_for_records(topic, 1)
