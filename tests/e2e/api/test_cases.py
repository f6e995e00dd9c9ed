import base64
import json
import os

import pytest

from tests.support.api import CHANGE
from tests.support.desk import letter
from tests.support.processes import BUILD
from tests.support.waiting import wait_for

on_both_stores = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


@on_both_stores
def test_cases_and_causes_are_those_of_the_command_line(kafka, serve, desk, topic, dlt):
    far = 2**53 + 1
    reasons = ["no member 7", "no member 8", "timeout"]
    kafka.produce(
        dlt, [letter(topic, far + n, f'{{"n":{n}}}', f"k{n % 10}", reason=reasons[n % 3]) for n in range(120)]
    )
    api = serve().client()
    api.cases(120)

    listed = [each | {name: str(each[name]) for name in ("offset", "from_offset")} for each in desk("cases")]
    assert api.items("/cases", limit=40) == listed
    assert api.get("/cases", newest=True, limit=1)["items"][0]["offset"] == str(far + 119)
    assert [each["id"] for each in api.items("/cases", key="k3", error="member", since="1h")] == desk.ids(
        "--key", "k3", "--error", "member"
    )
    assert len(api.items("/cases", text='"n":11', state=["open", "fixed"], from_=dlt)) == 11
    causes = api.items("/causes", limit=1, span="1h")
    assert [sum(cause.pop("trend")["counts"]) for cause in causes] == [80, 40]
    assert causes == desk("causes")
    rare = causes[1]["id"]
    assert api.items("/cases", cause=rare, limit=15) == listed[2::3]
    assert api.items("/cases", cause=rare, limit=15, newest=True) == listed[2::3][::-1]

    api.change("/discard", cause=rare)
    counts, overview = api.get("/counts", state="open"), api.get("/overview")
    assert (counts["total"], counts["states"]["discarded"]) == (80, 40)
    assert (overview["cases"], overview["open_causes"]) == (counts["states"], 1)
    assert overview["oldest_open"]["id"] == listed[0]["id"]
    assert sum(api.get("/series", topic=topic)["failures"]["counts"]) == 120


@on_both_stores
def test_bytes_are_exact_through_an_edit(kafka, serve, desk, topic, dlt):
    values = [b'\xef\xbb\xbf{"id":9007199254740993, "price":19.90}', b"\xff\0", b"", None]
    kafka.produce(
        dlt, [letter(topic, n, each, b"\x80", [("a", None), ("a", b"\xfe")]) for n, each in enumerate(values)]
    )
    api = serve().client()
    ids = [each["id"] for each in api.cases(4)]

    payloads = [api.get("/cases/{id}/payload", case) for case in ids]
    assert [(each := payload["value"]["base64"]) is not None and base64.b64decode(each) for payload in payloads] == [
        *values[:3],
        False,
    ]
    assert (payloads[0]["key_base64"], [each["value_base64"] for each in payloads[0]["headers"][:2]]) == (
        "gA==",
        [None, "/g=="],
    )

    edited = values[0].replace(b"19.90", b"19.50")
    edit = {"case": [ids[0]], "value_base64": base64.b64encode(edited).decode(), "revision": 0}
    assert [(each["path"], each["after"]) for each in api.post("/fix", **edit)["result"]["diffs"]] == [
        ("/price", "19.50")
    ]
    api.change("/fix", **edit)
    assert api.request("POST", "/fix", **edit, **CHANGE).code == "stale_revision"
    assert [api.request("GET", "/cases/{id}/value", ids[0], revision=n).body for n in (0, 1)] == [values[0], edited]
    api.change("/fix", case=[ids[1]], value="")
    api.change("/fix", case=[ids[2]], null=True)
    assert [api.get("/cases/{id}/payload", case)["value"]["form"] for case in ids[1:3]] == ["empty", "null"]
    case = api.get("/cases/{id}", ids[0][:8])
    assert [each["person"] for each in (case["revisions"][0], case["timeline"][-1])] == ["operator", "operator"]


def test_a_previews_command_line_makes_the_same_change(kafka, serve, processes, topic, dlt, tmp_path):
    nasty = "-'$(touch made)`touch made`\x1b[2J\n! 中文\\"
    kafka.produce(dlt, [letter(topic, 0, key=nasty), letter(topic, 1, key="other")])
    api = serve().client()
    [case, _] = api.cases(2)

    preview = api.post("/fix", key=nasty, set=["/note=" + json.dumps(nasty, ensure_ascii=False)], reason="it's $HOME")
    assert preview["command"].isprintable()
    assert (preview["result"]["changed"], api.get("/counts", state="fixed")["total"]) == (1, 0)
    processes.run("bash", "-c", preview["command"], env={"PATH": f"{BUILD}:{os.environ['PATH']}"}, cwd=tmp_path)

    assert json.loads(api.request("GET", "/cases/{id}/value", case["id"]).body) == {"note": nasty}
    assert api.get("/audit", action="fix")["items"][0]["reason"] == "it's $HOME"
    assert not (tmp_path / "made").exists()


@on_both_stores
def test_cases_are_fixed_exported_closed_and_purged_in_a_persons_name(kafka, serve, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, n, '{"a":1}' if n else "junk", "=1+1") for n in range(2000)])
    site = serve()
    api = site.client("admin", "oncall")
    api.wait("/counts", until=lambda counts: counts["total"] == 2000)

    job = api.finish(api.post("/fix", all=True, set=["/b=2"], remove=["/a"], background=True, **CHANGE))
    assert (job["done"], job["reply"]["result"]["changed"], job["reply"]["result"]["failed"]) == (2000, 1999, 1)
    assert site.client().request("GET", "/jobs/{id}", job["id"]).code == "not_found"
    assert api.finish(api.post("/purge", case=["zzzz"], background=True))["error"]["code"] == "not_found"
    assert api.request("GET", "/export").body == desk.run("export").stdout_path.read_bytes()
    assert b"'=1+1" in api.request("GET", "/export", csv=True, state="open").body

    [junk] = [each["id"] for each in api.items("/cases", state="open")]
    for path, undo in ("/discard", False), ("/discard", True), ("/close", False), ("/close", True), ("/close", False):
        assert api.change(path, case=[junk], undo=undo)["cases"] == 1
    assert api.request("POST", "/discard", case=[junk]).code == "failed"
    assert api.change("/purge", all=True)["remaining_copies"]
    assert api.request("GET", "/cases/{id}/payload", junk).code == "not_found"
    actions = [entry["action"] for entry in api.items("/audit", person="oncall", limit=2)]
    assert actions[::-1] == [
        "fix",
        "export",
        "export-csv",
        "discard",
        "undo-discard",
        "close",
        "undo-close",
        "close",
        "purge",
    ]


def test_counts_of_a_large_store_follow_changes_from_here_and_elsewhere(kafka, serve, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, n, key=f"k{n}") for n in range(25_000)])
    api = serve().client()

    def open_cases():
        return api.get("/causes")["items"][0]["open"]

    api.wait("/causes", until=lambda page: [each["open"] for each in page["items"]] == [25_000])
    api.change("/discard", key="k1")
    assert open_cases() == 24_999
    desk.change("discard", "--key", "k2")
    wait_for(open_cases, 24_998)
    api.wait("/overview", until=lambda overview: overview["cases"]["discarded"] == 2)
