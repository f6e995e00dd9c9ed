"""Launches KRaft clusters whose nodes are both broker and controller."""

import base64
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scripts import java
from scripts.host import LOOPBACK, DevError, free_port
from scripts.server import SHORT_LIVED, Server, Servers

HERE = Path(__file__).resolve().parent

# Kafka's defaults, but for minimums and periods that would keep a developer or a test waiting.
SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAIN",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": "3",
    "transaction.state.log.num.partitions": "3",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "500",
    "group.consumer.min.session.timeout.ms": "1000",
    "group.consumer.session.timeout.ms": "6000",
    "group.consumer.min.heartbeat.interval.ms": "100",
    "group.consumer.heartbeat.interval.ms": "500",
    "log.cleaner.backoff.ms": "500",
    "log.cleaner.dedupe.buffer.size": str(16 << 20),
    "log.initial.task.delay.ms": "1000",
    "log.retention.check.interval.ms": "1000",
    "log.segment.delete.delay.ms": "1000",
}


def tool(main_class: str, *arguments: str, jvm: Sequence[str] = SHORT_LIVED) -> list[str]:
    """The command line of one of Kafka's own programs, such as org.apache.kafka.tools.TopicCommand."""
    logging = f"-Dlog4j2.configurationFile={HERE / 'log4j2.properties'}"
    return java.command(HERE, main_class, *arguments, options=[*jvm, "-Djava.net.preferIPv4Stack=true", logging])


@dataclass
class Listener:
    protocol: str = "PLAINTEXT"
    port: int = field(default_factory=free_port)
    # Where clients are sent, if something stands between them and the broker.
    advertised_port: int | None = None

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.advertised_port or self.port}"


class Broker(Server):
    name = "Kafka"
    ready = "Kafka Server started"

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self.listeners = {"PLAIN": Listener(), "CONTROLLER": Listener()}

    def command(self) -> list[str]:
        return tool("kafka.Kafka", str(self.config), jvm=self.jvm)


class Cluster(Servers):
    """A new cluster in an empty directory. Add listeners to its brokers, then start it or use it in `with`."""

    def __init__(self, directory: Path, brokers: int = 1, settings: Mapping[str, str] | None = None) -> None:
        self.brokers = [Broker(directory / f"broker-{node}") for node in range(brokers)]
        self.settings = SETTINGS | _replication(brokers) | dict(settings or {})

    def bootstrap(self, listener: str = "PLAIN") -> str:
        return ",".join(broker.listeners[listener].address for broker in self.brokers)

    def start(self) -> None:
        self.format()
        for broker in self.brokers:
            broker.launch()
        for broker in self.brokers:
            broker.wait_until_ready()

    def stop(self) -> None:
        for broker in self.brokers:
            broker.kill()

    def format(self) -> None:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        for node, broker in enumerate(self.brokers):
            broker.configure(self._node_settings(node) | self.settings)
            storage = tool("kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", "-c", str(broker.config))
            result = subprocess.run(storage, capture_output=True, text=True, check=False)
            if result.returncode != 0:
                raise DevError(f"Kafka could not format {broker.directory}:\n{result.stdout}{result.stderr}")

    def _node_settings(self, node: int) -> dict[str, str]:
        listeners = self.brokers[node].listeners.items()
        voters = (f"{n}@{broker.listeners['CONTROLLER'].address}" for n, broker in enumerate(self.brokers))
        return {
            "node.id": str(node),
            "log.dirs": str(self.brokers[node].directory / "data"),
            "controller.quorum.voters": ",".join(voters),
            "listeners": ",".join(f"{name}://{LOOPBACK}:{each.port}" for name, each in listeners),
            "advertised.listeners": ",".join(f"{name}://{each.address}" for name, each in listeners),
            "listener.security.protocol.map": ",".join(f"{name}:{each.protocol}" for name, each in listeners),
        }


def _replication(brokers: int) -> dict[str, str]:
    copies, in_sync = str(min(brokers, 3)), "2" if brokers >= 3 else "1"
    return {
        "default.replication.factor": copies,
        "offsets.topic.replication.factor": copies,
        "transaction.state.log.replication.factor": copies,
        "share.coordinator.state.topic.replication.factor": copies,
        "min.insync.replicas": in_sync,
        "transaction.state.log.min.isr": in_sync,
        "share.coordinator.state.topic.min.isr": in_sync,
    }
