"""The traffic and the faults. Each actor is a generator that yields how many seconds to leave it alone."""

import contextlib
import heapq
import random
import signal
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

from confluent_kafka import KafkaException

from tests.support.kafka import Record, send
from tests.support.stage import scripted

SCRIPTS = {"reject": 0.0005, "throw": 0.0001, "retry*1": 0.01, "retry*4": 0.002, "later*1": 0.002}
# Keys come and go, about ten records each, so that the order at a key's end is tested all through the run.
WINDOW, KEYS_PER_WINDOW = 10_000, 1000
CONSUMERS = 3
# One member is static, and resumes at once. The others' partitions move when their session ends.
STATIC_SLOT = 0


@dataclass(frozen=True)
class Plan:
    records: int
    seconds: int
    kills: int
    broker_restarts: int
    freezes: int
    cuts: int
    deadly_records: int


class Storm:
    def __init__(self, plan, stage, cluster, relays, protocol, seed):
        self.plan, self.stage, self.cluster, self.relays, self.protocol = plan, stage, cluster, relays, protocol
        self.seed = seed
        self.random = random.Random(seed)
        self.counts = Counter()
        self.zombies = defaultdict(list)
        self.unclean = []
        self.unexplained_exits = []
        self.members = [self._launch(slot) for slot in range(CONSUMERS)]
        self._disturbances = 0  # Faults under way that can cost a live member its place in the group.
        self._busy = set()  # The slots that a fault has taken.

    def rage(self):
        """Returns once every record is written and every fault is over."""
        plan = self.plan
        faults = [(self._kill, plan.kills // 2), (self._kill, plan.kills - plan.kills // 2)]
        faults += [(self._freeze, plan.freezes), (self._cut, plan.cuts), (self._restart_broker, plan.broker_restarts)]
        actors = [self._traffic(), *(self._spread(fault, count) for fault, count in faults)]
        queue = [(0, index) for index in range(len(actors))]
        while queue:
            due, index = heapq.heappop(queue)
            time.sleep(max(0, due - time.monotonic()))
            self.revive()
            if self._disturbances:
                self.unclean.append(time.time())
            if (pause := next(actors[index], None)) is not None:
                heapq.heappush(queue, (time.monotonic() + pause, index))

    def revive(self):
        """The supervisor of consumers that died without the storm's help."""
        for slot, member in enumerate(self.members):
            if slot not in self._busy and not member.running:
                self._replace(slot)

    def _replace(self, slot):
        member = self.members[slot]
        self.unclean.append(time.time())
        if member.returncode == -signal.SIGSEGV and any(
            call.pid == member.pid and call.action == "segfault" for call in reversed(self.stage.calls())
        ):
            self.counts["deaths by a record"] += 1
        elif slot == STATIC_SLOT and member.returncode == 1 and "Static consumer fenced" in member.stderr:
            # Fatal in librdkafka, and it can follow a session that ended while a commit was unanswered.
            self.counts["exits of a fenced static member"] += 1
        elif member.returncode == 1 and "consuming" not in member.stderr and "Timed out" in member.stderr:
            self.counts["starts that timed out"] += 1
        elif member.returncode != -signal.SIGKILL:
            self.unexplained_exits.append(member.report())
        self.members[slot] = self._launch(slot)

    def _launch(self, slot):
        static = {"group.instance.id": "static"} if slot == STATIC_SLOT else {}
        properties = self.protocol | static | {"client.id": f"slot{slot}"}
        flags = {"concurrency": 4, "delays": "200,400,800", "commit_interval": 500}
        return self.stage.start(properties, brokers=self.cluster.bootstrap("RELAYED"), **flags)

    def _traffic(self):
        errors = []
        reports = {"delivery.report.only.error": True, "on_delivery": lambda error, _: error and errors.append(error)}
        producer = self.stage.kafka.producer(
            reports | {"enable.idempotence": True, "max.in.flight": 5, "linger.ms": 20}
        )
        started = time.monotonic()
        for index, record in enumerate(self._records()):
            send(producer, self.stage.topic, record)
            if index % 200 == 0:
                yield max(0, started + self.plan.seconds * index / self.plan.records - time.monotonic())
        while producer.flush(0):
            yield 0.1
        assert not errors, errors[0]

    def _records(self):
        chance = random.Random(self.seed)
        deadly = set(chance.sample(range(self.plan.records // 2), self.plan.deadly_records))
        scripts = chance.choices([*SCRIPTS, None], [*SCRIPTS.values(), 1 - sum(SCRIPTS.values())], k=self.plan.records)
        for index, drawn in enumerate(scripts):
            key, value = f"{index // WINDOW}-{chance.randrange(KEYS_PER_WINDOW)}", f"{index:0100}"
            script = "segfault" if index in deadly else drawn
            yield scripted(script, key, value) if script else Record(value, key)

    def _spread(self, fault, count):
        started = time.monotonic()
        for number in range(count):
            moment = self.plan.seconds * (number + self.random.uniform(0.2, 0.8)) / count
            yield max(0, started + moment - time.monotonic())
            yield from fault()

    def _take_a_slot(self):
        while not (free := [slot for slot in range(CONSUMERS) if slot not in self._busy]):
            yield 0.1
        self._busy.add(slot := self.random.choice(free))
        return slot

    def _kill(self):
        slot = yield from self._take_a_slot()
        self.members[slot].kill()
        self.unclean.append(time.time())
        self.counts["kills"] += 1
        yield self.random.uniform(0, 0.5)
        self._replace(slot)
        self._busy.remove(slot)

    def _freeze(self):
        slot = yield from self._take_a_slot()
        with self._as_zombie(slot, "freezes") as member:
            member.signal(signal.SIGSTOP)
            yield self.random.uniform(2, 8)
            member.signal(signal.SIGCONT)

    def _cut(self):
        slot = yield from self._take_a_slot()
        relays = self.random.sample(self.relays, self.random.randint(1, len(self.relays)))
        with self._as_zombie(slot, "cuts"):
            for relay in relays:
                relay.deafen(f"slot{slot}")
            yield self.random.uniform(0.2, 5)
            for relay in relays:
                relay.cut(f"slot{slot}")

    @contextlib.contextmanager
    def _as_zombie(self, slot, fault):
        """What it had read shortly before the fault is what it may act on afterwards."""
        member, began = self.members[slot], time.time()
        self._disturbances += 1
        yield member
        self._disturbances -= 1
        self.zombies[member.pid].append((began - 2, time.time() + 2))
        self.counts[fault] += 1
        self._busy.remove(slot)

    def _restart_broker(self):
        broker = self.cluster.brokers[self.counts["broker restarts"] % len(self.cluster.brokers)]
        self._disturbances += 1
        broker.kill(self.random.choice([signal.SIGKILL, signal.SIGTERM]))
        yield self.random.uniform(1, 4)
        broker.launch()
        self.counts["broker restarts"] += 1
        # Kafka itself promises nothing with two of three replicas gone.
        while not (broker.is_ready() and self._fewest_replicas() == len(self.cluster.brokers)):
            yield 0.5
        self._disturbances -= 1

    def _fewest_replicas(self):
        with contextlib.suppress(KafkaException):
            topics = self.stage.kafka.admin.list_topics(timeout=1).topics.values()
            return min(len(each.isrs) for topic in topics for each in topic.partitions.values())
