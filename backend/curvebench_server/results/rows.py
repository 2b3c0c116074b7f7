"""Entries as rows of the result columns, read a few commits at a time.

Nothing sorts or holds the whole selection, and no transaction stays open while a client reads.
Most entries share series, build and result with one of the commit before, so that part of a row
is read and rendered once for as long as it lasts.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Connection, Select, exists, func, select
from sqlalchemy.orm import Session

from curvebench_common.manifest.recipes import matches
from curvebench_common.results.columns import LAST_COLUMNS
from curvebench_server.errors import NotFound
from curvebench_server.projects.lookup import NEWEST_FIRST, ancestry, find_project, match_commit
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.judged import JUDGED, figures_of, judged_cells
from curvebench_server.results.models import Build, Entry, Result, Series, of_entries
from curvebench_server.results.runs import Run
from curvebench_server.results.schemas import ResultFilter, ResultRow
from curvebench_server.rows import find_row
from curvebench_server.storage.base import one_of, written_out
from curvebench_server.storage.database import Database

FIELDS = tuple(ResultRow.model_fields)

_ROWS_PER_QUERY = 5_000
_COMMITS_PER_QUERY = 2_000

_STATUS = func.coalesce(Result.status, Build.failure)

_ENTRIES = select(
    Entry.commit_id, Entry.series_id, Entry.build_id, Entry.result_id, Entry.run_id, Entry.id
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
    *judged_cells(),
)
AFTER_IDS = -len(LAST_COLUMNS)
"""Where the shared fields are split, for the ids to go between."""

Row = tuple[Any, ...]
Part = TypeVar("Part")


def shared_fields(connection: Connection, entries: Collection[int]) -> list[Row]:
    """Return each entry's id, and then all its fields but for its commit's and its ids."""
    rows = connection.execute(_SHARED_FIELDS.where(one_of(Entry.id, entries))).all()
    return [(*row[:-JUDGED], *figures_of(row[-JUDGED:]).summary) for row in rows]


def commit_fields(project: str, sha: str, committed_at: datetime) -> tuple[str, str, str]:
    return project, sha, committed_at.strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class _Scope:
    """What a filter selects of one project, each part in the order of the output."""

    commits: dict[int, tuple[str, str, str]]
    series: list[int]
    all_series: bool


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
            for name in filter(None, (*wanted.commit, wanted.branch)):
                if not any(match_commit(db, project, name) for project in projects):
                    raise NotFound(f"There is no commit or branch '{name}'. Start a run for it.")
            self._scopes = [_scope(db, project, wanted) for project in projects]

    def batches(
        self, render: Callable[[list[Row]], list[Part]]
    ) -> Iterator[list[tuple[Part, Part, int, int, int, Part]]]:
        """By project, newest commit first, then by target, operation and strategy.

        A row is its commit's fields, its shared fields, run, series, entry, and the last columns.
        All but the ids are rendered.
        """
        shared: dict[Row, tuple[Part, Part]] = {}
        for scope in self._scopes:
            commits = dict(zip(scope.commits, render(list(scope.commits.values())), strict=True))
            for entries in filter(None, self._entries(scope)):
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
                heads = [commits[commit] for commit in commit_ids]
                middles, tails = zip(*parts, strict=True)
                yield list(zip(heads, middles, runs, series, ids, tails, strict=True))

    def _entries(self, scope: _Scope) -> Iterator[list[Row]]:
        if not scope.series:
            return
        query = self._query
        if not scope.all_series:
            query = query.where(Entry.series_id.in_(written_out(scope.series)))
        commits = list(scope.commits)
        places = len(scope.series) + 1
        commit_rank = {commit_id: rank * places for rank, commit_id in enumerate(commits)}
        series_rank = {series_id: rank for rank, series_id in enumerate(scope.series)}
        step = min(max(_ROWS_PER_QUERY // len(scope.series), 1), _COMMITS_PER_QUERY)
        for start in range(0, len(commits), step):
            some = Entry.commit_id.in_(written_out(commits[start : start + step]))
            entries = self._read(query.where(some))
            # A series that began after the filter was resolved has no rank.
            entries.sort(key=lambda entry: commit_rank[entry[0]] + series_rank.get(entry[1], -1))
            yield entries

    def _shared(self, entries: Collection[int]) -> list[Row]:
        with self._database.engine.connect() as connection:
            return shared_fields(connection, entries)

    def _read(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        """Numbers and text need no conversion, so the driver's own tuples will do."""
        with self._database.engine.connect() as connection, connection.execute(query) as result:
            return list(result.cursor.fetchall())


def _scope(db: Session, project: Project, wanted: ResultFilter) -> _Scope:
    commits = (
        select(Commit.id, Commit.sha, Commit.committed_at)
        .where(Commit.project_id == project.id, exists().where(Entry.commit_id == Commit.id))
        .order_by(*NEWEST_FIRST)
    )
    if wanted.run:
        commits = commits.where(Commit.id == find_row(db, Run, wanted.run).commit_id)
    if wanted.commit:
        named = (match_commit(db, project, name) for name in wanted.commit)
        commits = commits.where(Commit.id.in_([commit.id for commit in named if commit]))
    if wanted.branch:
        tip = match_commit(db, project, wanted.branch)
        commits = commits.where(Commit.id.in_(written_out(ancestry(db, tip) if tip else ())))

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
    return _Scope(
        {i: commit_fields(project.name, sha, time) for i, sha, time in db.execute(commits)},
        [row[-1] for row in listed],
        all_series=not any(patterns),
    )
