"""version_1/ has a store of each kind and its export, as written before the schema's second step."""

import contextlib
import json
import sqlite3
from pathlib import Path

from tests.support.desk import Desk
from tests.support.postgres import psql

OLD = Path(__file__).with_name("version_1")


def exported(desk):
    return [json.loads(line) for line in desk.run("export").stdout.splitlines()]


def archive(kind):
    return [json.loads(line) for line in (OLD / f"{kind}.jsonl").read_text().splitlines()]


def test_a_version_1_store_opens_whole(processes, database):
    kind = "postgres" if "://" in database else "sqlite"
    script = (OLD / f"{kind}.sql").read_text()
    if kind == "postgres":
        assert not psql(database, script).stderr
    else:
        with contextlib.closing(sqlite3.connect(database, autocommit=True)) as old:
            old.executescript(script)
    desk = Desk(processes, database)

    assert exported(desk) == archive(kind)
    assert [(plan["state"], plan["sent"]) for plan in desk("plans")] == [("done", 1)]
    desk.change("discard", desk.ids("--state", "open")[0])
    assert "append-only" in desk.sql_error("DELETE FROM audit")


def test_a_version_1_export_imports_whole(processes, database):
    desk = Desk(processes, database)

    desk.change("import", OLD / "sqlite.jsonl")

    # The import adds its own audit entry to each case.
    assert [case | {"audit": case["audit"][:-1]} for case in exported(desk)] == archive("sqlite")
