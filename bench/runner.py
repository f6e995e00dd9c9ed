"""`lazaret run` in front of drivers/sink.cpp, and what the sink has counted."""

import contextlib
import os
import shlex
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.harness import Bench
from bench.sides import BUILD, native
from scripts.host import LOOPBACK, free_port


class Counters(NamedTuple):
    """The front of SharedTally in drivers/sink.cpp."""

    longest_delay_micros: int
    handled: int
    repeated: int
    out_of_order: int
    first_micros: int
    last_micros: int


LAYOUT = struct.Struct(f"{len(Counters._fields)}q")


@contextlib.contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def new_tally() -> Iterator[Path]:
    with tempfile.NamedTemporaryFile() as file:
        file.truncate(LAYOUT.size)
        yield Path(file.name)


@contextlib.contextmanager
def endpoint(tally: Path, wait_ms: int = 0) -> Iterator[str]:
    port = free_port()
    with running(native("sink", {"tally": tally, "port": port, "wait_ms": wait_ms})) as sink:
        assert sink.stdout
        sink.stdout.readline()
        yield f"http://{LOOPBACK}:{port}/"


def counters(tally: Path) -> Counters:
    with tally.open("rb") as file:
        return Counters(*LAYOUT.unpack(file.read(LAYOUT.size)))


def forget_longest_delay(tally: Path) -> None:
    with tally.open("r+b") as file:
        file.write(struct.pack("q", 0))


def run_command(bench: Bench, topic: str, *flags: str, group: str = "") -> list[str]:
    source = ["-b", bench.brokers, "--topic", topic, "--group", group or bench.new_group(), "--start", "earliest"]
    return [*shlex.split(bench.choices.wrap), str(BUILD / "lazaret"), "run", *source, *flags]


def cpu_seconds(pid: int) -> float:
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
