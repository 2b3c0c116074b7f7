"""Stores an import, all of it or none, while other writers go on.

Most of the work is its builds and results, which equal figures share as measured ones do. Nobody
sees those until an entry points at them, so they are stored first, in many small transactions. One
last transaction then adds the commits, series, runs and entries.
"""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.importing.wire import ImportedCommit, ImportOutcome
from curvebench_server.errors import Conflict
from curvebench_server.imports.branches import record_imported_branches
from curvebench_server.imports.upload import OF_BUILD, OF_RESULT, Draft, Upload
from curvebench_server.projects.lookup import match_commit
from curvebench_server.projects.models import UNLISTED, Branch, Commit, Project
from curvebench_server.projects.turns import turn_at_git
from curvebench_server.results.models import Build, Entry, Result, Series
from curvebench_server.results.runs import Run
from curvebench_server.results.store import SeriesName, insert_entries, series_ids
from curvebench_server.storage.base import now, one_of
from curvebench_server.storage.database import Database

_SHORT_HASH = re.compile(r"[0-9a-f]{7,63}")
_WHOLE_HASH_DIGITS = 40
_ENTRIES_PER_STATEMENT = 5_000
_TURN_SECONDS = 10
"""All other imports wait meanwhile."""


class Import:
    """Only one may run at a time. It relies on nothing else writing to imported series."""

    def __init__(self, database: Database, upload: Upload, started_by: str) -> None:
        self._database, self._upload, self._started_by = database, upload, started_by
        self._builds, self._results = array("q"), array("q")
        """The ids of each of the upload's distinct figures."""

    def store(self, project: Project | None) -> ImportOutcome:
        """Without a project, add the one that the upload names."""
        outcome = ImportOutcome(new_project=not project, added=0, superseded=0, known=0, commits=[])
        shas = self._shas(project)
        owner = project or self._unlisted_project()
        project_id = owner.id
        for some in self._upload.figures():
            with self._database.writing_in_bulk() as db:
                self._builds.extend(_stored(db, project_id, Build, OF_BUILD, some))
                self._results.extend(
                    _stored(db, project_id, Result, OF_RESULT, some, method="imported")
                )
        with self._database.reading() as db:
            new = self._not_yet_stored(db, project_id, shas, outcome)
        # The turn keeps a fetch from adding the same commits meanwhile.
        with turn_at_git(owner, _TURN_SECONDS), self._database.writing_in_bulk() as db:
            if project is None:
                self._list_project(db, project_id)
            self._add_runs(db, project_id, new)
            record_imported_branches(db, db.get_one(Project, project_id))
        return outcome

    def _shas(self, project: Project | None) -> list[str]:
        """Return the full name of each draft's commit. This is the last step that can refuse."""
        shas: list[str] = []
        new: set[str] = set()
        with self._database.reading() as db:
            for name in (draft.commit.name for draft in self._upload.drafts):
                stored = project and _stored_commit(db, project, name)
                found = {stored.sha} if stored else set()
                if name in new:
                    found = {name}
                elif name not in found and len(name) < _WHOLE_HASH_DIGITS and _is_hash(name):
                    found |= {sha for sha in new if sha.startswith(name)}
                if len(found) > 1:
                    raise UserError(f"Several commits start with '{name}'. Give more of the hash.")
                if not found:
                    new.add(name)
                shas.append(found.pop() if found else name)
        return shas

    def _unlisted_project(self) -> Project:
        """If an earlier try was cut short, go on with what that has stored."""
        name = UNLISTED + self._upload.project
        with self._database.writing() as db:
            project = db.scalar(select(Project).filter_by(name=name))
            db.add(project := project or Project(name=name, private=True))
        return project

    def _list_project(self, db: Session, project_id: int) -> None:
        name = self._upload.project
        if db.scalar(select(Project.id).filter_by(name=name)):
            raise Conflict(f"The project '{name}' was added during the import. Import it again.")
        project = db.get_one(Project, project_id)
        project.name, project.private = name, None

    def _not_yet_stored(
        self, db: Session, project_id: int, shas: list[str], outcome: ImportOutcome
    ) -> list[tuple[str, Draft]]:
        """Figures that a later import has superseded are known too, and stay superseded."""
        commits = _commit_ids(db, project_id, shas)
        places = self._series_places(db, project_id) if commits else {}
        stored = select(Entry.series_id, Entry.build_id, Entry.result_id)
        repeated: dict[str, set[tuple[int, int, int | None]]] = {
            sha: set() for sha, times in Counter(shas).items() if times > 1
        }
        new = []
        for sha, draft in zip(shas, self._upload.drafts, strict=True):
            present = repeated.get(sha, set())
            if sha in commits and places:
                rows = db.connection().execute(stored.where(Entry.commit_id == commits[sha]))
                present |= {(places[s], build, result) for s, build, result in rows if s in places}
            occupied = {series for series, _, _ in present}
            kept = Draft(draft.commit, array("l"), array("l"))
            for series, figures in zip(draft.series, draft.figures, strict=True):
                entry = series, self._builds[figures], self._results[figures]
                if entry not in present:
                    kept.series.append(series)
                    kept.figures.append(figures)
                    outcome.superseded += series in occupied
                    if sha in repeated:
                        present.add(entry)
            outcome.added += len(kept.series)
            outcome.known += len(draft.series) - len(kept.series)
            if kept.series:
                new.append((sha, kept))
                outcome.commits.append(sha)
        return new

    def _series_places(self, db: Session, project_id: int) -> dict[int, int]:
        """Return the place in the upload of each series that exists already, by id."""
        columns = (getattr(Series, name) for name in SeriesName._fields)
        listing = select(Series.id, *columns).filter_by(project_id=project_id, method="imported")
        named = ((row[0], SeriesName(*row[1:])) for row in db.connection().execute(listing))
        return {
            id_: self._upload.series[name] for id_, name in named if name in self._upload.series
        }

    def _add_runs(self, db: Session, project_id: int, new: list[tuple[str, Draft]]) -> None:
        series = series_ids(db, project_id, list(self._upload.series))
        # A fetch may have added some meanwhile.
        commits = _commit_ids(db, project_id, [sha for sha, _ in new])
        added: dict[str, Commit] = {}
        for sha, draft in new:
            if sha not in commits and sha not in added:
                added[sha] = _new_commit(project_id, draft.commit)
        db.add_all(added.values())
        db.flush()
        commits |= {sha: commit.id for sha, commit in added.items()}
        runs = [self._run(project_id, commits[sha], draft) for sha, draft in new]
        db.add_all(runs)
        db.flush()
        for run, (_, draft) in zip(runs, new, strict=True):
            for start in range(0, len(draft.series), _ENTRIES_PER_STATEMENT):
                part = slice(start, start + _ENTRIES_PER_STATEMENT)
                links = {
                    series[place]: (self._builds[figures], self._results[figures])
                    for place, figures in zip(draft.series[part], draft.figures[part], strict=True)
                }
                insert_entries(db, run, links)

    def _run(self, project_id: int, commit_id: int, draft: Draft) -> Run:
        count = len(draft.series)
        failed = sum(self._upload.failing[figures] for figures in draft.figures)
        return Run(
            project_id=project_id,
            commit_id=commit_id,
            trigger="import",
            started_by=self._started_by,
            state="finished",
            message=f"Imported from {self._upload.file}.",
            finished_at=now(),
            images=count,
            built=count,
            passed=count - failed,
            failed=failed,
        )


