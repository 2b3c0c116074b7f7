"""Sums up the secret bytes that calls left on the stack and in registers."""

import re
from collections.abc import Sequence

from curvebench_common.results.leaks import Residue
from curvebench_worker.runners.findings import Tracked

_MAX_RANGES = 64


def residue_of(calls: Sequence[Tracked]) -> Residue:
    stack = max((call.stack for call in calls), key=_secret_bytes)
    registers = max((call.registers for call in calls), key=_register_bytes)
    runs = re.finditer(rb"[^\0]+", stack[::-1])
    return Residue(
        stack_bytes=_secret_bytes(stack),
        register_bytes=_register_bytes(registers),
        stack_ranges=[(run.end(), len(run[0])) for run in runs][:_MAX_RANGES],
        registers=list(registers),
        sources=sorted({source for call in calls for source in call.left_from}),
    )


def _secret_bytes(mask: bytes) -> int:
    return len(mask) - mask.count(0)


def _register_bytes(registers: dict[str, int]) -> int:
    return sum(_secret_bytes(mask.to_bytes(4, "little")) for mask in registers.values())
