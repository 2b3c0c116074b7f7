"""Which of an image's results counts. What one run has found, a run that tried less can't undo."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from curvebench_common.results.measurements import Coverage, Status, Timing, timing_is_worse


class Verdicts(Protocol):
    @property
    def status(self) -> Status | None: ...
    @property
    def timing(self) -> Timing | None: ...


class Tried(Verdicts, Protocol):
    @property
    def coverage(self) -> Coverage | None: ...
    @property
    def thorough(self) -> bool: ...


_Result = TypeVar("_Result", bound=Tried)


def standing(results: Sequence[_Result]) -> list[_Result]:
    """Of one runner's results, oldest first, return those after which none tried as much."""
    found: list[_Result] = []
    for result in reversed(results):
        if not found or _effort(result) > _effort(found[-1]):
            found.append(result)
    return found


def prevailing(own: _Result, earlier: Sequence[_Result]) -> _Result:
    """Return `own`, unless one that stands tried more and found worse.

    A partial result also gives way to one that tried more and found the same.
    """
    more = [result for result in standing(earlier) if _effort(result) > _effort(own)]
    return worst([*more, own] if own.coverage == "partial" else [own, *more])


def worst(results: Iterable[_Result]) -> _Result:
    """Return the first of those that found the worst."""
    worst, *others = results
    for other in others:
        if found_worse(other, worst):
            worst = other
    return worst


def _effort(result: Tried) -> tuple[bool, bool]:
    """A board that left vectors to a simulator has not tried them on its own silicon."""
    return result.coverage == "full", result.thorough


def found_worse(result: Verdicts, than: Verdicts) -> bool:
    leakier = result.timing and than.timing and timing_is_worse(result.timing, than.timing)
    return than.status == "pass" and (result.status != "pass" or bool(leakier))
