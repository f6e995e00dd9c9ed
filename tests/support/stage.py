"""Directs puppets (tests/support/puppet) that consume one topic in one group, and reads what they did."""

import ast
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from tests.support.kafka import Record
from tests.support.processes import built
from tests.support.waiting import PATIENCE, wait_until

# Short, so that a killed member is replaced soon; long enough that a loaded machine evicts no live one.
CLASSIC = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 200}
PROTOCOLS = {"classic": CLASSIC, "kip-848": {"group.protocol": "consumer"}}
# A restarted process takes its predecessor's place at once.
STATIC = {"group.instance.id": "only", "session.timeout.ms": 30_000}


def scripted(script, key=None, value="v", headers=(), **rest):
    """A record that tells the puppet what to do; puppet/script.hpp has the language."""
    return Record(value, key, [*headers, ("do", script.encode())], **rest)


def healthy(count, keys=1000):
    return [(f"k{index % keys}", "v") for index in range(count)]


class Call(NamedTuple):
    pid: int
    time: float
    topic: str
    partition: int
    offset: int
    attempt: int
    action: str
    key: bytes | None
    # What the handler was given, for a puppet started with content=True.
    record: Record | None = None

    @property
    def place(self):
        return self.topic, self.partition, self.offset


class Stage:
    def __init__(self, kafka, processes, topic, group):
        self.kafka, self.processes, self.topic, self.group = kafka, processes, topic, group
        self.gate = processes.directory / f"{group}.gate"
        self._journal = processes.directory / f"{group}.journal"
        self._journal.touch()
        self._calls, self._bytes_read = [], 0

    @property
    def quarantine(self):
        return f"{self.topic}.quarantine"

    @property
    def retry_log(self):
        return f"{self.topic}.{self.group}.retry"

    def start(self, properties=CLASSIC, **flags):
        """Starts a member. Flags are those of puppet/flags.cpp and script.hpp; None leaves one out."""
        defaults = {"brokers": self.kafka.address, "group": self.group, "topics": self.topic, "start": "earliest"}
        defaults |= {"commit_interval": 100, "delays": 200, "journal": self._journal, "gate": self.gate}
        arguments = [f"{name}={value}" for name, value in (defaults | properties | flags).items() if value is not None]
        return self.processes.start(built("tests/puppet"), *arguments)

    def produce(self, records, properties=None):
        self.kafka.produce(self.topic, records, properties)

    def calls(self, offset=None):
        """Every member's calls so far, in the order that they happened."""
        with self._journal.open("rb") as journal:
            journal.seek(self._bytes_read)
            for line in journal:
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    self._calls.append(_call(line.decode()))
        return [call for call in self._calls if offset is None or call.offset == offset]

    def successes(self):
        return [call for call in self.calls() if call.action == "done"]

    def handled(self):
        """The offset of each success, in order and with repeats."""
        return [call.offset for call in self.successes()]

    def repeated(self):
        return [place for place, count in Counter(call.place for call in self.successes()).items() if count > 1]

    def keys_out_of_order(self):
        """The keys whose records did not first succeed in offset order."""
        offsets = defaultdict(dict)
        for call in self.successes():
            offsets[call.topic, call.partition, call.key].setdefault(call.offset)
        return [lane for lane, seen in offsets.items() if lane[2] is not None and list(seen) != sorted(seen)]

    def wait_for_successes(self, count, timeout=PATIENCE):
        """Counts records, not repeats."""
        __tracebackhide__ = True

        def distinct():
            return len({call.place for call in self.successes()})

        wait_until(lambda: distinct() >= count, lambda: f"{count} successes; there are {distinct()}", timeout, 0.1)

    def wait_for_calls(self, offset, count=1):
        __tracebackhide__ = True
        wait_until(lambda: len(self.calls(offset)) >= count, lambda: f"{count} calls: {self.calls(offset)}")
        return self.calls(offset)

    def wait_for_quarantine(self, count=1, timeout=PATIENCE):
        __tracebackhide__ = True
        return self.kafka.wait_for_records(self.quarantine, count, timeout)

    def quarantined(self):
        """The source offset of each quarantine record."""
        return [int(record.header("original-offset")) for record in self.kafka.read(self.quarantine)]

    def committed(self):
        return self.kafka.committed(self.group, self.topic)

    def catch_up(self, timeout=PATIENCE):
        __tracebackhide__ = True
        self.kafka.wait_until_caught_up(self.group, self.topic, timeout)

    def unsettled(self):
        """The retry log as compaction would leave it, without the tombstones."""
        latest = {(record.partition, record.key): record for record in self.kafka.read(self.retry_log)}
        return [record for record in latest.values() if record.value is not None]

    def supervise(self, until, timeout=PATIENCE, **flags):
        """Restarts a member whenever it dies, until until(dead). Returns the last member and the dead ones."""
        __tracebackhide__ = True
        members = [self.start(STATIC, **flags)]

        def finished():
            if not members[-1].running:
                members.append(self.start(STATIC, **flags))
            return until(members[:-1])

        wait_until(finished, lambda: f"the supervised consumer, after {len(members) - 1} deaths", timeout, 0.1)
        return members[-1], members[:-1]


def status(member):
    """The last status that a member printed."""
    lines = member.stdout.split("\n")[:-1]
    return ast.literal_eval(lines[-1]) if lines else {"handled": 0, "quarantined": 0, "why": "", "partitions": []}


def owned(member):
    return sorted(each["partition"] for each in status(member)["partitions"])


def waiting(member):
    return sum(each["waiting"] for each in status(member)["partitions"])


def peak_megabytes(member):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{member.pid}/status").read_text())[1]) / 1024


def refusal(member):
    """Waits for a member to stop by itself with an error, and returns the message."""
    assert member.wait() in {1, 2}
    return member.stderr.partition("stopped: ")[2]


def _bytes(word):
    return None if word == "-" else bytes.fromhex(word[1:])


def _call(line):
    pid, time, topic, partition, offset, attempt, action, key, *content = line.split()
    record = None
    if content:
        timestamp, value, *headers = content
        pairs = [(_bytes(name).decode(), _bytes(data)) for name, data in zip(headers[::2], headers[1::2], strict=True)]
        record = Record(_bytes(value), _bytes(key), pairs, int(partition), int(timestamp), int(offset))
    place = (sys.intern(topic), int(partition), int(offset))
    return Call(int(pid), float(time), *place, int(attempt), sys.intern(action), _bytes(key), record)
