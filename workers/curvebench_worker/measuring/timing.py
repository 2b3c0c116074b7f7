"""Compares calls that differ in their secrets alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvebench_common.images.plan import Case
from curvebench_common.results.measurements import Timing
from curvebench_worker.runners.interface import Call, Outcome


@dataclass(frozen=True)
class Trial:
    case: Case
    call: Call
    outcome: Outcome


Pair = tuple[Trial, Trial]


def secret_pairs(trials: Sequence[Trial]) -> list[Pair]:
    """Pair each trial with the first of its secret group."""
    firsts: dict[int, Trial] = {}
    pairs = []
    for trial in trials:
        if trial.case.secret_group is not None:
            first = firsts.setdefault(trial.case.secret_group, trial)
            if first is not trial:
                pairs.append((first, trial))
    return pairs


def timing_verdict(pairs: Sequence[Pair]) -> tuple[Timing, Pair | None]:
    """Return the verdict, and two trials that show why it is not `constant`."""
    if not pairs:
        return "public", None
    for first, other in pairs:
        if first.outcome.cycles != other.outcome.cycles:
            return "leaks", (first, other)
    for first, other in pairs:
        if first.outcome.trace is None:
            return "constant-cycles", None
        if first.outcome.trace != other.outcome.trace:
            return "constant-cycles", (first, other)
    return "constant", None


def stack_is_wiped(pairs: Sequence[Pair]) -> bool | None:
    if not pairs or pairs[0][0].outcome.stack is None:
        return None
    return all(first.outcome.stack == other.outcome.stack for first, other in pairs)


def secret_spread(pairs: Sequence[Pair]) -> int | None:
    """Return the most cycles by which two trials of one secret group differ."""
    groups: dict[int | None, set[int]] = {}
    for first, other in pairs:
        cycles = groups.setdefault(first.case.secret_group, {first.outcome.cycles})
        cycles.add(other.outcome.cycles)
    return max((max(cycles) - min(cycles) for cycles in groups.values()), default=None)
