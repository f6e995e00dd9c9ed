"""The one name server and broker that demos, tests and benchmarks on this machine share."""

import shutil
import sys

from scripts.host import CACHE, is_free, locked
from scripts.rocketmq.cluster import VERSION, Cluster
from scripts.server import LONG_LIVED

HOME = CACHE / (f"rocketmq-{VERSION}" if VERSION else "rocketmq")
ADDRESS = HOME / "address"
USUAL_PORT = 9876


def start() -> str:
    """Starts an empty cluster unless one runs, and returns its name server's address once it is ready."""
    with locked(HOME):
        # Saving the timer wheel every second takes a tenth of a core, and this cluster's data never outlives it.
        cluster = Cluster(HOME, settings={"timerFlushIntervalMs": "60000"})
        if all(node.pid() for node in cluster.nodes):
            cluster.brokers[0].wait_until_ready()
            return ADDRESS.read_text()
        _remove(cluster)
        HOME.mkdir()
        cluster.brokers[0].jvm = LONG_LIVED
        if is_free(USUAL_PORT):
            cluster.name_server.port = USUAL_PORT
        ADDRESS.write_text(cluster.address)
        print(f"Starting RocketMQ; its logs are below {HOME}", file=sys.stderr)
        cluster.start()
        cluster.name_server.wait_until_it_knows("broker-a")
        return cluster.address


def stop() -> bool:
    """Stops the cluster and deletes its data. Returns whether it was running."""
    with locked(HOME):
        cluster = Cluster(HOME)
        was_running = any(node.pid() for node in cluster.nodes)
        _remove(cluster)
        return was_running


def _remove(cluster: Cluster) -> None:
    cluster.stop()
    shutil.rmtree(HOME, ignore_errors=True)
