"""What names a benchmark, and by how much a figure moved."""

from typing import NamedTuple

from curvebench_common.results.measurements import Method


class SeriesKey(NamedTuple):
    target: str
    operation: str
    strategy: str
    method: Method
    source: str = ""

    def __str__(self) -> str:
        return f"{self.operation} ({self.strategy}) on {self.source or self.target}"


def relative_change(base: int | None, head: int | None) -> float | None:
    return (head - base) / base if base and head is not None else None
