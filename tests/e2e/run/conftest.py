import json
import shlex
import sys
from pathlib import Path

import pytest

from scripts.host import ROOT
from tests.e2e.run.endpoint import Endpoint
from tests.support.processes import built


class Program:
    """build/lazaret, for one topic and one group."""

    def __init__(self, processes, bootstrap, topic, group):
        self.processes, self.bootstrap, self.topic, self.group = processes, bootstrap, topic, group

    @property
    def flags(self):
        return ["-b", self.bootstrap, "--topic", self.topic, "--group", self.group]

    def run(self, *flags, **options):
        return self.processes.start(built("lazaret"), "run", *self.flags, "--start", "earliest", *flags, **options)

    def call(self, command, *flags, **options):
        return self.processes.run(built("lazaret"), command, *self.flags, *flags, **options)

    def json(self, command, *flags):
        return json.loads(self.call(command, "--output", "json", *flags).stdout)


class Child:
    """The command of scripted_child.py, and the journal that it keeps."""

    def __init__(self, directory):
        self.journal = directory / "journal"
        self.journal.touch()
        script = Path(__file__).with_name("scripted_child.py")
        self.command = shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable, str(script), str(self.journal)])

    @property
    def calls(self):
        return [json.loads(line) for line in self.journal.read_text().split("\n")[:-1]]


@pytest.fixture
def lazaret(processes, bootstrap, topic, group):
    return Program(processes, bootstrap, topic, group)


@pytest.fixture
def child(tmp_path):
    return Child(tmp_path)


@pytest.fixture
def endpoint():
    server = Endpoint()
    yield server
    server.stop()


@pytest.fixture
def quarantine(topic):
    return f"{topic}.quarantine"
