"""Runs the commands on cases as one person with one store, and writes dead letters for them."""

import contextlib
import json
import sqlite3

from tests.support.kafka import Record
from tests.support.postgres import psql
from tests.support.processes import built

EXECUTE = ("--execute", "--reason", "a test")


class Desk:
    def __init__(self, processes, store, address=None, options=()):
        self.processes, self.store, self.address = processes, str(store), address
        self.options = ["--store", self.store, *(["-b", address] if address else []), *options]

    def start(self, *words, **options):
        return self.processes.start(built("lazaret"), *words, *self.options, **options)

    def run(self, *words, **options):
        __tracebackhide__ = True
        return self.processes.run(built("lazaret"), *words, *self.options, **options)

    def __call__(self, *words, **options):
        """The command's JSON."""
        __tracebackhide__ = True
        return json.loads(self.run(*words, "--output", "json", **options).stdout)

    def refusal(self, *words, expect=1):
        __tracebackhide__ = True
        return self.run(*words, expect=expect).stderr

    def change(self, *words, **options):
        __tracebackhide__ = True
        return self(*words, *EXECUTE, **options)

    def ids(self, *words):
        return [case["id"] for case in self("cases", *words)]

    def offsets(self, *words):
        return [case["offset"] for case in self("cases", *words)]

    def states(self, *words):
        return [case["state"] for case in self("cases", *words)]

    def value(self, case):
        return self.run("show", case, "--raw").stdout_path.read_bytes()

    def plan(self, *words):
        return self("redrive", *words)["plan"]

    def execute(self, plan, *words, **options):
        __tracebackhide__ = True
        return self.change("redrive", "--plan", plan, *words, **options)

    def redrive(self, *words):
        return self.execute(self.plan(*words))

    def sql_error(self, statement):
        """What the database says to a statement that goes around Lazaret. Empty if it is accepted."""
        if "://" in self.store:
            return psql(self.store, f"SET search_path = lazaret; {statement}").stderr
        with contextlib.closing(sqlite3.connect(self.store, autocommit=True)) as database:
            try:
                database.execute(statement)
            except sqlite3.Error as error:
                return str(error)
        return ""


def letter(origin, offset, value="{}", key=None, headers=(), reason="it failed", partition=0, group="billing"):
    """A dead letter as a team's own code writes it."""
    own = {"original-topic": origin, "original-partition": partition, "original-offset": offset}
    own |= {"original-group": group, "reason": reason}
    return Record(
        value, key, [*headers, *((name, each if isinstance(each, bytes) else str(each)) for name, each in own.items())]
    )
