"""Reads from the database what the judge of a result needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import func

from curvebench_common.results.judging import Exposure, Figures
from curvebench_common.results.measurements import Budget
from curvebench_common.results.scope import Scope
from curvebench_server.results.models import Build, Result


def judged_cells(build: type[Build] = Build, result: type[Result] = Result) -> tuple[Any, ...]:
    """Return the columns for the fields of `Figures` up to its budget. The result may be absent."""
    return (
        func.coalesce(result.status, build.failure),
        func.coalesce(result.detail, build.detail),
        result.timing,
        build.expect_timing,
        result.cycles,
        build.flash_bytes,
        build.ram_bytes,
        result.stack_bytes,
        result.heap_bytes,
        func.coalesce(result.timing_detail, ""),
        result.secret_stack_bytes,
        result.secret_register_bytes,
        build.expect_wiped,
        build.budget,
    )


JUDGED = len(judged_cells())


def figures_of(cells: Sequence[Any], *more: Any) -> Figures:
    """Take the values of `judged_cells`, and any of the fields that follow them."""
    budget = cells[JUDGED - 1]
    fields: tuple[Any, ...] = (*cells[: JUDGED - 1], budget and Budget(**budget), *more)
    return Figures(*fields)


@lru_cache(256)
def exposure_of(stored: str | None) -> Exposure | None:
    return Exposure.model_validate_json(stored) if stored else None


@lru_cache(256)
def scope_of(stored: str | None) -> Scope | None:
    return Scope.model_validate_json(stored) if stored else None
