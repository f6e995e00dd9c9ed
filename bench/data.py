"""The records that a workload reads."""

from dataclasses import asdict, dataclass, replace
from typing import Self

# So that each partition ends in a healthy record, and a driver that has seen all of those has seen everything.
HEALTHY_TAIL = 1000


@dataclass(frozen=True)
class Data:
    records: int
    bytes: int = 256
    keys: int = 100_000
    partitions: int = 8
    zipf: bool = False
    poisoned: bool = False  # 1%: half undecodable, half rejected.
    flaky: bool = False  # 5% fail once.

    @property
    def poison(self) -> int:
        return max(self.records - HEALTHY_TAIL, 0) // 100 if self.poisoned else 0

    @property
    def topic(self) -> str:
        traits = [name for name, value in asdict(self).items() if value is True]
        return "-".join(["bench", f"{self.records}x{self.bytes}b", f"{self.keys}k", f"{self.partitions}p", *traits])

    def first(self, records: int) -> Self:
        """A shorter topic of the same records, for a side that would take minutes over the long one."""
        return replace(self, records=records)

    def settings(self) -> dict[str, object]:
        return {name: int(value) for name, value in asdict(self).items()} | {"poison": self.poison, "topic": self.topic}
