"""The Java servers that Kafka and RocketMQ clusters are made of, and the command that starts and stops a cluster."""

import argparse
import os
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from scripts.host import DevError, tail

START_SECONDS = 180
# A JVM that lives for seconds spends most of them in the optimising compiler unless told not to.
SHORT_LIVED = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
LONG_LIVED = ("-Xmx1g", "-XX:+UseParallelGC")


class Server(ABC):
    """Its process is found through its directory, so another program can stop what this one started."""

    name: str
    # What it prints once it serves.
    ready: str

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.log = directory / "broker.log"
        self.config = directory / "server.properties"
        self.jvm: Sequence[str] = SHORT_LIVED
        self._child: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self) -> list[str]:
        """It must name self.config, by which the process is recognised."""

    def configure(self, settings: Mapping[str, str]) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        self.config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def pid(self) -> int | None:
        try:
            pid = int((self.directory / "pid").read_text())
            # After a reboot the number may belong to something else.
            return pid if bytes(self.config) in Path(f"/proc/{pid}/cmdline").read_bytes() else None
        except OSError, ValueError:
            return None

    def launch(self) -> None:
        if self.log.exists():
            self.log.replace(self.directory / "previous.log")
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                self.command(),
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.directory / "pid").write_text(str(self._child.pid))

    def is_ready(self) -> bool:
        return self.ready in self.log.read_text(errors="replace")

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.is_ready():
            if not self._is_alive() or time.monotonic() > deadline:
                raise DevError(f"{self.name} did not start. The end of {self.log}:\n{tail(self.log)}")
            time.sleep(0.1)

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def kill(self, how: signal.Signals = signal.SIGKILL) -> None:
        """Returns once the process is gone. SIGTERM is a controlled shutdown."""
        if pid := self.pid():
            os.kill(pid, how)
        deadline = time.monotonic() + 60
        while self._is_alive():
            if time.monotonic() > deadline and (pid := self.pid()):
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)

    def _is_alive(self) -> bool:
        return self._child.poll() is None if self._child else self.pid() is not None


class Servers(ABC):
    """Runs for the length of a `with`."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def main(name: str, start: Callable[[], str], stop: Callable[[], bool]) -> None:
    parser = argparse.ArgumentParser(prog=f"./dev {name.lower()}", description=f"Runs Apache {name} on loopback.")
    parser.add_argument("action", choices=["start", "stop"], help="start prints the address; stop deletes the data")
    try:
        if parser.parse_args().action == "start":
            print(start())
        else:
            print(f"{name} has stopped." if stop() else f"{name} was not running.")
    except DevError as error:
        sys.exit(str(error))
