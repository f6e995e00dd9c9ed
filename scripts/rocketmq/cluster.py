"""Launches a RocketMQ name server and master brokers."""

import json
import os
import socket
import struct
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from scripts import java
from scripts.host import LOOPBACK, DevError, free_port, is_free
from scripts.server import START_SECONDS, Server, Servers

HERE = Path(__file__).resolve().parent
# Instead of the one in pom.xml.
VERSION = os.environ.get("LAZARET_DEV_ROCKETMQ_VERSION", "")
OLD = VERSION.startswith("4.")
CLUSTER_INFO = 106
OPENED = ("java.lang", "java.nio", "java.util", "jdk.internal.ref", "sun.nio.ch")

# RocketMQ's defaults, but for small files, short waits, and nothing created or deleted unasked.
SETTINGS = {
    "brokerIP1": LOOPBACK,
    "brokerIP2": LOOPBACK,
    "autoCreateTopicEnable": "false",
    "autoCreateSubscriptionGroup": "false",
    "flushDiskType": "SYNC_FLUSH",
    "cleanFileForciblyEnable": "false",
    "enableCompaction": "false",
    "mappedFileSizeCommitLog": str(64 << 20),
    "mappedFileSizeConsumeQueue": "200000",
    "mappedFileSizeTimerLog": str(10 << 20),
    "maxHashSlotNum": "100000",
    "maxIndexNum": "400000",
    "messageDelayLevel": " ".join(["1s"] * 18),
    # On a loaded machine these would answer "busy".
    "brokerFastFailureEnable": "false",
    "osPageCacheBusyTimeOutMills": "10000",
}


@dataclass
class Tls:
    """PEM files. The key is PKCS #8."""

    certificate: Path
    key: Path
    # "permissive" also accepts plain connections.
    mode: str = "enforcing"

    def options(self) -> list[str]:
        server = [f"-Dtls.server.mode={self.mode}", f"-Dtls.server.certPath={self.certificate}"]
        return [*server, f"-Dtls.server.keyPath={self.key}", "-Dtls.test.mode.enable=false", "-Dtls.enable=true"]


class Node(Server):
    ready = "boot success"
    main_class: str

    def __init__(self, directory: Path, port: int) -> None:
        super().__init__(directory)
        self.port = port
        self.options: list[str] = []

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def configure(self, settings: Mapping[str, str]) -> None:
        place = {"rocketmqHome": str(self.directory), "bindAddress": LOOPBACK, "listenPort": str(self.port)}
        super().configure(place | dict(settings))
        if OLD:  # It does not start without these.
            (self.directory / "conf").mkdir()
            for part in ("namesrv", "broker"):
                (self.directory / "conf" / f"logback_{part}.xml").write_text("<configuration/>")

    def command(self) -> list[str]:
        options = [*self.jvm, *self.options, f"-Duser.home={self.directory}", "-Djava.net.preferIPv4Stack=true"]
        options += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
        defines = [f"rocketmq.version={VERSION}"] if VERSION else []
        return java.command(HERE, self.main_class, "-c", str(self.config), options=options, defines=defines)


class NameServer(Node):
    name = "RocketMQ's name server"
    main_class = "org.apache.rocketmq.namesrv.NamesrvStartup"

    def wait_until_it_knows(self, broker: str) -> None:
        """A broker can boot before it has registered. Not for TLS."""
        header = json.dumps({"code": CLUSTER_INFO, "opaque": 1}).encode()
        deadline = time.monotonic() + START_SECONDS
        with socket.create_connection((LOOPBACK, self.port), START_SECONDS) as link, link.makefile("rb") as replies:
            while time.monotonic() < deadline:
                link.sendall(struct.pack(">II", 4 + len(header), len(header)) + header)
                if broker.encode() in replies.read(int.from_bytes(replies.read(4))):
                    return
                time.sleep(0.1)
        raise DevError(f"{broker} did not register with the name server. The logs are below {self.directory.parent}")


class Broker(Node):
    """Named after its directory. Its own logs are in logs/rocketmqlogs there."""

    name = "RocketMQ's broker"
    main_class = "org.apache.rocketmq.broker.BrokerStartup" if OLD else "LoopbackBroker"


class Cluster(Servers):
    """A new cluster in an empty directory: broker-a, broker-b and so on. Start it, or use it in `with`.

    `settings` are lines of broker.conf. With `admin`, a user and a password, brokers require signed requests.
    """

    def __init__(
        self,
        directory: Path,
        brokers: int = 1,
        settings: Mapping[str, str] | None = None,
        admin: tuple[str, str] | None = None,
        tls: Tls | None = None,
    ) -> None:
        self.name_server = NameServer(directory / "namesrv", free_port())
        self.brokers = [Broker(directory / f"broker-{letter}", _broker_port()) for letter in ascii_lowercase[:brokers]]
        self.settings = SETTINGS | (_access_control(*admin) if admin else {}) | dict(settings or {})
        for node in self.nodes:
            node.options = tls.options() if tls else []

    @property
    def nodes(self) -> list[Node]:
        return [self.name_server, *self.brokers]

    @property
    def address(self) -> str:
        return self.name_server.address

    def start(self) -> None:
        if OLD and any(name != "lo" for _, name in socket.if_nameindex()):
            raise DevError("RocketMQ 4 listens on every interface. Run it in a network namespace that has only lo.")
        self.name_server.configure({})
        # A broker that finds no name server waits 10 s before it registers again.
        self.name_server.start()
        for broker in self.brokers:
            broker.configure({"brokerName": broker.directory.name, "namesrvAddr": self.address} | self.settings)
            broker.launch()
        for broker in self.brokers:
            broker.wait_until_ready()

    def stop(self) -> None:
        for node in reversed(self.nodes):
            node.kill()


def _broker_port() -> int:
    """A broker also listens two below its port."""
    while not is_free((port := free_port()) - 2):
        pass
    return port


def _access_control(user: str, password: str) -> dict[str, str]:
    auth = "org.apache.rocketmq.auth"
    return {
        "authenticationEnabled": "true",
        "authenticationMetadataProvider": f"{auth}.authentication.provider.LocalAuthenticationMetadataProvider",
        "authorizationEnabled": "true",
        "authorizationMetadataProvider": f"{auth}.authorization.provider.LocalAuthorizationMetadataProvider",
        "initAuthenticationUser": json.dumps({"username": user, "password": password}),
        "innerClientAuthenticationCredentials": json.dumps({"accessKey": user, "secretKey": password}),
    }
