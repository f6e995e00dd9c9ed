"""The one broker that demos, tests and benchmarks on this machine share."""

import shutil
import sys

from scripts.host import CACHE, free_port, is_free, locked
from scripts.kafka.cluster import Cluster
from scripts.server import LONG_LIVED

HOME = CACHE / "kafka"
ADDRESS = HOME / "address"
USUAL_PORT = 9092


def start() -> str:
    """Starts an empty broker unless one runs, and returns its bootstrap address once it is ready."""
    with locked(HOME):
        cluster = Cluster(HOME)
        broker = cluster.brokers[0]
        if broker.pid():
            broker.wait_until_ready()
            return ADDRESS.read_text()
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        broker.jvm = LONG_LIVED
        broker.listeners["PLAIN"].port = USUAL_PORT if is_free(USUAL_PORT) else free_port()
        ADDRESS.write_text(cluster.bootstrap())
        print(f"Starting Kafka; its log is {broker.log}", file=sys.stderr)
        cluster.start()
        return cluster.bootstrap()


def stop() -> bool:
    """Stops the broker and deletes its data. Returns whether it was running."""
    with locked(HOME):
        broker = Cluster(HOME).brokers[0]
        was_running = broker.pid() is not None
        broker.kill()
        shutil.rmtree(HOME, ignore_errors=True)
        return was_running
