"""The measured commits of a branch, in git order."""

from collections.abc import Collection, Hashable
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, exists, select
from sqlalchemy.orm import Session

from curvebench_server.projects.lookup import (
    NEWEST_FIRST,
    ancestry,
    find_commit,
    find_project,
    match_commit,
)
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.models import Entry
from curvebench_server.results.runs import Run


class MeasuredCommit(NamedTuple):
    id: int
    sha: str
    committed_at: datetime
    author: str
    subject: str
    generation: int


_COMMITS = (
    select(*(getattr(Commit, name) for name in MeasuredCommit._fields))
    .where(Commit.project_id == bindparam("project"))
    .order_by(*NEWEST_FIRST)
)
_IN_GIT = _COMMITS.where(Commit.generation.between(1, bindparam("generation")))
_ONLY_IMPORTED = _COMMITS.where(Commit.generation == 0)
_MEASURED_IDS = select(Commit.id).where(
    Commit.project_id == bindparam("project"), exists().where(Entry.commit_id == Commit.id)
)
_LINES_KEPT = 4


def measured_commits(
    db: Session,
    project: Project,
    branch: str | None,
    first_parent: bool = True,
    among: Collection[int] | None = None,
) -> list[MeasuredCommit]:
    """Return the newest first. Without a branch, those of all branches.

    A commit that only an imported file names is on no branch, so it is shown with each. `among`
    takes ids of commits with entries, and spares the search for those.
    """
    if among is None:
        among = set(db.connection().scalars(_MEASURED_IDS, {"project": project.id}))
    if branch is None:
        commits = _read(db, _COMMITS, project=project.id)
    else:
        line = _line(db, find_commit(db, project, branch), first_parent)
        commits = line + _read(db, _ONLY_IMPORTED, project=project.id)
    return [commit for commit in commits if commit.id in among]


def _line(db: Session, tip: Commit, first_parent: bool) -> list[MeasuredCommit]:
    """A commit from git is recorded with its ancestors and never changes, so its line is kept."""
    kept = _kept_line(db.get_bind(), tip.id, tip.sha, tip.generation, first_parent)
    if not kept:
        reached = ancestry(db, tip, first_parent)
        older = _read(db, _IN_GIT, project=tip.project_id, generation=tip.generation)
        kept[:] = [commit for commit in older if commit.id in reached]
    return kept


@lru_cache(_LINES_KEPT)
def _kept_line(*_key: Hashable) -> list[MeasuredCommit]:
    return []


def _read(db: Session, query: Select[*tuple[Any, ...]], **values: int) -> list[MeasuredCommit]:
    return [MeasuredCommit._make(row) for row in db.connection().execute(query, values).all()]


def main_line(db: Session, project: Project, branch: str | None) -> list[MeasuredCommit]:
    """Return that branch's commits; by default the default branch's, if any is measured."""
    if branch is None and project.default_branch:
        known = match_commit(db, project, project.default_branch)
        if known and (commits := measured_commits(db, project, project.default_branch)):
            return commits
    return measured_commits(db, project, branch)


def commits_with_runs(db: Session, project: str | None, branch: str | None) -> list[MeasuredCommit]:
    """Return the main line for pages about its newest commits. A new server has none.

    A commit with only imported figures, or a bisection's one series, would hide the one before. So
    those are left out, unless there is no other.
    """
    if project is None and not db.scalar(select(Project.id).limit(1)):
        return []
    commits = main_line(db, find_project(db, project), branch)
    own = select(Run.commit_id).where(
        Run.trigger.not_in(("import", "bisect")), Run.passed + Run.failed > 0
    )
    measured = set(db.scalars(own))
    return [commit for commit in commits if commit.id in measured] or commits
