"""The tests' own view of RocketMQ, through its Java client. A queue is named like broker-a:0."""

import base64
import contextlib
import itertools
import json
import subprocess
import tempfile
import threading
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from scripts import java
from scripts.host import tail
from scripts.rocketmq.cluster import Cluster, Tls
from scripts.server import SHORT_LIVED
from tests.support.secure import make_certificates
from tests.support.waiting import wait_for, wait_until

FIRST_QUEUE = "broker-a:0"
ADMIN = ("admin", "admin-secret")
CREATE_TOPIC, CREATE_GROUP, CREATE_USER, CREATE_ACL = 17, 200, 3001, 3006
COMMITTED, COMMIT, MAX_OFFSET, SET_CONFIG, DELETE_TOPIC, FORGET_TOPIC = 14, 15, 30, 25, 215, 216
ALL_TOPICS = 206
NO_OFFSET = 22


@dataclass
class Message:
    """What is sent or was read. Once read, `properties` has all of them, the system's too."""

    body: bytes | str
    tag: str | None = None
    keys: str | None = None
    properties: dict = field(default_factory=dict)
    sharding_key: str | None = None
    flag: int = 0
    id: str | None = None
    queue: str = ""
    offset: int = -1
    reconsumed: int = 0
    sys_flag: int = 0

    def encoded(self):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        named = {"TAGS": self.tag, "KEYS": self.keys, "__SHARDINGKEY": self.sharding_key, "UNIQ_KEY": self.id}
        properties = self.properties | {name: value for name, value in named.items() if value is not None}
        return {"body": base64.b64encode(body).decode(), "properties": properties, "flag": self.flag}

    @classmethod
    def decoded(cls, fields):
        get = fields["properties"].get
        named = {"tag": get("TAGS"), "keys": get("KEYS"), "sharding_key": get("__SHARDINGKEY"), "id": get("UNIQ_KEY")}
        return cls(**fields | named | {"body": base64.b64decode(fields["body"])})


class Peer:
    """One JVM with the Java client in it. It takes seconds to start, so tests share it."""

    def __init__(self, address, login=(), tls=False):
        self.address = address
        self._home = tempfile.TemporaryDirectory(prefix="lazaret-peer-")
        self._log = Path(self._home.name) / "peer.log"
        self._lock = threading.Lock()
        options = [*SHORT_LIVED, f"-Duser.home={self._home.name}", f"-Dtls.enable={str(tls).lower()}"]
        # A queue's lock and an offset reset take effect at a rebalance, by default every 20 s.
        options += [f"-Drocketmq.namesrv.addr={address}", "-Drocketmq.client.rebalance.waitInterval=1000"]
        command = java.command(Path(__file__).with_name("rocketmq_peer"), "Peer", address, *login, options=options)
        with self._log.open("wb") as log:
            self._jvm = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)

    def ask(self, action, **arguments):
        with self._lock:
            self._jvm.stdin.write(json.dumps({"do": action} | arguments).encode() + b"\n")
            self._jvm.stdin.flush()
            line = self._jvm.stdout.readline()
        assert line, f"the Java client ended:\n{tail(self._log)}"
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def close(self):
        self._jvm.kill()
        self._jvm.communicate()
        self._home.cleanup()


@dataclass
class JavaConsumer:
    peer: Peer
    id: str

    def handled(self):
        return [Message.decoded(each) for each in self.peer.ask("seen", id=self.id)["handled"]]

    def failures(self):
        return self.peer.ask("seen", id=self.id)["failures"]

    def stop(self):
        self.peer.ask("stop", id=self.id)


