"""Loads topics and runs drivers, one at a time."""

import contextlib
import json
import shlex
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import ConsumerGroupState

from bench.data import Data
from bench.noise import QUIET, Noise
from bench.report import Report
from bench.results import Pass, Result, describe
from bench.sides import Side, native
from scripts.host import DevError
from scripts.kafka import shared
from tests.support.kafka import Kafka
from tests.support.waiting import wait_until

SECONDS_TO_START = 30
SECONDS_A_ROUND = 30
TURNS_A_ROUND = 2


@dataclass
class Choices:
    """The command line's options."""

    sides: list[str]
    variants: list[str]
    rounds: int
    attempts: int
    scale: float
    sweep: bool
    settings: list[tuple[str, str]]
    wrap: str
    lock: str
    chart: Path


class DriverError(DevError):
    pass


class DriverTooSlowError(DriverError):
    pass


class Bench:
    """What a workload's `run` is given."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.report = Report()
        self.brokers = shared.start()
        self.kafka = Kafka(self.brokers)
        self._login: Mapping[str, object] = {}
        self._stem = self.kafka.name("run")
        self._measured: dict[tuple[Data, str], list[Pass]] = {}

    def variant(self, name: str) -> bool:
        """Whether to run this part of a workload. If so, prints its heading."""
        wanted = not self.choices.variants or name in self.choices.variants
        if wanted:
            print(f" {name}", flush=True)
        return wanted

    def chosen(self, sides: Iterable[Side]) -> list[Side]:
        names, sweep = self.choices.sides, self.choices.sweep
        return [each for each in sides if (not names or each.name in names) and (sweep or not each.only_in_sweep)]

    def new_group(self) -> str:
        """A name whose retry topics are deleted with the run's others."""
        return f"{self._stem}-{time.time_ns()}"

    def scaled(self, count: int) -> int:
        return round(count * self.choices.scale)

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Wraps one measurement or other heavy step. Not re-entrant."""
        # It speaks once it has the lock, and ends when its input is closed.
        holder = [*shlex.split(self.choices.lock), "sh", "-c", "echo && cat"]
        with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as held:
            if not (held.stdout and held.stdout.readline()):
                raise DevError(f"--lock {self.choices.lock} did not run the command that it was given")
            yield

    @contextlib.contextmanager
    def elsewhere(self, kafka: Kafka, login: Mapping[str, object]) -> Iterator[None]:
        """Uses another broker for a while. `login` is what the measured sides need to reach it."""
        usual = self.kafka, self.brokers, self._login
        self.kafka, self.brokers, self._login = kafka, kafka.address, login
        try:
            yield
        finally:
            self.kafka, self.brokers, self._login = usual

    def output_of(self, command: Sequence[str], codes: Sequence[int] = (0,)) -> str:
        limit = (SECONDS_TO_START + SECONDS_A_ROUND * self.choices.rounds) * max(self.choices.scale, 1)
        try:
            result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=limit)
        except subprocess.TimeoutExpired as expired:
            raise DriverTooSlowError(f"{shlex.join(command)}\nwas killed after {limit:g} s") from expired
        if result.returncode not in codes:
            ending = (result.stdout + result.stderr)[-3000:]
            raise DriverError(f"{shlex.join(command)}\nexited with {result.returncode}:\n{ending}")
        for line in [line for line in result.stderr.splitlines() if " error: " in line][:3]:
            print(f"  {line}", flush=True)
        return result.stdout

    def measure(self, data: Data, sides: Iterable[Side]) -> Result:
        """Has each side read a preloaded topic. What another workload has measured already is not run again."""
        data = data.first(self.scaled(data.records))
        chosen = self.chosen(sides)
        for side in chosen:
            if (data, side.label) not in self._measured:
                self._measured[data, side.label] = self._quietest_run(side, data, self.choices.rounds)
            self.report.line(side.label, describe(self._measured[data, side.label]))
        return Result(self._measured[data, side.label] for side in chosen)

    def alternate(self, *entries: tuple[Data, Side]) -> None:
        """Measures sides that need no warm-up in turns, for `measure` to report, so that drift affects them alike."""
        turns = [(data.first(self.scaled(data.records)), side) for data, side in entries if self.chosen([side])]
        for data, side in turns:
            self._measured[data, side.label] = []
        for data, side in turns * self.choices.rounds * TURNS_A_ROUND:
            self._measured[data, side.label] += self._quietest_run(side, data, rounds=1)

    def command(self, side: Side, settings: Mapping[str, object]) -> list[str]:
        common = {"brokers": self.brokers, "group": self._stem, "rounds": self.choices.rounds, **self._login}
        command = side.command({**common, **settings, **dict(self.choices.settings)}, self.choices.scale)
        return [*shlex.split(self.choices.wrap), *command]

    def passes(self, side: Side, data: Data, topic: str, output: str) -> list[Pass]:
        """Reads a driver's output. Poison that is not in the dead-letter topic counts as lost."""
        passes = [Pass(data.records, **json.loads(line)) for line in output.splitlines() if line.startswith("{")]
        for each in passes:
            if data.poison:
                each.lost += max(data.poison - self.length(f"{topic}.{each.group}.quarantine"), 0)
        if broken := sum(each.lost + (each.out_of_order if side.name == "lazaret" else 0) for each in passes):
            self.report.at_most(f"{side.label}: records lost or out of order", broken, 0)
        self._delete_own_topics()
        return passes

    def load_command(self, settings: Mapping[str, object]) -> list[str]:
        return native("load", {"brokers": self.brokers, **settings})

    def length(self, topic: str) -> int:
        return sum(self.kafka.ends(topic).values())

    def owners(self, group: str) -> int:
        """The members that have partitions. None have while the group rebalances."""
        described = self.kafka.admin.describe_consumer_groups([group])[group].result()
        stable = described.state == ConsumerGroupState.STABLE
        return sum(bool(member.assignment.topic_partitions) for member in described.members) if stable else 0

    def close(self) -> None:
        self._delete_own_topics()
        self.kafka.close()

    def preload(self, data: Data) -> None:
        """These topics are kept for later runs, until the broker is stopped."""
        if not self.kafka.partitions(data.topic):
            self.kafka.create_topic(data.topic, data.partitions, {"retention.ms": "-1"})
        if self.length(data.topic) == 0:
            with self.alone():
                self.output_of(self.load_command(data.settings()))
        if (length := self.length(data.topic)) != data.records:
            self.kafka.delete_topic(data.topic)
            raise DevError(f"{data.topic} held {length} records, not {data.records}, and was deleted. Run this again.")

    def _quietest_run(self, side: Side, data: Data, rounds: int) -> list[Pass]:
        """Runs again while other programs disturb it. The choice among runs never looks at their speed."""
        self.preload(data)
        command = self.command(side, data.settings() | {"rounds": rounds})
        runs: dict[float, list[Pass]] = {}
        for _ in range(self.choices.attempts):
            with self.alone():
                noise = Noise()
                output = self.output_of(command)
                share = noise.share()
            runs[share] = self.passes(side, data, data.topic, output)
            if share <= QUIET:
                break
        if min(runs) > QUIET:
            self.report.line(side.label, f"disturbed: other programs took {min(runs):.0%} of the machine")
        return runs[min(runs)]

    def _delete_own_topics(self) -> None:
        def own() -> list[str]:
            return [topic for topic in self.kafka.admin.list_topics().topics if f".{self._stem}-" in topic]

        for topic in own():
            self.kafka.delete_topic(topic)
        wait_until(lambda: not own(), "the run's topics to be deleted")
