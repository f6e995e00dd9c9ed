import contextlib
import json
import sqlite3

from scripts.host import ROOT
from tests.support.processes import built
from tests.support.waiting import wait_for


def test_inbox_suite_passes(processes, database):
    assert "PASSED" in processes.run(built("tests/inbox_suite"), env={"INBOX_DATABASE": database}).stdout


def test_libraryd_gives_each_event_one_effect(kafka, topic, group, processes, laptop, tmp_path):
    def event(loan, fine, **rest):
        return loan, json.dumps({"loanId": loan, "memberId": 1, "fine": fine, **rest})

    with contextlib.closing(sqlite3.connect(tmp_path / "library.db", autocommit=True, timeout=60)) as library:
        library.executescript((ROOT / "examples/libraryd/schema.sql").read_text())
        library.execute("INSERT INTO loans VALUES ('a', 1, 'out', 0), ('b', 1, 'written-off', 0)")
        late = event("a", 20, correction=1)
        kafka.produce(topic, [event("a", 10), event("a", 10), event("a", 30, correction=2), late, event("b", 5)])
        processes.start(built("examples/libraryd/libraryd"), kafka.address, group, topic, tmp_path / "library.db")
        wait_for(lambda: kafka.committed(group, topic), 5)

        assert library.execute("SELECT loan_id, fine FROM receipts").fetchall() == [("a", 10), ("a", 30)]
    [case] = laptop("cases", "--from", f"{topic}.quarantine")
    assert (case["key"], case["reason"]) == ("b", "the loan was written off")
