from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.wire import Name
from curvebench_server.auth.access import Maintainer
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.models import Commit
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.review.checks import lifecycle
from curvebench_server.review.checks.boards import BoardUse, board_uses
from curvebench_server.review.checks.models import Check
from curvebench_server.review.checks.routes import CheckView
from curvebench_server.review.comparisons.models import StoredAcceptance
from curvebench_server.review.pulls import tracking
from curvebench_server.review.pulls.models import PullRequest, PullState
from curvebench_server.server import MAX_ID, PathId, ThisServer
from curvebench_server.web.rows import view_of

router = APIRouter(prefix="/projects/{project}/pulls", tags=["pull requests"])

MAX_PUSHES = 100


class PullView(BaseModel):
    number: int
    title: str
    author: str
    url: str
    state: PullState
    fork: bool
    head_branch: str
    base_branch: str
    updated_at: datetime
    check: CheckView | None = Field(
        description="Of its newest commit, with the merge base as `base`. Null if it was closed "
        "before this server saw it."
    )

    @staticmethod
    def of(db: Session, pull: PullRequest) -> "PullView":
        check = pull.check_id and CheckView.of(db, db.get_one(Check, pull.check_id))
        return view_of(PullView, pull, check=check)


class AcceptanceView(BaseModel):
    accepted_by: str
    created_at: datetime
    changes: list[str]


class Push(CheckView):
    """One commit of a pull request, and its verdict."""

    commit: CommitSummary
    merge_queue: bool = Field(description="Whether a merge queue made this commit.")
    boards: list[BoardUse]
    acceptances: list[AcceptanceView]


class PullDetail(PullView):
    labelled_by: str | None = Field(description="Who has asked for boards on every push.")
    pushes: list[Push] = Field(description=f"The newest {MAX_PUSHES}, newest first.")


def _push(db: Session, check: Check) -> Push:
    accepted = select(StoredAcceptance).filter_by(head_id=check.head_id, base_id=check.base_id)
    return Push(
        **dict(CheckView.of(db, check)),
        commit=CommitSummary.model_validate(db.get_one(Commit, check.head_id)),
        merge_queue=check.in_merge_queue,
        boards=board_uses(db, check),
        acceptances=[
            view_of(AcceptanceView, each, changes=list(map(_change, each.subjects)))
            for each in db.scalars(accepted.order_by(StoredAcceptance.id))
        ],
    )


def _change(subject: list[str]) -> str:
    target, operation, strategy, topic = subject
    return f"{operation} ({strategy}) on {target}: {topic}" if target else topic


class Approval(BaseModel, extra="forbid"):
    commit: Name = Field(description="The whole hash of the commit that was reviewed.")


class BoardRequest(BaseModel, extra="forbid"):
    targets: list[Name] = Field(
        [], max_length=100, description="By default, all that have a board."
    )


@router.get("")
def list_pulls(
    project: str,
    server: ThisServer,
    state: Annotated[list[PullState] | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> list[PullView]:
    """Newest first. Those that were closed before the project was connected are left out."""
    with server.database.reading() as db:
        query = select(PullRequest).filter_by(project_id=find_project(db, project).id)
        if state:
            query = query.where(PullRequest.state.in_(state))
        query = query.order_by(PullRequest.number.desc()).limit(limit).offset(offset)
        return [PullView.of(db, pull) for pull in db.scalars(query).all()]


@router.get("/{number}")
def get_pull(project: str, number: PathId, server: ThisServer) -> PullDetail:
    with server.database.reading() as db:
        pull = tracking.find_pull(db, find_project(db, project), number)
        checks = select(Check).filter_by(project_id=pull.project_id, pull_request=number)
        newest = db.scalars(checks.order_by(Check.id.desc()).limit(MAX_PUSHES)).all()
        return PullDetail(
            **dict(PullView.of(db, pull)),
            labelled_by=pull.labelled_by,
            pushes=[_push(db, check) for check in newest],
        )


@router.post("/{number}/approve")
def approve_pull(
    project: str, number: PathId, body: Approval, server: ThisServer, caller: Maintainer
) -> PullView:
    """Let one commit of a fork run. Answers 409 if it is no longer the newest."""
    with server.database.writing() as db:
        pull = tracking.find_pull(db, find_project(db, project), number)
        tracking.approve(db, pull, body.commit, caller.name)
        view = PullView.of(db, pull)
    server.wake_workers()
    return view


@router.post("/{number}/boards")
def run_pull_on_boards(
    project: str, number: PathId, body: BoardRequest, server: ThisServer, caller: Maintainer
) -> PullView:
    """Measure its newest commit and the merge base on boards, and add that to the verdict."""
    with server.database.writing() as db:
        pull = tracking.find_pull(db, find_project(db, project), number)
        check = tracking.cleared_check(db, pull)
        lifecycle.start_boards(db, check, lifecycle.chosen_boards(db, body.targets), caller.name)
        view = PullView.of(db, pull)
    server.wake_workers()
    return view


@router.delete("/{number}/boards")
def drop_pull_boards(
    project: str, number: PathId, server: ThisServer, caller: Maintainer
) -> PullView:
    """Judge its newest commit without waiting for boards. What they have found still counts."""
    with server.database.writing() as db:
        pull = tracking.find_pull(db, find_project(db, project), number)
        lifecycle.drop_boards(db, tracking.cleared_check(db, pull), caller.name)
        return PullView.of(db, pull)