class RocketMQ:
    """Names that it hands out are unique. close() stops its consumers."""

    def __init__(self, peer):
        self.peer = peer
        self.address = peer.address
        self._consumers = []

    def name(self, stem="group"):
        return f"{stem}-{uuid.uuid4().hex[:8]}"

    def brokers(self):
        """The address of each master, by its name."""
        return self.peer.ask("brokers")

    def request(self, broker, code, body=None, accept=(0,), **fields):
        """Any Remoting request, to a broker's name or an address. The reply has code, remark, fields and body."""
        address = broker if ":" in broker else self.brokers()[broker]
        reply = self.peer.ask("request", address=address, code=code, fields=fields, body=body)
        assert reply["code"] in accept, reply
        return reply

    def topic(self, stem="topic", queues=1, **options):
        """Creates a topic with a unique name, and that many queues on each broker."""
        return self.create_topic(self.name(stem), queues, **options)

    def create_topic(self, name, queues=1, perm=6, brokers=None):
        brokers = brokers or list(self.brokers())
        shape = {"readQueueNums": queues, "writeQueueNums": queues, "perm": perm, "topicFilterType": "SINGLE_TAG"}
        for broker in brokers:
            self.request(broker, CREATE_TOPIC, topic=name, defaultTopic="TBW102", topicSysFlag=0, order=False, **shape)
        last = {f"{broker}:{queues - 1}" for broker in brokers}
        wait_until(lambda: last <= set(self.queues(name)), f"the route of {name}")
        return name

    def topics(self):
        return json.loads(self.request(self.address, ALL_TOPICS)["body"])["topicList"]

    def delete_topic(self, name):
        for broker in self.brokers():
            self.request(broker, DELETE_TOPIC, topic=name)
        self.request(self.address, FORGET_TOPIC, topic=name)

    def group(self, stem="group", **settings):
        """Creates a group with a unique name. Settings are such as consumeMessageOrderly=True."""
        return self.create_group(self.name(stem), **settings)

    def create_group(self, name, brokers=None, **settings):
        for broker in brokers or self.brokers():
            self.request(broker, CREATE_GROUP, json.dumps({"groupName": name} | settings))
        return name

    def configure(self, **settings):
        """Changes running brokers: not for the shared one."""
        for broker in self.brokers():
            self.request(broker, SET_CONFIG, "".join(f"{key}={value}\n" for key, value in settings.items()))

    def add_user(self, user, password):
        for broker in self.brokers():
            account = {"username": user, "password": password, "userType": "Normal"}
            self.request(broker, CREATE_USER, json.dumps(account), username=user)

    def allow(self, user, resource, *actions):
        """For example allow("svc", "Topic:orders", "Pub", "Sub")."""
        entry = {"resource": resource, "actions": actions, "decision": "Allow"}
        acl = {"subject": f"User:{user}", "policies": [{"policyType": "Custom", "entries": [entry]}]}
        for broker in self.brokers():
            self.request(broker, CREATE_ACL, json.dumps(acl), subject=f"User:{user}")

    def queues(self, topic):
        """Empty if there is no such topic."""
        return sorted(self.peer.ask("queues", topic=topic), key=_split)

    def send(self, topic, *messages, queue=FIRST_QUEUE, compression=None, sys_flag=None):
        """Sends bodies or Messages, and returns them as Messages with their id, queue and offset.

        `compression` is zlib, lz4 or zstd. `sys_flag` is sent as it is, whatever the body holds.
        """
        broker, number = _split(queue)
        sent = [each if isinstance(each, Message) else Message(each) for each in messages]
        # A batch can't be compressed or delayed, and must fit one message's limit.
        alone = compression or sys_flag is not None or len(sent) < 20 or max(len(each.body) for each in sent) > 4000
        where = {"topic": topic, "broker": broker, "queue": number, "compression": compression, "sys_flag": sys_flag}
        for batch in itertools.batched(sent, 1 if alone else 500, strict=False):
            reply = self.peer.ask("send", messages=[each.encoded() for each in batch], **where)
            for at, (each, given) in enumerate(zip(batch, reply["ids"], strict=True)):
                each.id, each.queue, each.offset = given, queue, reply["offset"] + at
        # The broker indexes a message a moment after it has acknowledged it.
        if sent and "DELAY" not in sent[-1].properties:
            wait_until(
                lambda: self.end(topic, queue) > sent[-1].offset, f"{topic} to show its messages", interval=0.005
            )
        return sent

    def read(self, topic, queue=None, offset=0):
        """Every message of a queue, or of the topic, decompressed. Empty if there is no such topic."""
        found = []
        for broker, number in map(_split, [queue] if queue else self.queues(topic)):
            found += self.peer.ask("pull", topic=topic, broker=broker, queue=number, offset=offset)
        return [Message.decoded(each) for each in found]

    def end(self, topic, queue=FIRST_QUEUE):
        broker, number = _split(queue)
        return int(self.request(broker, MAX_OFFSET, topic=topic, queueId=number)["fields"]["offset"])

    def committed(self, group, topic, queue=FIRST_QUEUE):
        """None if the group has no offset there."""
        broker, number = _split(queue)
        where = {"consumerGroup": group, "topic": topic, "queueId": number}
        reply = self.request(broker, COMMITTED, accept=(0, NO_OFFSET), setZeroIfNotFound=False, **where)
        return None if reply["code"] == NO_OFFSET else int(reply["fields"]["offset"])

    def pulled(self, group, topic, queue=FIRST_QUEUE):
        """How far the group has fetched."""
        broker, number = _split(queue)
        return self.peer.ask("pulled", group=group, topic=topic, broker=broker, queue=number)

    def commit(self, group, topic, offset, queue=FIRST_QUEUE):
        broker, number = _split(queue)
        self.request(broker, COMMIT, consumerGroup=group, topic=topic, queueId=number, commitOffset=offset)

    def consume(self, topic, group, poison=None, orderly=False, retries=0, tags="*"):
        """Starts a push consumer that fails on bodies that contain `poison`.

        An orderly one then suspends its queue for ever; a concurrent one retries, and then dead-letters to %DLQ%group.
        """
        self.create_topic(f"%RETRY%{group}")
        how = {"poison": poison, "orderly": orderly, "retries": retries, "tags": tags}
        self._consumers.append(JavaConsumer(self.peer, self.peer.ask("consume", topic=topic, group=group, **how)))
        return self._consumers[-1]

    def close(self):
        while self._consumers:
            self._consumers.pop().stop()


def stuck_orderly_consumer(rocketmq, topic, group, queue, behind):
    """It is suspended at offset 2 of the queue, on the body `twelve`, with `behind` more messages after that."""
    rocketmq.send(topic, "0", "1", Message("twelve", keys="A-17"), queue=queue)
    rocketmq.send(topic, *["later"] * behind, queue=queue)
    consumer = rocketmq.consume(topic, group, poison="twelve", orderly=True)
    wait_for(lambda: rocketmq.committed(group, topic, queue), 2)
    return consumer


@contextlib.contextmanager
def private_rocketmq(directory, brokers=1, settings=None, acl=False, tls=False):
    """A cluster of the test's own: a RocketMQ that also has `cluster` and, with TLS, `ca_pem`. It logs in as ADMIN."""
    certificates = make_certificates(directory) if tls else None
    secured = Tls(certificates.leaf, certificates.key) if tls else None
    cluster = Cluster(directory, brokers, settings, ADMIN if acl else None, secured)
    with contextlib.closing(Peer(cluster.address, ADMIN if acl else (), tls)) as peer, cluster:
        rocketmq = RocketMQ(peer)
        rocketmq.cluster, rocketmq.ca_pem = cluster, certificates and certificates.ca
        wait_until(lambda: len(rocketmq.brokers()) == brokers, "the brokers to register")
        yield rocketmq


def _split(queue):
    broker, number = queue.rsplit(":", 1)
    return broker, int(number)
