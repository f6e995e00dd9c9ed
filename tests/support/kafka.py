"""The tests' own view of Kafka, through a client that shares no code with Lazaret's wrappers."""

import contextlib
import uuid
from dataclasses import dataclass

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
    ResourceType,
)

from tests.support.waiting import PATIENCE, wait_until


@dataclass
class Record:
    """What is produced or was read. Text is sent as UTF-8, and None is Kafka's null."""

    value: bytes | str | None
    key: bytes | str | None = None
    headers: list | tuple = ()
    partition: int = -1
    timestamp: int = 0
    offset: int = -1

    def header(self, name):
        """The last header of that name, as text."""
        values = [value for key, value in self.headers if key == name]
        return values[-1].decode() if values and values[-1] is not None else None


class Kafka:
    """Names that it hands out are unique, and close() deletes every topic that starts with one."""

    def __init__(self, address, properties=None):
        self.address = address
        self.properties = {"bootstrap.servers": address, "log_level": 2} | (properties or {})
        self.admin = AdminClient(self.properties)
        self._names = []
        self._onlookers = {}

    def name(self, stem="group"):
        self._names.append(f"{stem}-{uuid.uuid4().hex[:8]}")
        return self._names[-1]

    def topic(self, stem="topic", partitions=1, config=None):
        """Creates a topic with a unique name."""
        return self.create_topic(self.name(stem), partitions, config)

    def create_topic(self, name, partitions=1, config=None):
        _result(self.admin.create_topics([NewTopic(name, partitions, config=config or {})]))
        self._wait_for_leaders(name, partitions)
        return name

    def add_partitions(self, topic, total):
        _result(self.admin.create_partitions([NewPartitions(topic, total)]))
        self._wait_for_leaders(topic, total)

    def delete_topic(self, topic):
        _result(self.admin.delete_topics([topic]))

    def delete_records(self, topic, before, partition=0):
        """What retention does, now."""
        _result(self.admin.delete_records([TopicPartition(topic, partition, before)]))

    def partitions(self, topic):
        """Empty if the topic does not exist."""
        return sorted(self.admin.list_topics(topic, timeout=PATIENCE).topics[topic].partitions)

    def topic_config(self, topic):
        entries = _result(self.admin.describe_configs([ConfigResource(ResourceType.TOPIC, topic)]))
        return {name: entry.value for name, entry in entries.items()}

    def configure(self, topic, config):
        changes = [
            ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET) for name, value in config.items()
        ]
        _result(
            self.admin.incremental_alter_configs(
                [ConfigResource(ResourceType.TOPIC, topic, incremental_configs=changes)]
            )
        )
        wait_until(lambda: config.items() <= self.topic_config(topic).items(), f"the new settings of {topic}")

    def compact(self, topic, finished, filler=None):
        """Hurries the cleaner until finished(records). It skips the last segment, which only a write can close."""
        self.configure(topic, {"segment.ms": "100", "min.cleanable.dirty.ratio": "0.0", "min.compaction.lag.ms": "0"})

        def compacted():
            self.produce(topic, [filler] if filler else [])
            return finished(self.read(topic))

        wait_until(compacted, f"the compaction of {topic}", interval=0.2)

    def producer(self, properties=None):
        # One request at a time keeps order without the half second that an idempotent producer takes to start.
        defaults = {"max.in.flight": 1, "message.max.bytes": 100 << 20, "linger.ms": 2}
        return Producer(self.properties | defaults | (properties or {}))

    def transactional_producer(self):
        producer = self.producer({"transactional.id": self.name("transaction")})
        producer.init_transactions(PATIENCE)
        return producer

    def consumer(self, group, properties=None):
        defaults = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
        return Consumer(self.properties | defaults | {"fetch.wait.max.ms": 20} | (properties or {}))

    def produce(self, topic, records, properties=None):
        """Writes Records, (key, value) pairs or bare values, and returns once the broker has them all."""
        errors = []
        reports = {"delivery.report.only.error": True, "on_delivery": lambda error, _: error and errors.append(error)}
        producer = self.producer(reports | (properties or {}))
        producer.list_topics(topic, timeout=PATIENCE)  # Otherwise it may look the leaders up a second later.
        for record in records:
            send(producer, topic, record)
        assert producer.flush(PATIENCE) == 0, f"writes to {topic} timed out"
        assert not errors, f"writes to {topic} failed: {errors[0]}"

    def read(self, topic):
        """Every committed record there is now, by partition and offset. A missing topic has none."""
        unread = set(self.partitions(topic))
        records = []
        with contextlib.closing(self.consumer("reader", {"enable.partition.eof": True})) as consumer:
            consumer.list_topics(topic, timeout=PATIENCE)
            consumer.assign([TopicPartition(topic, partition, 0) for partition in unread])
            while unread:
                message = consumer.poll(PATIENCE)
                assert message is not None, f"{topic} {unread} could not be read to its end"
                if not message.error():
                    records.append(_record(message))
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
                else:
                    raise KafkaException(message.error())
        return sorted(records, key=lambda record: (record.partition, record.offset))

    def wait_for_records(self, topic, count, timeout=PATIENCE):
        """Returns all of the topic's records once it has at least `count`."""
        __tracebackhide__ = True
        return wait_until(
            lambda: len(records := self.read(topic)) >= count and records,
            lambda: f"{count} records in {topic}; it has {len(self.read(topic))}",
            timeout,
            interval=0.2,
        )

    def ends(self, topic):
        """{partition: end offset}"""
        request = {TopicPartition(topic, partition): OffsetSpec.latest() for partition in self.partitions(topic)}
        futures = self.admin.list_offsets(request) if request else {}
        return {asked.partition: future.result().offset for asked, future in futures.items()}

    def commits(self, group, topic):
        """{partition: TopicPartition with .offset and .metadata}, for those that the group has committed."""
        # Not through the admin client, which librdkafka 2.14 crashes if the group's coordinator has just moved.
        if group not in self._onlookers:
            self._onlookers[group] = self.consumer(group)
        asked = [TopicPartition(topic, partition) for partition in self.partitions(topic)]

        def answer():
            try:
                return self._onlookers[group].committed(asked, PATIENCE)
            except KafkaException as error:
                # A new broker names a coordinator before that has loaded its groups.
                if error.args[0].code() != KafkaError.NOT_COORDINATOR:
                    raise

        listed = wait_until(answer, f"the coordinator of {group}") if asked else []
        return {each.partition: each for each in listed if each.offset >= 0}

    def committed(self, group, topic, partition=0):
        commit = self.commits(group, topic).get(partition)
        return commit.offset if commit else None

    def commit(self, group, topic, offset, partition=0, metadata=""):
        """Commits from outside, which Kafka allows only while the group has no members."""
        with contextlib.closing(self.consumer(group)) as consumer:
            consumer.commit(offsets=[TopicPartition(topic, partition, offset, metadata)], asynchronous=False)

    def lag(self, group, topic):
        commits = self.commits(group, topic)
        return sum(end - (commits[each].offset if each in commits else 0) for each, end in self.ends(topic).items())

    def wait_until_caught_up(self, group, topic, timeout=PATIENCE):
        __tracebackhide__ = True
        wait_until(
            lambda: self.lag(group, topic) == 0,
            lambda: f"{group} to catch up on {topic}; its lag is {self.lag(group, topic)}",
            timeout,
            interval=0.1,
        )

    def members(self, group):
        """{member id: [(topic, partition), ...]}"""
        members = _result(self.admin.describe_consumer_groups([group])).members
        return {m.member_id: [(p.topic, p.partition) for p in m.assignment.topic_partitions] for m in members}

    def close(self):
        while self._onlookers:
            self._onlookers.popitem()[1].close()
        if self._names:
            existing = self.admin.list_topics(timeout=PATIENCE).topics
            if ours := [topic for topic in existing if topic.startswith(tuple(self._names))]:
                _result(self.admin.delete_topics(ours))

    def _wait_for_leaders(self, topic, partitions):
        def answers():
            with contextlib.suppress(KafkaException):
                return len(self.ends(topic)) == partitions

        wait_until(answers, f"the leaders of {topic}", interval=0.02)


def send(producer, topic, record):
    """Queues a Record, a (key, value) pair or a bare value."""
    if not isinstance(record, Record):
        record = Record(record[1], record[0]) if isinstance(record, tuple) else Record(record)
    options = {"partition": record.partition, "timestamp": record.timestamp, "headers": list(record.headers)}
    while True:
        try:
            return producer.produce(topic, record.value, record.key, **options)
        except BufferError:
            producer.poll(0.05)


def begin_transaction(producer, topic, records):
    """Leaves the records on the broker, for the caller to commit or abort."""
    producer.begin_transaction()
    for record in records:
        send(producer, topic, record)
    producer.flush(PATIENCE)


def _record(message):
    headers = message.headers() or []
    return Record(
        message.value(), message.key(), headers, message.partition(), message.timestamp()[1], message.offset()
    )


def _result(futures):
    return [future.result(PATIENCE) for future in futures.values()][-1]
