"""Measuring past commits, behind all other work."""

from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from curvebench_common.errors import UserError
from curvebench_common.wire import Filters, Name
from curvebench_server.auth.access import Maintainer
from curvebench_server.projects.forks import require_cleared
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.mirrors import fetch_commit, mirror_of
from curvebench_server.projects.models import Commit
from curvebench_server.results.runs import Priority, Run
from curvebench_server.scheduling.runs.lifecycle import check_targets, find_shared_run, start_run
from curvebench_server.server import ThisServer

router = APIRouter(tags=["runs"])

MAX_COMMITS = 1000


class NewBackfill(Filters):
    """As git's `after..until`, along first parents."""

    project: Name | None = Field(None, description="Not needed on a server with one project.")
    after: Name | None = Field(None, description="By default, from the first commit on.")
    until: Name | None = Field(None, description="By default, the main branch.")


class Backfill(BaseModel):
    commits: int = Field(description="How many the range has.")
    runs: list[int] = Field(description="One for each that had none, the newest commit first.")


@router.post("/backfills", status_code=201)
def create_backfill(body: NewBackfill, server: ThisServer, caller: Maintainer) -> Backfill:
    check_targets(body.targets)
    with server.database.reading() as db:
        project = find_project(db, body.project)
    until = fetch_commit(server, project, body.until)
    after = (
        fetch_commit(server, project, body.after, to_run=False).commit.sha if body.after else None
    )
    mirror = mirror_of(server, project)
    shas = mirror.first_parents(until.commit.sha, after)
    if not shas:
        raise UserError("This range has no commit. Give the older end first.")
    if len(shas) > MAX_COMMITS:
        raise UserError(f"This range has {len(shas):,} commits. Give {MAX_COMMITS:,} at most.")
    require_cleared(server, project, mirror, shas, named=[body.until])
    filters = body.model_dump(include={*Filters.model_fields})
    run_of = partial(
        Run,
        project_id=project.id,
        branch=until.branch,
        trigger="backfill",
        started_by=caller.name,
        priority=Priority.BACKFILL.value,
        filters=filters,
    )
    with server.database.writing() as db:
        commits = select(Commit.id).where(Commit.project_id == project.id, Commit.sha.in_(shas))
        runs = [
            start_run(db, run_of(commit_id=commit)).id
            for commit in db.scalars(commits.order_by(Commit.generation.desc())).all()
            if not find_shared_run(db, commit, filters)
        ]
    server.wake_workers()
    return Backfill(commits=len(shas), runs=runs)
