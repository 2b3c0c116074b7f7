"""Entries as rows of the result columns, read a few commits at a time.

Nothing sorts or holds the whole selection, and no transaction stays open while a client reads.
Most entries share series, build and result with one of the commit before, so that part of a row
is read and rendered once for as long as it lasts.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Connection, Select, exists, func, select
from sqlalchemy.orm import Session

from curvebench_common.manifest.recipes import matches
from curvebench_common.results.columns import LAST_COLUMNS, SCOPE_COLUMNS
from curvebench_common.results.scope import cycles_per_byte
from curvebench_server.errors import NotFound
from curvebench_server.projects.graph import Span, branch_tips, graph_of
from curvebench_server.projects.lookup import find_project, match_commit
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.judged import JUDGED, figures_of, judged_cells
from curvebench_server.results.measured import candidates, stretches
from curvebench_server.results.models import Build, Entry, Result, Series, of_entries
from curvebench_server.results.nearest import Lookback, position_of
from curvebench_server.results.runs import Run
from curvebench_server.results.schemas import ResultFilter, ResultRow
from curvebench_server.storage.base import one_of, written_out
from curvebench_server.storage.database import Database
from curvebench_server.web.rows import find_row

FIELDS = tuple(ResultRow.model_fields)

_ROWS_PER_QUERY = 5_000

_STATUS = func.coalesce(Result.status, Build.failure)

_ENTRIES = select(
    Entry.commit_id, Entry.series_id, Entry.build_id, Entry.result_id, Entry.run_id, Entry.id
)
_MEASURED = select(Commit.id, Commit.sha, Commit.committed_at).where(
    exists().where(Entry.commit_id == Commit.id)
)

_SHARED_FIELDS = of_entries(
    Entry.id,  # then the fields but for the commit's and the ids, in their order
    Series.target,
    Series.method,
    Result.runner,
    Build.toolchain,
    Series.operation,
    Series.strategy,
    _STATUS,
    func.coalesce(Result.detail, Build.detail),
    Result.cycles,
    Result.cycles_min,
    Result.cycles_max,
    Result.instructions,
    Build.flash_bytes,
    Build.ram_bytes,
    Result.stack_bytes,
    Result.heap_bytes,
    Result.vectors_passed,
    Result.vectors_total,
    Result.timing,
    func.coalesce(Result.timing_detail, ""),
    Build.expect_timing,
    Series.source,
    Result.vectors_skipped,
    Result.coverage,
    Result.timing_basis,
    Result.secret_stack_bytes,
    Result.secret_register_bytes,
    Build.overlay,
    Result.timed_bytes,
    Result.timed_lengths,
    Result.waived,
    *judged_cells(),
)
_TIMED_BYTES = -JUDGED - len(SCOPE_COLUMNS)
AFTER_IDS = -len(LAST_COLUMNS)
"""Where the shared fields are split, for the ids to go between."""

Row = tuple[Any, ...]
Part = TypeVar("Part")
_Commits = dict[int, tuple[str, datetime]]


def shared_fields(connection: Connection, entries: Collection[int]) -> list[Row]:
    """Return each entry's id, and then all its fields but for its commit's and its ids."""
    rows = connection.execute(_SHARED_FIELDS.where(one_of(Entry.id, entries))).all()
    judged = ((row, figures_of(row[-JUDGED:])) for row in rows)
    return [
        (*row[:-JUDGED], cycles_per_byte(figures.cycles, row[_TIMED_BYTES]), *figures.summary)
        for row, figures in judged
    ]


def commit_fields(project: str, sha: str, committed_at: datetime) -> tuple[str, str, str]:
    return project, sha, committed_at.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class _Scope:
    """What a filter selects of one project, each part in the order of the output."""

    project: str
    commits: Iterable[int]
    """It may include some without entries."""
    branch_of: Callable[[int], str]
    series: list[int]
    all_series: bool
    entries: list[int] | None
    """With `at`, the only ones that count."""


class RowSelection:
    """Raises for a wrong filter when it is made, so before a response has begun."""

    def __init__(self, database: Database, wanted: ResultFilter) -> None:
        self._database = database
        self._query = _ENTRIES.where(Entry.run_id == wanted.run if wanted.run else Entry.newest)
        if wanted.status or wanted.timing:
            self._query = self._query.join(Build).outerjoin(Result, Result.id == Entry.result_id)
        if wanted.status:
            self._query = self._query.where(_STATUS.in_(wanted.status))
        if wanted.timing:
            self._query = self._query.where(Result.timing.in_(wanted.timing))
        with database.reading() as db:
            if wanted.project:
                projects = [find_project(db, wanted.project)]
            else:
                projects = list(db.scalars(select(Project).order_by(Project.name)))
            for name in filter(None, (*wanted.commit, wanted.branch, wanted.at)):
                if not any(match_commit(db, project, name) for project in projects):
                    raise NotFound(f"There is no commit or branch '{name}'. Start a run for it.")
            self._scopes = [_scope(db, project, wanted) for project in projects]

    def batches(
        self, render: Callable[[list[Row]], list[Part]], offset: int = 0, limit: int | None = None
    ) -> Iterator[list[tuple[Part, Part, int, int, int, Part, Part]]]:
        """By project, newest commit first, then by target, operation and strategy.

        A row is its commit's fields, its shared fields, run, series, entry, its branch, and the
        last columns. All but the ids are rendered.
        """
        shared: dict[Row, tuple[Part, Part]] = {}
        for scope, fields, entries in self._page(offset, limit):
            commit_ids, series, builds, results, runs, ids = zip(*entries, strict=True)
            keys = list(zip(series, builds, results, strict=True))
            new = {key: id_ for key, id_ in zip(keys, ids, strict=True) if key not in shared}
            if key_of := {id_: key for key, id_ in new.items()}:
                rows = self._shared(key_of)
                rendered = zip(
                    render([row[1:AFTER_IDS] for row in rows]),
                    render([row[AFTER_IDS:] for row in rows]),
                    strict=True,
                )
                shared.update(zip((key_of[row[0]] for row in rows), rendered, strict=True))
            parts = [shared[key] for key in keys]
            if len(shared) > 2 * len(keys):
                shared = dict(zip(keys, parts, strict=True))
            commits = list(dict.fromkeys(commit_ids))
            described = zip(
                render([commit_fields(scope.project, *fields[commit]) for commit in commits]),
                render([(scope.branch_of(commit),) for commit in commits]),
                strict=True,
            )
            of_commit = dict(zip(commits, described, strict=True))
            heads, branches = zip(*map(of_commit.__getitem__, commit_ids), strict=True)
            middles, tails = zip(*parts, strict=True)
            yield list(zip(heads, middles, runs, series, ids, branches, tails, strict=True))

    def _page(self, offset: int, limit: int | None) -> Iterator[tuple[_Scope, _Commits, list[Row]]]:
        end = None if limit is None else offset + limit
        for scope in self._scopes:
            for commits, entries in self._entries(scope):
                if shown := entries[offset:end]:
                    yield scope, commits, shown
                offset = max(offset - len(entries), 0)
                if end is not None and (end := end - len(entries)) <= 0:
                    return

    def _entries(self, scope: _Scope) -> Iterator[tuple[_Commits, list[Row]]]:
        if not scope.series:
            return
        query = self._query
        if not scope.all_series:
            query = query.where(Entry.series_id.in_(written_out(scope.series)))
        if scope.entries is not None:
            query = query.where(one_of(Entry.id, scope.entries))
        places = len(scope.series) + 1
        series_rank = {series_id: rank for rank, series_id in enumerate(scope.series)}
        step = max(_ROWS_PER_QUERY // len(scope.series), 1)
        for stretch in stretches(scope.commits):
            with self._database.engine.connect() as connection:
                listed = connection.execute(_MEASURED.where(one_of(Commit.id, stretch)))
                commits = {commit: (sha, time) for commit, sha, time in listed}
            measured = [commit for commit in stretch if commit in commits]
            commit_rank = {commit: rank * places for rank, commit in enumerate(measured)}
            for start in range(0, len(measured), step):
                some = Entry.commit_id.in_(written_out(measured[start : start + step]))
                entries = self._read(query.where(some))
                # A series that began after the filter was resolved has no rank.
                entries.sort(key=lambda row: commit_rank[row[0]] + series_rank.get(row[1], -1))
                yield commits, entries

    def _shared(self, entries: Collection[int]) -> list[Row]:
        with self._database.engine.connect() as connection:
            return shared_fields(connection, entries)

    def _read(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        """Numbers and text need no conversion, so the driver's own tuples will do."""
        with self._database.engine.connect() as connection, connection.execute(query) as result:
            return list(result.cursor.fetchall())


