"""Launches KRaft clusters whose nodes are both broker and controller."""

import base64
import os
import signal
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from scripts import java
from scripts.host import LOOPBACK, DevError, free_port, tail

HERE = Path(__file__).resolve().parent
READY = "Kafka Server started"
START_SECONDS = 180
# A JVM that lives for seconds spends most of them in the optimising compiler unless told not to.
SHORT_LIVED = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
LONG_LIVED = ("-Xmx1g", "-XX:+UseParallelGC")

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


@dataclass
class Broker:
    """One node. Its process is found through its directory, so another program can stop what this one started."""

    directory: Path
    jvm: Sequence[str] = SHORT_LIVED
    listeners: dict[str, Listener] = field(default_factory=lambda: {"PLAIN": Listener(), "CONTROLLER": Listener()})
    _child: subprocess.Popen[bytes] | None = None

    @property
    def log(self) -> Path:
        return self.directory / "broker.log"

    @property
    def config(self) -> Path:
        return self.directory / "server.properties"

    def pid(self) -> int | None:
        try:
            pid = int((self.directory / "pid").read_text())
            # After a reboot the number may belong to something else.
            return pid if bytes(self.config) in Path(f"/proc/{pid}/cmdline").read_bytes() else None
        except (OSError, ValueError):
            return None

    def launch(self) -> None:
        if self.log.exists():
            self.log.replace(self.directory / "previous.log")
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                tool("kafka.Kafka", str(self.config), jvm=self.jvm),
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.directory / "pid").write_text(str(self._child.pid))

    def is_ready(self) -> bool:
        return READY in self.log.read_text(errors="replace")

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            if not self._is_alive() or time.monotonic() > deadline:
                raise DevError(f"Kafka did not start. The end of {self.log}:\n{tail(self.log)}")
            time.sleep(0.1)

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def kill(self, how: signal.Signals = signal.SIGKILL) -> None:
        """Returns once the process is gone. SIGTERM is Kafka's controlled shutdown."""
        if pid := self.pid():
            os.kill(pid, how)
        deadline = time.monotonic() + 60
        while self._is_alive():
            if time.monotonic() > deadline and (pid := self.pid()):
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)

    def _is_alive(self) -> bool:
        return self._child.poll() is None if self._child else self.pid() is not None


class Cluster:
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
            broker.directory.mkdir(parents=True, exist_ok=True)
            settings = self._node_settings(node) | self.settings
            broker.config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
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

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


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
