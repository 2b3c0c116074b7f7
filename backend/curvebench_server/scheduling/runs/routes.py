from collections.abc import AsyncIterable
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.sse import EventSourceResponse
from sqlalchemy import select

from curvebench_server.auth.access import Maintainer
from curvebench_server.projects.guard import StillAllowed, audience_of
from curvebench_server.projects.lookup import find_commit, find_project
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.runs import OPEN_STATES, Run, RunState
from curvebench_server.scheduling.runs import lifecycle
from curvebench_server.scheduling.runs.schemas import (
    PendingImage,
    RunDetail,
    RunView,
)
from curvebench_server.scheduling.runs.views import pending_images, run_detail, run_view
from curvebench_server.scheduling.runs.watching import next_look
from curvebench_server.server import MAX_ID, PathId, ThisServer
from curvebench_server.web.rows import find_row

router = APIRouter(tags=["runs"])


@router.get("/runs")
def list_runs(
    server: ThisServer,
    project: str | None = None,
    commit: str | None = None,
    state: Annotated[list[RunState] | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> list[RunView]:
    """Newest first."""
    query = (
        select(Run, Project, Commit)
        .join(Project, Project.id == Run.project_id)
        .join(Commit, Commit.id == Run.commit_id)
        .order_by(Run.id.desc())
    )
    with server.database.reading() as db:
        if project:
            query = query.where(Run.project_id == find_project(db, project).id)
        if commit:
            found = find_commit(db, find_project(db, project), commit)
            query = query.where(Run.commit_id == found.id)
        if state:
            query = query.where(Run.state.in_(state))
        return [run_view(*row) for row in db.execute(query.limit(limit).offset(offset))]


@router.get("/runs/{run_id}")
def get_run(run_id: PathId, server: ThisServer) -> RunDetail:
    with server.database.reading() as db:
        return run_detail(db, find_row(db, Run, run_id))


@router.get("/runs/{run_id}/pending")
def list_pending_images(run_id: PathId, server: ThisServer) -> list[PendingImage]:
    """The built images that have no entry: queued, on a runner, or given up with the cause."""
    with server.database.reading() as db:
        return pending_images(db, find_row(db, Run, run_id))


@router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(
    run: Annotated[RunDetail, Depends(get_run)],
    request: Request,
    server: ThisServer,
    still_allowed: StillAllowed,
) -> AsyncIterable[RunDetail]:
    """The run now, and again whenever it changes. It ends with the run, or the caller's access."""

    def look() -> RunDetail | None:
        latest = get_run(run.id, server)
        return latest if still_allowed() else None

    yield run
    while run.state in OPEN_STATES and not server.stopping.is_set():
        if (latest := await next_look((run.id, audience_of(request)), look)) is None:
            return
        if latest != run:
            yield (run := latest)


@router.post("/runs/{run_id}/cancel")
def cancel_run(run_id: PathId, server: ThisServer, caller: Maintainer) -> RunDetail:
    with server.database.writing() as db:
        run = find_row(db, Run, run_id)
        lifecycle.cancel(db, run, f"Cancelled by {caller.name}.")
        return run_detail(db, run)
