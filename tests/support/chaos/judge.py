"""Compares the source topic with the handlers' journal and the quarantine topic."""

from collections import Counter, defaultdict
from dataclasses import dataclass

POISON = {"reject", "throw", "segfault"}


@dataclass
class Findings:
    """Records are (partition, offset)."""

    lost: list  # Neither handled nor quarantined.
    altered: list  # Quarantined with other bytes than the source has.
    out_of_order: list  # First succeeded after a later record of its key.
    stale: list  # The last success of its key, though not the key's newest record.
    stale_by_zombie: list  # The same, for a key that a process touched while it may have outlived its membership.
    false_verdicts: dict  # Quarantined though not poison, with the failure class given.
    repeats: int
    quarantined: int
    quarantine_repeats: int


def judge(source, calls, quarantine, zombies):
    """`zombies` maps a process to the spans of time in which it may have acted for a group that had replaced it."""
    records = {(record.partition, record.offset): record for record in source}
    copies, haunted = by_origin(quarantine), haunted_keys(calls, zombies)
    successes = Counter((call.partition, call.offset) for call in calls if call.action == "done")

    out_of_order, stale = [], {}
    for key, places in _successes_by_key(calls, exempt=copies).items():
        first = list(dict.fromkeys(places))
        out_of_order += [place for index, place in enumerate(first) if place < max(first[: index + 1])]
        if places[-1] != max(first):
            stale[places[-1]] = key in haunted

    return Findings(
        lost=[place for place in records if place not in successes and place not in copies],
        altered=[p for p, copy in copies.items() if (copy.key, copy.value) != (records[p].key, records[p].value)],
        out_of_order=out_of_order,
        stale=[place for place, excused in stale.items() if not excused],
        stale_by_zombie=[place for place, excused in stale.items() if excused],
        false_verdicts={
            p: c.header("lazaret-class") for p, c in copies.items() if records[p].header("do") not in POISON
        },
        repeats=successes.total() - len(successes),
        quarantined=len(copies),
        quarantine_repeats=len(quarantine) - len(copies),
    )


def by_origin(quarantine):
    return {(int(copy.header("original-partition")), int(copy.header("original-offset"))): copy for copy in quarantine}


def haunted_keys(calls, zombies):
    return {call.key for call in calls if any(a <= call.time <= b for a, b in zombies.get(call.pid, ()))}


def _successes_by_key(calls, exempt):
    places = defaultdict(list)
    for call in calls:
        if call.action == "done" and (call.partition, call.offset) not in exempt:
            places[call.key].append((call.partition, call.offset))
    return places
