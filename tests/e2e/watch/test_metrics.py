import json
import re
import urllib.parse
from pathlib import Path

import pytest

from scripts.host import LOOPBACK, ROOT, free_port
from tests.e2e.run.endpoint import Endpoint
from tests.support.outside import get, listening, serve
from tests.support.processes import built
from tests.support.waiting import wait_for, wait_until

RULES = ROOT / "monitoring/alerts.yml"
DASHBOARD = ROOT / "monitoring/dashboard.json"


@pytest.fixture
def programs(processes):
    return Path(processes.run(ROOT / "scripts/prometheus.sh", timeout=300).stdout.strip())


class Prometheus:
    def __init__(self, processes, programs, targets):
        self.address = f"{LOOPBACK}:{free_port()}"
        config = processes.directory / "prometheus.yml"
        job = {"job_name": "lazaret", "scrape_interval": "1s", "static_configs": [{"targets": targets}]}
        config.write_text(json.dumps({"rule_files": [str(RULES)], "scrape_configs": [job]}))
        flags = [f"--config.file={config}", f"--web.listen-address={self.address}"]
        process = processes.start(programs / "prometheus", *flags, f"--storage.tsdb.path={processes.directory}/tsdb")
        process.wait_for_output("Server is ready")

    def values(self, query):
        reply = json.loads(get(self.address, "/api/v1/query?" + urllib.parse.urlencode({"query": query})))
        return [float(each["value"][1]) for each in reply["data"]["result"]]


def test_the_alert_rules_pass_promtool(processes, programs):
    processes.run(programs / "promtool", "check", "rules", RULES)
    processes.run(programs / "promtool", "test", "rules", Path(__file__).with_name("alerts_test.yml"))


def test_prometheus_scrapes_run_and_serve_through_an_outage(kafka, desk, processes, programs, receiver, topic, group):
    endpoint = Endpoint()
    endpoint.start(lambda request: 422 if request.body == b"bad" else 200)
    kafka.produce(topic, ["fine", "bad", "fine"])
    flags = ("-b", kafka.address, "--topic", topic, "--group", group, "--start", "earliest", "--to", endpoint.url)
    run = listening(processes.start(built("lazaret"), "run", *flags, "--listen", f"{LOOPBACK}:0"))
    kafka.wait_until_caught_up(group, topic)
    server = listening(serve(desk, receiver, "--group", group, stuck_after="10s"))
    prometheus = Prometheus(processes, programs, [run, server])
    [case] = wait_until(desk.ids, "the case")
    (fixed := processes.directory / "fixed").write_text("fine")
    desk.change("fix", case, "--value-file", fixed)
    desk.redrive("--case", case)
    wait_for(desk.states, ["handled"])

    endpoint.stop()
    kafka.produce(topic, ["fine"] * 40)
    receiver.wait_for("breaker")

    assert get(run, "/healthz") == "ok\n"
    partition = f'consumergroup="{group}", topic="{topic}", partition="0"'
    expected = {
        f"lazaret_consumer_lag{{{partition}}}": [40],
        f"lazaret_consumergroup_lag{{{partition}}}": [40],
        f'lazaret_consumergroup_status{{{partition}, status="paused"}}': [1],
        'lazaret_consumer_breaker{state="open"}': [1],
        'lazaret_consumer_attempts_total{level="first", outcome="failed"}': [1],
        "lazaret_consumer_quarantined_total": [1],
        "lazaret_consumer_record_delay_seconds > bool 0": [1],
        'lazaret_redriven_cases{fixed="true", outcome="handled"}': [1],
    }
    wait_for(lambda: {query: prometheus.values(query) for query in expected}, expected)

    for name in set(re.findall(r"lazaret_\w+", RULES.read_text() + DASHBOARD.read_text())):
        assert prometheus.values(name), f"{name} is used, and not exported"
    for panel in json.loads(DASHBOARD.read_text())["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$group", group).replace("$__rate_interval", "1m")
            wait_until(lambda query=query: prometheus.values(query), f"data for {panel['title']}")
    for address in (run, server):
        (scraped := processes.directory / "scraped").write_text(get(address, "/metrics"))
        with scraped.open() as text:
            processes.run(programs / "promtool", "check", "metrics", stdin=text)
