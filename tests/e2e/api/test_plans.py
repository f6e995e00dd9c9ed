from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import CHANGE
from tests.support.desk import EXECUTE, letter
from tests.support.stage import scripted

on_both_stores = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def letters(kafka, topic, dlt, group):
    return lambda count: kafka.produce(dlt, [letter(topic, n, str(n), f"k{n % 3}", group=group) for n in range(count)])


def reached(api, plan, state):
    return api.wait("/plans/{id}", plan, lambda status: status["state"] == state)


def test_a_plan_goes_from_its_dry_run_to_handled(serve, stage):
    stage.produce([scripted("reject", f"k{n % 2}", '{"n":1}') for n in range(3)])
    consumer = stage.start()
    stage.catch_up()
    consumer.stop()
    stage.start(always="done")
    api = serve().client(name="oncall")
    api.cases(3)
    api.change("/fix", all=True, set=["/n=2"])

    run = api.post("/plans", state=["fixed"])["result"]
    plan = run["plan"]
    assert (run["top_keys"][0], run["diffs"][0]["after"]) == ({"key": "k0", "cases": 2}, "2")
    assert api.get("/plans/{id}/dry-run", plan)["result"] == run
    assert api.post("/plans/{id}/execute", plan)["result"]["state"] == "planned"
    api.change("/plans/{id}/execute", plan)

    status = api.wait("/plans/{id}", plan, lambda each: each["handled"] == 3 and each["state"] == "done")
    assert (status["executed_by"], api.items("/plans")) == ("oncall", [status])
    assert api.post("/plans/{id}/verify", plan)["result"]["verified"]
    case = api.get("/cases/{id}", api.cases(3)[0]["id"])
    assert (case["redrives"][0]["outcome"], case["timeline"][-1]["person"]) == ("handled", "oncall")


@on_both_stores
def test_a_plan_is_paused_resumed_cancelled_and_verified(kafka, serve, letters, topic):
    letters(50)
    api = serve().client()
    api.cases(50)
    plan, other = api.plan(all=True), api.plan(all=True)

    api.change("/plans/{id}/execute", plan, rate=0.001, first=0)
    api.wait("/plans/{id}", plan, lambda status: status["sent"] == 1)
    assert api.request("POST", "/plans/{id}/execute", plan, **CHANGE).code == "failed"
    assert api.change("/plans/{id}/pause", plan)["state"] == "paused"
    assert [each["plan"] for each in api.get("/overview")["plans"]] == [plan]
    api.change("/plans/{id}/execute", plan, rate=1000)
    assert reached(api, plan, "done")["sent"] == len(kafka.read(topic)) == 50

    api.change("/plans/{id}/cancel", other)
    assert api.request("POST", "/plans/{id}/execute", other, **CHANGE).code == "failed"
    assert [each["plan"] for each in api.items("/plans", limit=1)] == [other, plan]
    result = api.change("/plans/{id}/verify", plan, processed="\ufeffKey\r\n" + "k2\r\n" * 16, column="key")
    assert (result["confirmed"], result["missing"]) == (16, 34)


@on_both_stores
@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_running_plan_survives_a_restart(kafka, serve, letters, topic, ending):
    letters(150)
    site = serve()
    api = site.client()
    api.cases(150)
    plan = api.plan(all=True)
    api.change("/plans/{id}/execute", plan, rate=50)
    api.wait("/plans/{id}", plan, lambda status: status["sent"] > 5)
    getattr(site.process, ending)()

    api = serve().serving(api)
    assert reached(api, plan, "done")["sent"] == 150
    values = [int(record.value) for record in kafka.read(topic)]
    assert list(dict.fromkeys(values)) == list(range(150))
    assert len(values) <= 150 + (5 if ending == "kill" else 0)  # The one batch that was not acknowledged.
    assert len(api.items("/audit", action="redrive")) == 1


@pytest.mark.parametrize("desk", ["postgres"], indirect=True)
def test_two_servers_share_the_plans_and_send_each_once(kafka, serve, topic, dlt, group):
    kafka.produce(dlt, [letter(topic, n, str(n), f"k{n % 6}", group=group) for n in range(120)])
    sites = [serve(), serve()]
    one = sites[0].client()
    clients = [one, sites[1].serving(one)]
    one.cases(120)
    plans = [one.plan(key=f"k{n}") for n in range(6)]

    def execute(pair):
        return pair[0].request("POST", "/plans/{id}/execute", pair[1], rate=8, **CHANGE).code

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(execute, [(client, plan) for plan in plans for client in clients])) <= {None, "failed"}
    assert [reached(clients[1], plan, "done")["sent"] for plan in plans] == [20] * 6
    assert Counter(int(record.value) for record in kafka.read(topic)) == Counter(range(120))
    assert all("sending plan" in site.process.stderr for site in sites)


@on_both_stores
def test_a_redrive_needs_two_people_and_the_command_line_is_no_way_round(kafka, serve, desk, letters, topic):
    letters(1)
    serve("--approval", "required").process.stop()
    site = serve()
    planner, approver = site.client(name="oncall"), site.client(name="lead")
    planner.cases(1)
    plan = planner.plan(all=True)

    def code(client, action):
        return client.request("POST", "/plans/{id}/" + action, plan, **CHANGE).code

    assert planner.get("/session")["server"]["approval_required"]
    assert (code(planner, "execute"), code(planner, "approve")) == ("approval_required", "same_person")
    assert approver.get("/overview")["plans"][0]["plan"] == plan
    assert approver.change("/plans/{id}/approve", plan)["approved_by"] == "lead"
    assert code(approver, "execute") == "same_person"
    assert "second person's approval" in desk.refusal("redrive", "--plan", plan, "--operator", "oncall", *EXECUTE)
    assert kafka.read(topic) == []

    assert code(planner, "execute") is None
    kafka.wait_for_records(topic, 1)
    assert [entry["detail"] for entry in planner.items("/audit", action="policy")] == ["approval required"]
