from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError, suggestion
from curvebench_server.errors import NotFound
from curvebench_server.projects.lookup import find_commit, find_project, no_project_yet
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.models import Series
from curvebench_server.review.comparisons.bases import Base, bases_of
from curvebench_server.review.comparisons.newest import compare_commits, compare_strategies
from curvebench_server.review.comparisons.regressions import RecentRegressions, recent_regressions
from curvebench_server.review.comparisons.schemas import ComparisonView, comparison_fields
from curvebench_server.server import ThisServer
from curvebench_server.web.responses import plain_json

router = APIRouter(tags=["comparisons"])


class ComparisonQuery(BaseModel):
    project: str | None = None
    head: str = Field(description="A hash, a short one or a branch.")
    base: str | None = Field(
        None, description="By default the first of `bases`, or for two strategies the head."
    )
    base_strategy: str | None = Field(None, description="With `head_strategy`: compare those two.")
    head_strategy: str | None = None
    unchanged: bool = Field(False, description="List unchanged series too.")


@router.get("/comparison", response_model=ComparisonView)
def get_comparison(wanted: Annotated[ComparisonQuery, Query()], server: ThisServer) -> Response:
    """The newest entries of two commits, or of two strategies at the same or different commits."""
    with server.database.reading() as db:
        project = find_project(db, wanted.project)
        head = find_commit(db, project, wanted.head)
        if wanted.base_strategy is None and wanted.head_strategy is None:
            base = find_commit(db, project, wanted.base or _default_base(db, project, head))
            stored = compare_commits(db, base.id, head.id, wanted.unchanged)
            verdict = stored.comparison.outcome
        else:
            base = find_commit(db, project, wanted.base) if wanted.base else head
            sides = _side(db, base, wanted.base_strategy), _side(db, head, wanted.head_strategy)
            stored = compare_strategies(db, project, *sides)
            verdict = None
    return plain_json(comparison_fields(stored, base, head, verdict, wanted.unchanged))


@router.get("/comparison/bases")
def list_bases(server: ThisServer, head: str, project: str | None = None) -> list[Base]:
    """A commit's nearest measured ancestors in all series, the farthest first, and at most six."""
    with server.database.reading() as db:
        owner = find_project(db, project)
        return bases_of(db, owner, find_commit(db, owner, head))


@router.get("/regressions")
def get_regressions(
    server: ThisServer, project: str | None = None, branch: str | None = None
) -> RecentRegressions:
    """What broke, or grew beyond the thresholds, in each series' last ten results or so."""
    with server.database.reading() as db:
        owner = None if no_project_yet(db, project) else find_project(db, project)
        return recent_regressions(db, owner, branch)


def _default_base(db: Session, project: Project, head: Commit) -> str:
    if bases := bases_of(db, project, head):
        return bases[0].commit.sha
    raise NotFound(f"No ancestor of {head.sha[:12]} is measured. Name a base, or measure one.")


def _side(db: Session, commit: Commit, strategy: str | None) -> tuple[Commit, str]:
    if strategy is None:
        raise UserError("Give both base_strategy and head_strategy, or neither.")
    names = select(Series.strategy).where(Series.project_id == commit.project_id).distinct()
    if strategy not in (known := db.scalars(names).all()):
        raise NotFound(f"There is no strategy '{strategy}'. {suggestion(strategy, known)}")
    return commit, strategy
