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
    poisoned: bool = False  # Half of the poison is undecodable, and half is rejected.
    flaky: bool = False  # 5% fail once.
    keyless: bool = False
    poison_every: int = 100
    headers: int = 0
    codec: str = "none"

    @property
    def poison(self) -> int:
        return max(self.records - HEALTHY_TAIL, 0) // self.poison_every if self.poisoned else 0

    @property
    def topic(self) -> str:
        usual = asdict(Data(self.records, self.bytes, self.keys, self.partitions))
        traits = [name if it is True else f"{name}.{it}" for name, it in asdict(self).items() if it != usual[name]]
        return "-".join(["bench", f"{self.records}x{self.bytes}b", f"{self.keys}k", f"{self.partitions}p", *traits])

    def first(self, records: int) -> Self:
        """A shorter topic of the same records, for a side that would take minutes over the long one."""
        return replace(self, records=records)

    def settings(self) -> dict[str, object]:
        plain = {name: int(value) if isinstance(value, bool) else value for name, value in asdict(self).items()}
        return plain | {"poison": self.poison, "topic": self.topic}
