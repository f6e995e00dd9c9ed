"""What the demo's story is played on: a topic, a group, a database and the terminal."""

import contextlib
import json
import shlex
import sqlite3
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from scripts.kafka import shared
from tests.support.kafka import Kafka, Record
from tests.support.processes import Process, Processes, built
from tests.support.waiting import wait_until

LOANS = 11
CORRUPT_OFFSET = 2
KIOSK_LOANS = range(LOANS, LOANS + 24)


def heading(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n{text}", flush=True)


def say(text: str) -> None:
    print(f"\n{textwrap.fill(text, width=100, initial_indent='   ', subsequent_indent='   ')}", flush=True)


def show(lines: Iterable[str]) -> None:
    print("", *(f"      {line}" for line in lines), sep="\n", flush=True)


def loan_id(number: int) -> str:
    return f"L-{1000 + number}"


def member_id(number: int) -> int:
    return 500 + number


def returned(number: int) -> str:
    """The event that a branch should publish for this loan."""
    return json.dumps({"loanId": loan_id(number), "memberId": member_id(number), "fine": number % 3 * 50})


class Stage(ABC):
    """Starts empty, whatever an earlier demo left. Closing it ends its processes and leaves its data to look at."""

    quarantine: str
    # How the service and the command line are told of the broker.
    brokers: str
    settings: dict[str, str]

    def __init__(self, topic: str, group: str, directory: Path) -> None:
        self.topic, self.group, self.directory = topic, group, directory
        self.database = directory / "library.db"
        self.store = directory / "cases.db"
        self.processes = Processes(directory)
        self._reset_database()

    @abstractmethod
    def produce(self, records: list[tuple[str, str]]) -> None:
        """Each is a key and a value."""

    @abstractmethod
    def offsets(self) -> tuple[int, int]:
        """The group's commit, and the end of the topic."""

    def publish(self, numbers: range) -> None:
        records = [(loan_id(n), "payload=corrupt" if n == CORRUPT_OFFSET else returned(n)) for n in numbers]
        self.produce(records)
        show(f"offset {number:>2}  {key}  {value}" for number, (key, value) in zip(numbers, records, strict=True))

    def start(self, service: str) -> Process:
        program = built(f"examples/libraryd/{service}")
        process: Process = self.processes.start(
            program, self.brokers, self.group, self.topic, self.database, env={"LAZARET_STORE": str(self.store)}
        )
        return process

    def lazaret(self, *words: str) -> str:
        """Shows a command and its output, and returns the output."""
        settings = self.settings | {"LAZARET_STORE": str(self.store)}
        output: str = self.processes.run(built("lazaret"), *words, env=settings).stdout
        show([f"$ lazaret {shlex.join(words)}", *output.splitlines()])
        return output

    def show_receipts(self, number: int) -> None:
        with contextlib.closing(sqlite3.connect(self.database)) as database:
            (count,) = database.execute("SELECT count(*) FROM receipts WHERE loan_id = ?", [loan_id(number)]).fetchone()
        show([f"receipts mailed for {loan_id(number)}: {count}"])

    def show_progress(self) -> None:
        """As the broker and the database tell it, not as the service does."""
        committed, end = self.offsets()
        with contextlib.closing(sqlite3.connect(self.database)) as database:
            (count,) = database.execute("SELECT count(*) FROM loans WHERE state = 'returned'").fetchone()
        show([f"committed {committed}, end {end}, lag {end - committed}; loans returned: {count}"])

    def close(self) -> None:
        self.processes.close()

    def _reset_database(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        for old in (self.database, *self.directory.glob(f"{self.store.name}*")):
            old.unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(self.database, autocommit=True)) as database:
            database.executescript(Path(__file__).with_name("schema.sql").read_text())
            loans = [(loan_id(number), member_id(number)) for number in range(KIOSK_LOANS.stop)]
            database.executemany("INSERT INTO loans (loan_id, member_id) VALUES (?, ?)", loans)


class KafkaStage(Stage):
    def __init__(self, topic: str, group: str, directory: Path) -> None:
        super().__init__(topic, group, directory)
        self.kafka = Kafka(shared.start())
        self.quarantine, self.brokers = f"{topic}.quarantine", self.kafka.address
        self.settings = {"LAZARET_BOOTSTRAP_SERVER": self.kafka.address}
        self._reset_topics()

    def produce(self, records: list[tuple[str, str]]) -> None:
        self.kafka.produce(self.topic, records)

    def offsets(self) -> tuple[int, int]:
        return self.kafka.committed(self.group, self.topic), self.kafka.ends(self.topic)[0]

    def publish_faulty(self) -> None:
        """Two causes for the quarantine, and a loan that the database lacks, which waits for a retry."""
        kiosk = [("producer", "kiosk"), ("producer-version", "2.3")]
        desk = [("producer", "front-desk"), ("producer-version", "1.9")]
        events = [({"loanId": loan_id(number), "fine": 0}, kiosk) for number in KIOSK_LOANS]
        events.append(({"loanId": loan_id(0), "memberId": member_id(0), "fine": -50, "correction": 1}, desk))
        events.append(({"loanId": loan_id(KIOSK_LOANS.stop), "memberId": member_id(0), "fine": 0}, desk))
        self.kafka.produce(self.topic, [Record(json.dumps(each), str(each["loanId"]), by) for each, by in events])

    def _reset_topics(self) -> None:
        """Deleting a topic deletes its commits too."""
        for topic in (self.topic, f"{self.topic}.quarantine", f"{self.topic}.{self.group}.retry"):
            if self.kafka.partitions(topic):
                self.kafka.delete_topic(topic)
        wait_until(lambda: self.kafka.committed(self.group, self.topic) is None, "the last demo's commit to go")
        self.kafka.create_topic(self.topic)
