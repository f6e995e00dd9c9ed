"""trace and reconcile."""

import contextlib
import sqlite3

import pytest

from tests.support.desk import EXECUTE, letter
from tests.support.kafka import Record
from tests.support.stage import scripted


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_trace_follows_a_record_through_each_fate(kafka, desk, stage, topic, group):
    stage.produce([("fine", "v"), scripted("later", "slow"), ("slow", "v"), scripted("reject", "bad")])
    member = stage.start(delays="3600000")
    stage.wait_for_quarantine()
    stage.catch_up()
    member.stop()
    stage.produce([("fine", "v")])

    def trace(*words):
        return desk("trace", "--group", group, "--topic", topic, *words)

    assert [(row["offset"], row["fate"]) for row in trace("--key", "fine")] == [(0, "passed"), (4, "not-read-yet")]
    assert [(row["fate"], bool(row["due"])) for row in trace("--key", "slow")] == [
        ("waiting", True),
        ("waiting", False),
    ]
    [bad] = trace("--partition", "0", "--offset", "3")
    assert bad["fate"] == "quarantined"
    assert trace("--partition", "0", "--offset", "5")[0]["fate"] == "no-record"
    assert trace("--key", "never") == []

    plan = desk.plan("--case", bad["case"])
    desk.execute(plan)
    kafka.delete_records(topic, before=4)
    assert [(row["offset"], row["fate"], row["plan"]) for row in trace("--key", "bad")] == [(3, "redriven", plan)]


def test_three_swallowed_records_of_140000_are_named_and_become_cases(kafka, desk, tmp_path, topic, group):
    lost, dead, twice, total = {17, 70_000, 139_989}, {18, 90_000}, 5, 140_000
    kafka.produce(topic, [f'{{"id": "P-{offset}"}}' for offset in range(total)])
    kafka.commit(group, topic, total - 10)
    dlt = kafka.create_topic(f"{topic}-dlt")
    kafka.produce(dlt, [letter(topic, offset, f'{{"id": "P-{offset}"}}', group=group) for offset in dead])
    paid = [f"P-{offset}" for offset in range(total - 10) if offset not in lost | dead]
    sheet = tmp_path / "paid.csv"
    rows = "".join(f'12,50;"{key}"\r\n' for key in (*paid, f"P-{twice}"))
    sheet.write_text(f"\ufeffAmount;Payment ID\r\n{rows};\r\n", newline="")
    reconcile = ("reconcile", "--group", group, "--topic", topic, "--business-key", "/id")
    by_sheet = (*reconcile, "--processed", sheet, "--column", "payment id")

    report = desk.change(*by_sheet, "--open", expect=3)

    found = [(each["verdict"], each["business_key"]) for each in report["problems"]]
    assert found == [*(("missing", f"P-{offset}") for offset in sorted(lost)), ("doubled", f"P-{twice}")]
    counts = [report[name] for name in ("records", "processed", "in_cases", "not_read_yet", "opened")]
    assert counts == [total, len(paid), 2, 10, 3]
    assert set(desk.offsets()) == lost | dead

    with contextlib.closing(sqlite3.connect(tmp_path / "shop.db", autocommit=False)) as shop:
        shop.execute("CREATE TABLE payments (id TEXT)")
        shop.executemany("INSERT INTO payments VALUES (?)", zip(paid))
        shop.commit()
    again = desk(*reconcile, "--database", tmp_path / "shop.db", "--query", "SELECT id FROM payments")
    assert (again["reconciled"], again["in_cases"]) == (True, 5)


def test_a_range_and_keys_that_repeat(kafka, desk, tmp_path, topic, group):
    kafka.configure(topic, {"retention.ms": "-1"})
    keys = ["old", "a", "a", "b", "b", None, "new"]
    kafka.produce(
        topic, [Record("v", key, timestamp=1_700_000_000_000 + day * 86_400_000) for day, key in enumerate(keys)]
    )
    kafka.commit(group, topic, len(keys))
    (listed := tmp_path / "keys.txt").write_text("a\nb\nb\n")
    reconcile = ("reconcile", "--group", group, "--topic", topic, "--processed", listed)

    def problems(*words):
        return [(each["verdict"], each["offset"]) for each in desk(*reconcile, *words, expect=3)["problems"]]

    assert problems("--since", "2023-11-15", "--until", "2023-11-20") == [("unsure", 1), ("without-key", 5)]
    assert problems("--partition", "0", "--first", "1", "--last", "4", "--unique") == [("doubled", 3)]
    listed.write_text("another kind of key\n")
    assert "no case was opened" in desk.refusal(*reconcile, "--open", *EXECUTE)
    assert desk.ids() == []
