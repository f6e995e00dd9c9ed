"""Inputs that nothing was tuned to: other sizes, codecs, keys, partition counts, floods of poison, and TLS."""

import tempfile
from dataclasses import replace
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.sides import BARE, LAZARET, side
from bench.workloads import w3, w4
from tests.support.secure import secure_kafka

USUAL = Data(records=1_000_000)
LARGE = Data(records=600, bytes=900_000)
HEALTHY = {
    "50B": Data(records=2_000_000, bytes=50),
    "900KB": LARGE,
    "lz4": replace(USUAL, codec="lz4"),
    "zstd": replace(USUAL, codec="zstd"),
    "headers": Data(records=500_000, headers=20),
    "no-keys": replace(USUAL, keyless=True),
    "1p": replace(USUAL, partitions=1),
    "500p": replace(USUAL, partitions=500),
}
# Bare has no counterpart of these.
FAILING = {
    "half-poison": Data(records=400_000, poisoned=True, poison_every=2),
    "all-poison": Data(records=400_000, poisoned=True, poison_every=1),
    "poison-headers": Data(records=100_000, poisoned=True, poison_every=2, headers=20),
    "poison-100KB": Data(records=3000, bytes=100_000, poisoned=True, poison_every=2),
    "poison-500p": replace(USUAL, partitions=500, poisoned=True),
    "retry-900KB": replace(LARGE, flaky=True),
    "retry-1p": replace(w3.FLAKY, partitions=1),
    "retry-500p": replace(w3.FLAKY, partitions=500),
}
# The records, the concurrency, the handler's wait in milliseconds, and the ordering.
WAITING = {
    "wait-1p": (replace(w4.DATA, partitions=1), 1000, 10, "key"),
    "wait-500p": (replace(w4.DATA, partitions=500), 1000, 10, "key"),
    "wait-900KB": (LARGE, 16, 100, "key"),
    "wait-in-order": (Data(records=8000, bytes=16_384), 8, 5, "partition"),
}


def beside_bare(bench: Bench, name: str, data: Data) -> None:
    bench.alternate((data, LAZARET[0]), (data, BARE[0]))
    ours, bare = bench.measure(data, LAZARET), bench.measure(data, BARE)
    bench.report.note(f"{name}: CPU / bare's", ours.cpu_ns / bare.cpu_ns)
    bench.report.note(f"{name}: records/s / bare's", ours.rate / bare.rate)


def over_tls(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as directory, secure_kafka(Path(directory)) as secure:
        secure.add_user("bench", "password")
        for resource in ("topic", "group"):
            secure.allow("bench", resource, "*", "all")
        login = {"brokers": secure.address, "security.protocol": "SASL_SSL", "ssl.ca.location": secure.ca_pem}
        login |= {"sasl.mechanism": "SCRAM-SHA-256", "sasl.username": "bench", "sasl.password": "password"}
        with bench.elsewhere(secure.kafka, login):
            beside_bare(bench, "tls", USUAL.first(500_000))


def run(bench: Bench) -> None:
    for name, data in HEALTHY.items():
        if bench.variant(name):
            beside_bare(bench, name, data)
    if bench.variant("tls"):
        over_tls(bench)
    for name, data in FAILING.items():
        if bench.variant(name):
            bench.report.note(f"{name}: records/s", bench.measure(data, LAZARET).rate)
    for name, (data, concurrency, wait_ms, ordering) in WAITING.items():
        if bench.variant(name):
            waits = side("lazaret", mode="async", wait_ms=wait_ms, concurrency=concurrency, ordering=ordering)
            ideal = concurrency * 1000 / wait_ms
            bench.report.note(f"{name}: records/s / the ideal", bench.measure(data, [waits]).rate / ideal)
