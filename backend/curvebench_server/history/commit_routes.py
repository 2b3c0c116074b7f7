"""A project's branches and commits, as last fetched."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from curvebench_server.projects.graph import graph_of
from curvebench_server.projects.lookup import find_commit, find_project
from curvebench_server.projects.models import Branch, Commit, CommitParent
from curvebench_server.projects.schemas import (
    BranchView,
    CommitView,
)
from curvebench_server.results.measured import measured_commits
from curvebench_server.results.models import Entry
from curvebench_server.server import MAX_ID, ThisServer
from curvebench_server.storage.base import one_of
from curvebench_server.web.rows import view_of

router = APIRouter(tags=["projects"])

_MEASURED = exists().where(Entry.commit_id == Commit.id)


@router.get("/projects/{project}/branches")
def list_branches(project: str, server: ThisServer) -> list[BranchView]:
    """As they stood when the last run was started."""
    with server.database.reading() as db:
        tips = select(Branch.name, Commit.sha).join(Commit).order_by(Branch.name)
        rows = db.execute(tips.where(Branch.project_id == find_project(db, project).id))
        return [BranchView(name=name, commit=sha) for name, sha in rows]


@router.get("/projects/{project}/commits")
def list_commits(
    project: str,
    server: ThisServer,
    branch: Annotated[str | None, Query(description="Only this tip and its ancestors.")] = None,
    measured: Annotated[bool, Query(description="Only commits with entries.")] = False,
    limit: Annotated[int, Query(ge=1, le=5000)] = 100,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> list[CommitView]:
    """In git order, newest first."""
    with server.database.reading() as db:
        owner = find_project(db, project)
        tip = find_commit(db, owner, branch) if branch else None
        graph = graph_of(db, owner)
        span = graph.ancestors(tip.id) if tip else graph.everything()
        listed = measured_commits(db, owner, span) if measured else span.newest_first()
        page = list(islice(listed, offset, offset + limit))
        found = {one.id: one for one in db.scalars(select(Commit).where(one_of(Commit.id, page)))}
        return _views(db, [found[commit] for commit in page])


@router.get("/projects/{project}/commits/{commit:path}")
def get_commit(project: str, commit: str, server: ThisServer) -> CommitView:
    """By hash, short hash or branch."""
    with server.database.reading() as db:
        return _views(db, [find_commit(db, find_project(db, project), commit)])[0]


def _views(db: Session, commits: Sequence[Commit]) -> list[CommitView]:
    ids = [commit.id for commit in commits]
    measured = set(db.scalars(select(Commit.id).where(Commit.id.in_(ids), _MEASURED)))
    parents = defaultdict(list)
    for child, sha in db.execute(
        select(CommitParent.commit_id, Commit.sha)
        .join(Commit, Commit.id == CommitParent.parent_id)
        .where(CommitParent.commit_id.in_(ids))
        .order_by(CommitParent.position)
    ):
        parents[child].append(sha)
    return [
        view_of(CommitView, commit, parents=parents[commit.id], measured=commit.id in measured)
        for commit in commits
    ]
