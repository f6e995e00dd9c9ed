"""What the passes of a side came to."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bench.report import with_spread


@dataclass
class Pass:
    """One reading of a whole topic by a new group: a driver's line of JSON, and the topic's length."""

    records: int
    group: str
    seconds: float
    cpu_seconds: float
    peak_mib: float
    lost: int
    repeated: int
    out_of_order: int
    longest_chain: int = 0  # The most failures that one key had.

    @property
    def rate(self) -> float:
        return self.records / self.seconds

    @property
    def cpu_ns(self) -> float:
        return self.cpu_seconds / self.records * 1e9


def peak_mib(passes: list[Pass]) -> float:
    return max(each.peak_mib for each in passes)


def describe(passes: list[Pass]) -> str:
    counts = (
        f"lost {sum(each.lost for each in passes)}, repeated {sum(each.repeated for each in passes)}, "
        f"out of order {sum(each.out_of_order for each in passes)}"
    )
    if any(each.lost for each in passes):
        return f"no speed: {counts}"
    rate, cpu = with_spread([each.rate for each in passes]), with_spread([each.cpu_ns for each in passes])
    return f"{rate:>16} records/s {cpu:>13} ns of CPU {peak_mib(passes):>5.0f} MiB  {counts}"


class Result:
    """A side's best median for each figure, among its choices of settings. NaN if none ran without a loss."""

    def __init__(self, choices: Iterable[list[Pass]]) -> None:
        self._choices = [passes for passes in choices if passes and not any(each.lost for each in passes)]
        self.rate = max(self._medians(lambda each: each.rate), default=math.nan)
        self.cpu_ns = min(self._medians(lambda each: each.cpu_ns), default=math.nan)
        self.peak_mib = min(map(peak_mib, self._choices), default=math.nan)
        self.longest_chain = max(self._medians(lambda each: each.longest_chain), default=math.nan)

    def _medians(self, read: Callable[[Pass], float]) -> list[float]:
        return [statistics.median(map(read, passes)) for passes in self._choices]
