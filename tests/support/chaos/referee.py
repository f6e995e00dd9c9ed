"""Gives a finished run to the simulator's checkers, through referee.cpp."""

import subprocess
import time
from collections import defaultdict

from tests.support.chaos.judge import POISON, by_origin, haunted_keys
from tests.support.processes import built


def violations(source, calls, quarantine, zombies, unclean):
    """`unclean` holds the moments at which a member died, or may have lost its membership."""
    trace = "\n".join(_lines(source, calls, by_origin(quarantine), haunted_keys(calls, zombies), unclean))
    checked = subprocess.run([built("tests/referee")], input=trace, capture_output=True, text=True, check=True)
    return checked.stdout.splitlines()


def _ms(seconds):
    """Cut off, as Kafka's timestamps are. Rounding would put a call after the quarantine record that it led to."""
    return int(seconds * 1000)


def _lines(source, calls, copies, haunted, unclean):
    calls_of = defaultdict(list)
    for order, call in enumerate(calls):
        calls_of[call.partition, call.offset].append(order)

    yield f"{_ms(time.time())}"
    yield from (f"unclean {_ms(moment)}" for moment in unclean)
    for record in source:
        place, healthy = (record.partition, record.offset), record.header("do") not in POISON
        yield f"item {place[0]} {place[1]} {record.key.hex()} {record.timestamp} {healthy:d} {record.key in haunted:d}"
        for order in calls_of.get(place, ()):
            call = calls[order]
            yield f"call {_ms(call.time)} {call.attempt} {call.action == 'done':d} {order}"
        if copy := copies.get(place):
            yield f"quarantined {copy.timestamp} {copy.key.hex()} {copy.header('lazaret-class') == 'fatal':d}"