def _stored(
    db: Session,
    project_id: int,
    table: type[Build | Result],
    columns: Sequence[str],
    figures: dict[str, dict[str, Any]],
    **fixed: str,
) -> list[int]:
    """Return the id of each one's row, adding those that are new."""
    listing = select(table.key, table.id).where(
        table.project_id == project_id, one_of(table.key, figures)
    )
    ids = dict(db.connection().execute(listing).all())
    if rows := [
        {name: said[name] for name in columns} | {"project_id": project_id, "key": key, **fixed}
        for key, said in figures.items()
        if key not in ids
    ]:
        adding = insert(table).returning(table.key, table.id)
        ids.update(db.connection().execute(adding, rows).all())
    return [ids[key] for key in figures]


def _is_hash(name: str) -> bool:
    return bool(_SHORT_HASH.fullmatch(name))


def _stored_commit(db: Session, project: Project, name: str) -> Commit | None:
    """A label is never taken for the start of another."""
    if _is_hash(name):
        return match_commit(db, project, name)
    commits = select(Commit).where(Commit.project_id == project.id)
    return db.scalar(commits.where(Commit.sha == name)) or db.scalar(
        commits.join(Branch).where(Branch.name == name)
    )


def _commit_ids(db: Session, project_id: int, shas: list[str]) -> dict[str, int]:
    listing = select(Commit.sha, Commit.id).filter_by(project_id=project_id)
    return dict(db.connection().execute(listing.where(one_of(Commit.sha, shas))).all())


def _new_commit(project_id: int, told: ImportedCommit) -> Commit:
    """Only for a commit that is new: what git said of one stands."""
    return Commit(
        project_id=project_id,
        sha=told.name,
        committed_at=told.committed_at or now(),
        imported_branch=told.branch,
        author=told.author,
        subject=told.subject,
    )
