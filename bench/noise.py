"""How much of the machine other programs took during a measurement."""

import os
import time
from pathlib import Path

from scripts.kafka import shared
from scripts.kafka.cluster import Cluster

QUIET = 0.08
# Columns of /proc/stat. Interrupts are left out, because the loopback traffic of the measurement causes them.
USER, NICE, SYSTEM, STOLEN = 1, 2, 3, 8


def _others_cpu_seconds() -> float:
    """All CPU time since boot, less the broker's and that of this process and its finished children."""
    machine = Path("/proc/stat").read_text().split()
    broker = Path(f"/proc/{Cluster(shared.HOME).brokers[0].pid()}/stat").read_text().split()
    ticks = sum(int(machine[column]) for column in (USER, NICE, SYSTEM, STOLEN)) - int(broker[13]) - int(broker[14])
    return ticks / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


class Noise:
    def __init__(self) -> None:
        self._started, self._before = time.monotonic(), _others_cpu_seconds()

    def share(self) -> float:
        """Of all cores, since this was made."""
        return (_others_cpu_seconds() - self._before) / (time.monotonic() - self._started) / (os.cpu_count() or 1)
