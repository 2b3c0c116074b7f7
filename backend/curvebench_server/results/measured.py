"""Finds the commits that have results, at a cost that doesn't grow with the number of commits."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from sqlalchemy import ColumnElement, Select, bindparam, select
from sqlalchemy.orm import Session

from curvebench_server.projects.graph import Span
from curvebench_server.projects.models import Project
from curvebench_server.results.models import Entry
from curvebench_server.results.runs import Run
from curvebench_server.storage.base import one_of, written_out

_FEW = 1_000
_FIRST_STRETCH, _LONGEST_STRETCH = 8, 2_000

HAS_ENTRIES = Run.passed + Run.failed > 0

_RUN_COMMITS = select(Run.commit_id).where(Run.project_id == bindparam("project")).limit(_FEW)


def candidates(
    db: Session, project: Project, span: Span, series: Collection[int] | None = None
) -> Iterable[int]:
    """Return the span's commits that may have entries in these series or any, the newest first.

    Where the database has few such commits, it lists them. Where it has many, going through the
    span soon meets them. The result needs the session no longer.
    """
    listings: list[Select[int]] = [_RUN_COMMITS]
    if series is not None and len(series) < _FEW:
        of_series = select(Entry.commit_id).where(Entry.series_id.in_(written_out(series)))
        listings.insert(0, of_series.limit(_FEW))
    for listing in listings:
        found = db.connection().scalars(listing, {"project": project.id}).all()
        if len(found) < _FEW:
            return span.among(found)
    return span.newest_first()


def stretches(commits: Iterable[int]) -> Iterator[list[int]]:
    """Split commits into ever longer lists, one for each query."""
    remaining, length = iter(commits), _FIRST_STRETCH
    while stretch := list(islice(remaining, length)):
        yield stretch
        length = min(4 * length, _LONGEST_STRETCH)


def measured_commits(
    db: Session, project: Project, span: Span, *of_runs: ColumnElement[bool]
) -> Iterator[int]:
    """Yield the span's commits where a run that meets these conditions has entries."""
    for stretch in stretches(candidates(db, project, span)):
        runs = select(Run.commit_id).where(one_of(Run.commit_id, stretch), HAS_ENTRIES, *of_runs)
        yield from filter(set(db.connection().scalars(runs)).__contains__, stretch)
