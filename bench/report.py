"""Prints figures as they are measured, and the targets at the end."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple


class Lead(NamedTuple):
    what: str
    ratio: float
    target: float


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(samples: Sequence[float]) -> str:
    """The median, and half of the range as a share of it."""
    middle = statistics.median(samples)
    spread = (max(samples) - min(samples)) / 2 / middle if middle else 0
    return f"{figure(middle)} ±{spread:.0%}"


class Report:
    """A value that is not a number was not measured, because a side was left out. It neither meets nor misses."""

    def __init__(self) -> None:
        self.missed = False
        self.leads: list[Lead] = []
        self._workload = ""
        self._targets: list[tuple[str, str, str, str]] = []

    def start(self, workload: str, title: str) -> None:
        self._workload = workload
        print(f"\n{workload}: {title}", flush=True)

    def line(self, label: str, text: str) -> None:
        print(f"  {label:<62} {text}", flush=True)

    def at_least(self, what: str, value: float, target: float) -> None:
        self._judge(what, value, f">= {target:g}", value >= target)

    def lead(self, what: str, ratio: float, target: float) -> None:
        """How many times better Lazaret is than a peer. These make the chart."""
        self.at_least(what, ratio, target)
        if not math.isnan(ratio):
            self.leads.append(Lead(f"{self._workload} {what}", ratio, target))

    def at_most(self, what: str, value: float, target: float) -> None:
        self._judge(what, value, f"<= {target:.3g}", value <= target)

    def note(self, what: str, value: float) -> None:
        """A figure that has no target."""
        if not math.isnan(value):
            self._targets.append((f"{self._workload} {what}", figure(value), "", ""))

    def summarise(self) -> None:
        print()
        width = max((len(row[0]) for row in self._targets), default=0)
        for what, value, target, outcome in self._targets:
            print(f"{what:<{width}}  {value:>9}  {target:<8} {outcome}".rstrip())

    def _judge(self, what: str, value: float, target: str, met: bool) -> None:
        if not math.isnan(value):
            self.missed |= not met
            self._targets.append((f"{self._workload} {what}", figure(value), target, "met" if met else "MISSED"))
