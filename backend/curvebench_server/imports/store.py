"""Stores imported entries. Equal figures share one build and one result, as measured ones do."""

import re
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.importing.wire import SERIES_FIELDS, YEARS, ImportedCommit, ImportedEntry
from curvebench_common.results.columns import COVERAGE_COLUMNS, TRACKING_COLUMNS
from curvebench_common.results.judging import Figures
from curvebench_server.imports.branches import record_imported_branches
from curvebench_server.projects.lookup import match_commit
from curvebench_server.projects.models import Branch, Commit, Project
from curvebench_server.results.models import Build, Entry, Result
from curvebench_server.results.runs import Run
from curvebench_server.results.store import SeriesName, content_key, insert_entries, series_ids
from curvebench_server.storage.base import now, one_of

_OF_BUILD = ("toolchain", "flash_bytes", "ram_bytes", "expect_timing")
_OF_RESULT = tuple(
    name for name in ImportedEntry.model_fields if name not in (*SERIES_FIELDS, *_OF_BUILD)
)
_SHORT_HASH = re.compile(r"[0-9a-f]{7,63}")

_figures_of = attrgetter(*_OF_BUILD, *_OF_RESULT)


class Draft(NamedTuple):
    commit: ImportedCommit
    keys: dict[SeriesName, str]
    """The key of each series' build and result."""


def draft_commits(commits: Sequence[ImportedCommit]) -> list[Draft]:
    """Check and hash, which is too slow to do inside a transaction."""
    drafts = []
    known: dict[tuple[object, ...], str] = {}
    for commit in commits:
        if commit.committed_at and commit.committed_at.year not in YEARS:
            raise UserError(
                f"The commit '{commit.name}' is dated {commit.committed_at}. Correct it."
            )
        keys = {}
        for entry in commit.entries:
            if (figures := _figures_of(entry)) not in known:
                known[figures] = _key(entry)
            name = SeriesName(
                entry.target, entry.operation, entry.strategy, "imported", entry.source
            )
            keys[name] = known[figures]
        if len(keys) < len(commit.entries):
            raise UserError(f"The commit '{commit.name}' has two entries of one series. Keep one.")
        drafts.append(Draft(commit, keys))
    return drafts


def _key(entry: ImportedEntry) -> str:
    """Figures that lack a later release's columns keep the key that any release gave them."""
    said = {name: getattr(entry, name) for name in (*_OF_BUILD, *_OF_RESULT)}
    later = [[said.pop(name) for name in group] for group in (COVERAGE_COLUMNS, TRACKING_COLUMNS)]
    given = (value for group in later if any(v is not None for v in group) for value in group)
    return content_key("imported", *said.values(), *given)


def _fails(entry: ImportedEntry) -> bool:
    known = {name: value for name, value in vars(entry).items() if name in Figures._fields}
    return bool(Figures(**known).findings)


class Import:
    """Runs inside `Database.writing`, and counts what it does."""

    def __init__(self, db: Session, project: Project, started_by: str, file: str) -> None:
        self._db, self._project, self._started_by, self._file = db, project, started_by, file
        self.added = self.superseded = self.known = 0
        self.commits: list[str] = []

    def store(self, drafts: Sequence[Draft]) -> None:
        names = list(dict.fromkeys(name for draft in drafts for name in draft.keys))
        series = dict(zip(names, series_ids(self._db, self._project.id, names), strict=True))
        entries = {
            key: entry
            for commit, keys in drafts
            for key, entry in zip(keys.values(), commit.entries, strict=True)
        }
        links = self._builds_and_results(entries)
        failing = {links[key] for key, entry in entries.items() if _fails(entry)}
        for commit, keys in drafts:
            wanted = {series[name]: links[key] for name, key in keys.items()}
            self._add_run(self._commit(commit), wanted, failing)
        record_imported_branches(self._db, self._project)

    def _builds_and_results(self, entries: dict[str, ImportedEntry]) -> dict[str, tuple[int, int]]:
        """Return their ids by key, adding those that are new."""
        builds = self._stored(Build, _OF_BUILD, entries)
        results = self._stored(Result, _OF_RESULT, entries, method="imported")
        return {key: (builds[key], results[key]) for key in entries}

    def _stored(
        self,
        table: type[Build | Result],
        columns: Sequence[str],
        entries: dict[str, ImportedEntry],
        **fixed: str,
    ) -> dict[str, int]:
        ids = self._ids(table, list(entries))
        if rows := [
            {name: getattr(entry, name) for name in columns}
            | {"project_id": self._project.id, "key": key, **fixed}
            for key, entry in entries.items()
            if key not in ids
        ]:
            adding = insert(table).returning(table.key, table.id)
            ids.update(self._db.connection().execute(adding, rows).all())
        return ids

    def _ids(self, table: type[Build | Result], keys: list[str]) -> dict[str, int]:
        """Builds and results aren't joined here: PostgreSQL would take a new project for empty."""
        listing = select(table.key, table.id).where(
            table.project_id == self._project.id, one_of(table.key, keys)
        )
        return dict(self._db.connection().execute(listing).all())

    def _commit(self, told: ImportedCommit) -> Commit:
        """What git said of a commit stands. A label is never taken for the start of another."""
        commits = select(Commit).where(Commit.project_id == self._project.id)
        if _SHORT_HASH.fullmatch(told.name):
            commit = match_commit(self._db, self._project, told.name)
        else:
            commit = self._db.scalar(commits.where(Commit.sha == told.name)) or self._db.scalar(
                commits.join(Branch).where(Branch.name == told.name)
            )
        if commit is None:
            commit = Commit(
                project_id=self._project.id,
                sha=told.name,
                committed_at=told.committed_at or now(),
                imported_branch=told.branch,
                author=told.author,
                subject=told.subject,
            )
            self._db.add(commit)
            self._db.flush()
        return commit

    def _add_run(
        self, commit: Commit, wanted: dict[int, tuple[int, int]], failing: set[tuple[int, int]]
    ) -> None:
        """Figures that a later import has superseded are known too, and stay superseded."""
        stored = select(Entry.series_id, Entry.build_id, Entry.result_id)
        rows = self._db.connection().execute(stored.where(Entry.commit_id == commit.id)).all()
        present = {(series, (build, result)) for series, build, result in rows}
        new = {series: link for series, link in wanted.items() if (series, link) not in present}
        self.known += len(wanted) - len(new)
        if not new:
            return
        failed = sum(link in failing for link in new.values())
        run = Run(
            project_id=self._project.id,
            commit_id=commit.id,
            trigger="import",
            started_by=self._started_by,
            state="finished",
            message=f"Imported from {self._file}.",
            finished_at=now(),
            images=len(new),
            built=len(new),
            passed=len(new) - failed,
            failed=failed,
        )
        self._db.add(run)
        self._db.flush()
        insert_entries(self._db, run, new)
        self.added += len(new)
        self.superseded += len(new.keys() & {row.series_id for row in rows})
        self.commits.append(commit.sha)
