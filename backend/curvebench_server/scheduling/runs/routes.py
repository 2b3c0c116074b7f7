import asyncio
from collections.abc import AsyncIterable
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from curvebench_common.wire import BOARD_QUEUE_PREFIX, Filters
from curvebench_server.auth.access import Maintainer, StillAllowed
from curvebench_server.projects.lookup import find_commit, find_project
from curvebench_server.projects.mirrors import fetch_commit
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.runs import OPEN_STATES, Priority, Run, RunState
from curvebench_server.review.checks.lifecycle import follow_retry
from curvebench_server.review.pulls.tracking import cleared_head, pull_number
from curvebench_server.rows import find_row, view_of
from curvebench_server.scheduling.farm.dispatch import why_unserved
from curvebench_server.scheduling.models import CLAIM_ORDER, Job, PendingEntry
from curvebench_server.scheduling.runs import lifecycle
from curvebench_server.scheduling.runs.schemas import (
    BoardWait,
    NewRun,
    PendingImage,
    RunDetail,
    RunView,
)
from curvebench_server.server import MAX_ID, PathId, ThisServer

router = APIRouter(tags=["runs"])

EVENT_SECONDS = 0.4


def _view(run: Run, project: Project, commit: Commit) -> RunView:
    return view_of(RunView, run, project=project.name, commit=commit, progress=run)


def _detail(db: Session, run: Run) -> RunDetail:
    view = _view(run, db.get_one(Project, run.project_id), db.get_one(Commit, run.commit_id))
    measuring = _pending(db, run, Job.state == "running")
    return RunDetail(**dict(view), measuring=measuring, board_waits=_board_waits(db, run))


def _board_waits(db: Session, run: Run) -> list[BoardWait]:
    waits = (
        select(PendingEntry.target, func.count(), func.min(Job.gives_up_at))
        .join(Job)
        .where(PendingEntry.run_id == run.id, Job.state == "queued", Job.gives_up_at.is_not(None))
        .group_by(PendingEntry.target)
        .order_by(PendingEntry.target)
    )
    return [
        BoardWait(target=target, images=images, reason=reason, gives_up_at=end)
        for target, images, end in db.execute(waits).all()
        if end and (reason := why_unserved(db, BOARD_QUEUE_PREFIX + target))
    ]


def _pending(db: Session, run: Run, *conditions: ColumnElement[bool]) -> list[PendingImage]:
    rows = db.execute(
        select(PendingEntry.target, PendingEntry.operation, PendingEntry.strategy)
        .add_columns(Job.queue, Job.state, Job.worker, Job.board)
        .add_columns(Job.attempts, Job.started_at, Job.message)
        .join(Job)
        .where(PendingEntry.run_id == run.id, *conditions)
        .order_by(*CLAIM_ORDER)
    )
    return [PendingImage.model_validate(row) for row in rows]


@router.post("/runs", status_code=201)
def create_run(body: NewRun, server: ThisServer, caller: Maintainer) -> RunDetail:
    """Fetch the repository, and queue the measuring of one commit."""
    lifecycle.check_targets(body.targets)
    with server.database.reading() as db:
        project = find_project(db, body.project)
    number = pull_number(body.ref)
    fetched = fetch_commit(
        server, project, cleared_head(server, project, number) if number else body.ref
    )
    run = Run(
        project_id=project.id,
        commit_id=fetched.commit.id,
        branch=fetched.branch,
        pull_request=number,
        trigger="manual",
        started_by=caller.name,
        filters=body.model_dump(include=set(Filters.model_fields)),
        priority=Priority[body.priority.upper().replace("-", "_")].value,
        **body.model_dump(include={"thorough", "boards", "simulators", "afresh"}),
    )
    lifecycle.check_runners(run)
    with server.database.writing() as db:
        detail = _detail(db, lifecycle.start_run(db, run))
    server.sweeper.poke()
    return detail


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
        return [_view(*row) for row in db.execute(query.limit(limit).offset(offset))]


@router.get("/runs/{run_id}")
def get_run(run_id: PathId, server: ThisServer) -> RunDetail:
    with server.database.reading() as db:
        return _detail(db, find_row(db, Run, run_id))


@router.get("/runs/{run_id}/pending")
def list_pending_images(run_id: PathId, server: ThisServer) -> list[PendingImage]:
    """The built images that have no entry: queued, on a runner, or given up with the cause."""
    with server.database.reading() as db:
        return _pending(db, find_row(db, Run, run_id))


@router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(
    run: Annotated[RunDetail, Depends(get_run)], server: ThisServer, still_allowed: StillAllowed
) -> AsyncIterable[RunDetail]:
    """The run now, and again whenever it changes. It ends with the run, or the caller's access."""
    yield run
    while run.state in OPEN_STATES and not server.stopping.is_set():
        await asyncio.sleep(EVENT_SECONDS)
        latest = await run_in_threadpool(get_run, run.id, server)
        if not await run_in_threadpool(still_allowed):
            return
        if latest != run:
            yield (run := latest)


@router.post("/runs/{run_id}/cancel")
def cancel_run(run_id: PathId, server: ThisServer, caller: Maintainer) -> RunDetail:
    with server.database.writing() as db:
        run = find_row(db, Run, run_id)
        lifecycle.cancel(db, run, f"Cancelled by {caller.name}.")
        return _detail(db, run)


@router.post("/runs/{run_id}/retry", status_code=201)
def retry_run(run_id: PathId, server: ThisServer, caller: Maintainer) -> RunDetail:
    """Return a new run like this one. Only what has no result yet is measured."""
    with server.database.writing() as db:
        old = find_row(db, Run, run_id)
        new = lifecycle.retry(db, old, caller.name)
        follow_retry(db, old, new)
        detail = _detail(db, new)
    server.sweeper.poke()
    return detail
