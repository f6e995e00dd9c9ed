"""Redrives through the retry log, which reach one group and come with a verdict."""

import contextlib
import json
import sqlite3

from scripts.host import ROOT
from tests.support.desk import Desk
from tests.support.kafka import Record
from tests.support.processes import built
from tests.support.stage import scripted
from tests.support.waiting import wait_for

MARKS = ["x-redrive-batch", "x-fixed-by", "x-fix-reason", "lazaret-case", "lazaret-case-topic", "lazaret-revision"]


def test_a_fixed_record_is_handled_once_by_its_group_alone(kafka, desk, topic, group, processes, tmp_path):
    fixed = json.dumps({"loanId": "L-2", "memberId": 502, "fine": 0})
    with contextlib.closing(sqlite3.connect(tmp_path / "library.db", autocommit=True, timeout=60)) as library:
        library.executescript((ROOT / "examples/libraryd/schema.sql").read_text())
        library.execute("INSERT INTO loans (loan_id, member_id) VALUES ('L-2', 502)")
        kafka.produce(topic, [("L-2", "payload=corrupt")])
        processes.start(built("examples/libraryd/libraryd"), kafka.address, group, topic, tmp_path / "library.db")
        wait_for(lambda: kafka.committed(group, topic), 1)
        [case] = desk.ids("--from", f"{topic}.quarantine")
        desk.change("fix", case, "--value", fixed)

        run = desk("redrive", "--case", case)
        assert (run["cases"], run["top_keys"], run["warnings"]) == (1, [{"key": "L-2", "cases": 1}], [])
        assert [(diff["before"], diff["after"]) for diff in run["diffs"]] == [("payload=corrupt", fixed)]
        assert kafka.read(f"{topic}.{group}.retry") == []

        desk.execute(run["plan"])
        assert desk("verify", run["plan"], "--wait", "60s")["verified"]
        assert "--again" in desk.refusal("redrive", case)
        assert desk("verify", desk.redrive(case, "--again")["plan"], "--wait", "60s")["verified"]

        assert library.execute("SELECT loan_id FROM receipts").fetchall() == [("L-2",)]
    shown = desk("show", case)
    assert (shown["state"], shown["original"]) == ("handled", "payload=corrupt")
    assert len(kafka.read(topic)) == 1


def test_failing_again_reopens_the_case_and_stops_the_plan(kafka, desk, stage):
    stage.produce([scripted("reject", f"k{n}") for n in range(20)])
    stage.start()
    stage.catch_up()
    ids = desk.ids("--from", stage.quarantine)

    status = desk.execute(desk.plan("--all"), "--wait", "60s", expect=3)
    assert (status["state"], status["pending"]) == ("stopped", 15)
    assert desk("verify", status["plan"], "--wait", "60s", expect=3)["failed"] == 5
    stage.wait_for_quarantine(25)

    assert [(case["id"], case["state"]) for case in desk("cases")] == [(case, "open") for case in ids]
    assert [case["attempts"] for case in desk("cases")] == [2] * 5 + [1] * 15
    assert len(stage.calls()) == 25


def test_a_plan_stops_when_too_many_fail_after_the_first(laptop, stage):
    stage.produce([scripted("reject", f"k{n}") for n in range(2000)])
    stage.start()
    stage.catch_up()

    status = laptop.execute(laptop.plan("--from", stage.quarantine), "--first", "0", "--rate", "50", expect=3)
    assert status["state"] == "stopped"
    assert status["failed"] > 10
    assert status["pending"] > 0


def test_bytes_survive_quarantine_store_export_and_redrive(kafka, desk, stage, processes, tmp_path):
    kafka.configure(stage.topic, {"retention.ms": "-1"})  # The records bear an old time.
    headers = [("a", b"1"), ("b", b"2"), ("a", b"3"), ("null", None), ("empty", b""), ("raw", b"\xff\0;h1:")]
    own = [("reason", b"mine"), ("original-topic", b"mine"), ("x-fixed-by", b"mine")]
    records = [Record(None, b"k"), Record(b"", None), Record(b"\xff\xfe\0", b"", headers), Record(b"v", b"\x80", own)]
    stage.produce(
        [scripted("reject", each.key, each.value, each.headers, timestamp=1_790_000_000_123) for each in records]
    )
    stage.start(content=True)
    stage.catch_up()

    first = Desk(processes, tmp_path / "first.db", kafka.address)
    first.run("export", "--from", stage.quarantine, "--file", tmp_path / "archive")
    desk.change("import", tmp_path / "archive")
    desk.change("take-over", stage.quarantine)
    desk.execute(desk.plan("--all"), "--wait", "60s", expect=3)

    for offset in range(len(records)):
        original, again = (call.record for call in stage.calls(offset))
        assert [name for name, _ in again.headers[-len(MARKS) :]] == MARKS
        again.headers = again.headers[: -len(MARKS)]
        assert again == original
