"""What got worse lately on a branch, each series against its nearest measured ancestor."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice

from pydantic import BaseModel, Field
from sqlalchemy import func
from sqlalchemy.orm import Session

from curvebench_common.comparison import Change, SeriesKey, Side, compare
from curvebench_server.projects.lookup import summaries
from curvebench_server.projects.models import Project
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.results.measured import measured_commits
from curvebench_server.results.models import Build, Entry, Result, Series, of_entries
from curvebench_server.results.nearest import Found, Lookback, position_of
from curvebench_server.review.comparisons.queries import read_figures
from curvebench_server.review.comparisons.schemas import ChangeView
from curvebench_server.review.comparisons.sides import acceptances, side_of
from curvebench_server.storage.base import one_of

_FULL_COMMITS = 10
"""A commit with few results counts for less, or a bisection would push the others out."""
_MOST_COMMITS = 60
_MAX_REGRESSIONS = 50


class Regression(BaseModel):
    base: CommitSummary = Field(
        description="The series' nearest measured ancestor that has figures."
    )
    head: CommitSummary
    change: ChangeView


class RecentRegressions(BaseModel):
    regressions: list[Regression] = Field(description="The newest first, and at most 50.")
    commits_checked: int = Field(description="How many were compared with an earlier one.")
    not_judged: int = Field(description="How many changes can't be judged, as with new tools.")


def recent_regressions(db: Session, project: Project | None, ref: str | None) -> RecentRegressions:
    recent = RecentRegressions(regressions=[], commits_checked=0, not_judged=0)
    if project is None or not (position := position_of(db, project, ref)):
        return recent
    lookback = Lookback(db, project)
    enough = cache(lambda: _FULL_COMMITS * len(lookback.latest(position)))
    seen = 0
    measured = measured_commits(db, project, lookback.graph.line(position.tip))
    for head in islice(measured, _MOST_COMMITS):
        own = lookback.entries_at(head)
        before = lookback.before(head, own)
        recent.commits_checked += bool(before)
        changed = {
            series: old
            for series, old in before.items()
            if (old.build, old.result) != (own[series].build, own[series].result)
        }
        recent.not_judged += _skip_failures(db, lookback, changed, own)
        by_base = defaultdict(list)
        for series, old in changed.items():
            by_base[old.commit].append((old, own[series]))
        for base in sorted(by_base, key=lookback.graph.place, reverse=True):
            _add_changes(db, recent, base, head, by_base[base])
        seen += len(own)
        if len(recent.regressions) >= _MAX_REGRESSIONS or seen >= enough():
            break
    del recent.regressions[_MAX_REGRESSIONS:]
    return recent


def _skip_failures(
    db: Session, lookback: Lookback, bases: dict[int, Found], heads: dict[int, Found]
) -> int:
    """Move the base of each series that works again back to where it last worked.

    Otherwise a commit that doesn't compile would hide a slowdown across it. Return how many series
    have failed for too long to follow.
    """

    def failing(found: Iterable[Found]) -> set[int]:
        status = func.coalesce(Result.status, Build.failure)
        entries = one_of(Entry.id, (each.entry for each in found))
        return set(db.connection().scalars(of_entries(Series.id).where(entries, status != "pass")))

    mended = failing(bases.values())
    mended -= failing(heads[series] for series in mended)
    for _ in range(_MOST_COMMITS):
        if not mended:
            break
        earlier: dict[int, Found] = {}
        for commit in {bases[series].commit for series in mended}:
            earlier |= lookback.before(commit, [s for s in mended if bases[s].commit == commit])
        bases |= earlier
        mended = failing(earlier.values())
    return len(mended)


def _add_changes(
    db: Session, recent: RecentRegressions, base: int, head: int, pairs: list[tuple[Found, Found]]
) -> None:
    series: dict[SeriesKey, int] = {}

    def side(commit: int, entries: Iterable[Found]) -> Side:
        figures = read_figures(db, series, one_of(Entry.id, (found.entry for found in entries)))
        newest = max(figures.values(), key=lambda each: each.entry or 0)
        return side_of(db, commit, figures, overlay=newest.overlay)

    before, after = map(side, (base, head), zip(*pairs, strict=True))
    changes = compare(before, after).accepting(*acceptances(db, base, head)).changes
    recent.not_judged += sum(bool(change.gap) and not change.objections for change in changes)
    if regressions := list(islice(filter(_is_regression, changes), _MAX_REGRESSIONS)):
        ends = summaries(db, [base, head])
        recent.regressions += (
            Regression(base=ends[base], head=ends[head], change=ChangeView.of(c, series[c.key]))
            for c in regressions
        )


def _is_regression(change: Change) -> bool:
    return bool(change.objections) and change.kind in ("broken", "worse")
