from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.wire import Digest, Name
from curvebench_server.auth.access import Maintainer
from curvebench_server.projects.forks import require_cleared
from curvebench_server.projects.mirrors import fetch_commit, mirror_of
from curvebench_server.projects.models import Commit, Project
from curvebench_server.projects.overlays import require_overlay
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.results.models import Build, Entry, Series, of_entries
from curvebench_server.results.runs import RunState
from curvebench_server.review.bisections import search
from curvebench_server.review.bisections.models import Bisection, BisectionState, Candidate, Metric
from curvebench_server.rows import find_row, view_of
from curvebench_server.server import MAX_ID, PathId, ThisServer

router = APIRouter(prefix="/bisections", tags=["bisections"])


class NewBisection(BaseModel, extra="forbid"):
    series: int = Field(ge=1, le=MAX_ID)
    good: Name = Field(description="A commit before the step.")
    bad: Name = Field(description="A commit after it.")
    metric: Metric | None = Field(None, description="By default, the first of these that differs.")
    overlay: Digest | None = Field(
        None, description="By default the one through which `bad` was measured, or the project's."
    )


class ProbeView(BaseModel):
    commit: CommitSummary
    run: int
    state: RunState
    entry: int | None
    value: int | str | None = Field(description="Null while it runs, or if it can't be measured.")


class BisectionView(BaseModel):
    id: int
    series: int
    metric: Metric | None
    overlay: str = Field(description="The digest of what is laid over every commit, or empty.")
    state: BisectionState
    message: str
    culprit: CommitSummary | None
    commits: int = Field(description="How many could be the culprit at the start.")
    probes: list[ProbeView] = Field(
        description="In git order, from the good commit to the bad one."
    )
    started_by: str
    created_at: datetime


def _view(db: Session, bisection: Bisection) -> BisectionView:
    probes = search.probes_of(db, bisection)
    culprit = db.get(Commit, bisection.culprit_id) if bisection.culprit_id else None
    views = [
        ProbeView(
            commit=CommitSummary.model_validate(probe.commit),
            run=probe.run.id,
            state=probe.run.state,
            entry=probe.figures.entry if probe.figures else None,
            value=search.value_of(probe, bisection.metric),
        )
        for probe in probes
    ]
    return view_of(
        BisectionView,
        bisection,
        series=bisection.series_id,
        culprit=culprit,
        commits=probes[-1].position,
        probes=views,
    )


@router.post("", status_code=201)
def create_bisection(body: NewBisection, server: ThisServer, caller: Maintainer) -> BisectionView:
    """Search for the commit behind a step. A merge stands for all that it brought in."""
    with server.database.reading() as db:
        series = find_row(db, Series, body.series)
        project = db.get_one(Project, series.project_id)
    require_overlay(server, body.overlay)
    if series.method == "imported":
        raise UserError("Imported figures can't be measured again. Choose another series.")
    good, bad = (fetch_commit(server, project, ref).commit for ref in (body.good, body.bad))
    mirror = mirror_of(server, project)
    path = mirror.path_between(good.sha, bad.sha)
    if not path:
        raise UserError(f"'{body.good}' is no ancestor of '{body.bad}'. Give the older one first.")
    require_cleared(server, project, mirror, path, named=[body.bad])
    with server.database.writing() as db:
        bisection = Bisection(series_id=series.id, metric=body.metric, started_by=caller.name)
        shown = of_entries(Build.overlay).where(
            Entry.series_id == series.id, Entry.commit_id == bad.id, Entry.newest
        )
        bisection.overlay = body.overlay or db.scalar(shown) or project.overlay
        db.add(bisection)
        db.flush()
        listing = db.execute(select(Commit.sha, Commit.id).filter_by(project_id=project.id))
        ids = {row.sha: row.id for row in listing}
        db.execute(
            insert(Candidate),
            [
                {"bisection_id": bisection.id, "position": position, "commit_id": ids[sha]}
                for position, sha in enumerate([good.sha, *path])
            ],
        )
        for end in (0, len(path)):
            search.measure(db, bisection, end)
        view = _view(db, bisection)
    server.wake_workers()
    return view


@router.get("/{bisection_id}")
def get_bisection(bisection_id: PathId, server: ThisServer) -> BisectionView:
    """To stop a search, cancel its open run."""
    with server.database.reading() as db:
        return _view(db, find_row(db, Bisection, bisection_id))
