"""The consumers that are measured, and their command lines."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from scripts import java
from scripts.host import ROOT

BUILD = ROOT / os.environ.get("LAZARET_BUILD", "build")
PEERS = ROOT / "bench" / "peers"
WARM_UP_SECONDS = 9
HEAP_MIB = 1024
# Small fetches stay in the processor's cache, which helps librdkafka more than Java. Large is both clients' default.
SMALL_FETCHES = {"fetch.max.bytes": 1_000_000}
LARGE_FETCHES = {"fetch.max.bytes": 50 << 20}


@dataclass(frozen=True)
class Side:
    """One consumer with one choice of settings."""

    name: str
    settings: Mapping[str, object] = field(default_factory=dict)
    only_in_sweep: bool = False

    @property
    def label(self) -> str:
        return " ".join([self.name, *words(self.settings)])

    def command(self, settings: Mapping[str, object], scale: float) -> list[str]:
        settings = {**self.settings, **settings}
        if self.name in ("lazaret", "bare"):
            return native(self.name, settings)
        heap = settings.get("heap", HEAP_MIB)
        options = [
            f"-Xms{heap}m",
            f"-Xmx{heap}m",
            f"-XX:+Use{settings.get('gc', 'Parallel')}GC",
            "-XX:+ExitOnOutOfMemoryError",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
        ]
        settings = {"peer": self.name, "warmup": round(WARM_UP_SECONDS * min(scale, 1)), **settings}
        projects = [PEERS / "client3", PEERS] if self.name == "parallel" else [PEERS]
        return ["java", *options, "-cp", os.pathsep.join(map(java.classpath, projects)), "Peer", *words(settings)]


def side(name: str, **settings: object) -> Side:
    return Side(name, settings)


def swept(name: str, **settings: object) -> Side:
    """Settings that were not the best where the figures in the docs were taken. --sweep tries them again."""
    return Side(name, settings, only_in_sweep=True)


def words(settings: Mapping[str, object]) -> list[str]:
    return [f"{name}={value}" for name, value in settings.items()]


def native(driver: str, settings: Mapping[str, object]) -> list[str]:
    return [str(BUILD / "bench" / driver), *words(settings)]


LAZARET = [side("lazaret")]
BARE = [side("bare"), Side("bare", LARGE_FETCHES | {"queued.min.messages": 100_000}, only_in_sweep=True)]
SPRING = [
    side("spring", concurrency=2),
    Side("spring", SMALL_FETCHES | {"concurrency": 2}, only_in_sweep=True),
    swept("spring", concurrency=1),
    swept("spring", concurrency=4),
]