def _scope(db: Session, project: Project, wanted: ResultFilter) -> _Scope:
    patterns: list[Sequence[str]] = [
        wanted.target,
        wanted.operation,
        wanted.strategy,
        wanted.method,
    ]
    names = (Series.target, Series.operation, Series.strategy, Series.method)
    series = select(*names, Series.source, Series.id).where(Series.project_id == project.id)
    for column, given in zip(names, patterns, strict=True):
        if given:
            known = db.scalars(select(column).where(Series.project_id == project.id).distinct())
            series = series.where(column.in_([name for name in known if matches(name, given)]))
    listed: list[Row] = sorted(map(tuple, db.connection().execute(series).all()))
    ids = [row[-1] for row in listed]
    tips = branch_tips(db, project)
    span, named, entries = _commits(db, project, wanted)
    return _Scope(
        project.name,
        candidates(db, project, span, ids) if named is None else span.among(named),
        span.graph.branch_names(tips),
        ids,
        all_series=not any(patterns),
        entries=entries,
    )


def _commits(
    db: Session, project: Project, wanted: ResultFilter
) -> tuple[Span, set[int] | None, list[int] | None]:
    """Return the branch's commits, those that the other filters allow, and the entries of `at`."""
    allowed: list[set[int]] = []
    entries = None
    if wanted.run:
        allowed.append({find_row(db, Run, wanted.run).commit_id})
    if wanted.commit:
        named = (match_commit(db, project, name) for name in wanted.commit)
        allowed.append({commit.id for commit in named if commit})
    if wanted.at:
        position = match_commit(db, project, wanted.at) and position_of(db, project, wanted.at)
        latest = Lookback(db, project).latest(position).values() if position else ()
        entries = [found.entry for found in latest]
        allowed.append({found.commit for found in latest})
    tip = match_commit(db, project, wanted.branch) if wanted.branch else None
    if wanted.branch and not tip:
        allowed.append(set())
    graph = graph_of(db, project)
    span = graph.ancestors(tip.id) if tip else graph.everything()
    return span, set.intersection(*allowed) if allowed else None, entries
