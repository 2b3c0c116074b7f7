from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from curvebench_common.comparison import SeriesKey
from curvebench_common.errors import UserError
from curvebench_common.results.measurements import Method, Status
from curvebench_common.wire import Digest, Name
from curvebench_server.auth.access import Maintainer
from curvebench_server.projects.forks import require_cleared
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.mirrors import fetch_commit, mirror_of
from curvebench_server.projects.models import Commit, Project
from curvebench_server.projects.overlays import require_overlay
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.results.models import Build, Entry, Series, of_entries
from curvebench_server.results.runs import OPEN_STATES, RunState
from curvebench_server.review.bisections import search
from curvebench_server.review.bisections.models import Bisection, BisectionState, Candidate, Metric
from curvebench_server.server import MAX_ID, PathId, ThisServer
from curvebench_server.web.rows import find_row, view_of

router = APIRouter(prefix="/bisections", tags=["bisections"])

Id = Annotated[int, Field(ge=1, le=MAX_ID)]


class NewBisection(BaseModel, extra="forbid"):
    series: Id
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
    status: Status | None
    skipped: bool = Field(
        description="Whether it tells nothing of the step, as if it doesn't build."
    )


class BisectionSummary(BaseModel):
    id: int
    project: str
    series: int
    target: str
    operation: str
    strategy: str
    method: Method
    source: str
    good: str
    bad: str
    metric: Metric | None
    overlay: str = Field(description="The digest of what is laid over every commit, or empty.")
    state: BisectionState
    message: str
    culprit: CommitSummary | None
    commits: int = Field(description="How many could be the culprit at the start.")
    started_by: str
    created_at: datetime


class BisectionView(BisectionSummary):
    probes: list[ProbeView] = Field(
        description="In git order, from the good commit to the bad one."
    )


def _summary(db: Session, bisection: Bisection) -> BisectionSummary:
    series = db.get_one(Series, bisection.series_id)
    candidates = (
        select(Candidate.position, Commit.sha)
        .join(Commit)
        .where(Candidate.bisection_id == bisection.id)
        .limit(1)
    )
    good = db.execute(candidates.order_by(Candidate.position)).one()
    bad = db.execute(candidates.order_by(Candidate.position.desc())).one()
    return view_of(
        BisectionSummary,
        bisection,
        project=db.get_one(Project, series.project_id).name,
        series=series.id,
        **{name: getattr(series, name) for name in SeriesKey._fields},
        good=good.sha,
        bad=bad.sha,
        commits=bad.position,
        culprit=db.get(Commit, bisection.culprit_id) if bisection.culprit_id else None,
    )


def _view(db: Session, bisection: Bisection) -> BisectionView:
    probes, metric = search.probes_of(db, bisection), bisection.metric

    def is_skipped(probe: search.Probe) -> bool:
        if metric is None or probe in (probes[0], probes[-1]) or probe.run.state in OPEN_STATES:
            return False
        return search.is_past_the_step(probe, probes[0], probes[-1], metric) is None

    views = [
        ProbeView(
            commit=CommitSummary.model_validate(probe.commit),
            run=probe.run.id,
            state=probe.run.state,
            entry=probe.figures.entry if probe.figures else None,
            value=search.value_of(probe, metric),
            status=probe.figures.status if probe.figures else None,
            skipped=is_skipped(probe),
        )
        for probe in probes
    ]
    return BisectionView(**dict(_summary(db, bisection)), probes=views)


@router.post("", status_code=201)
def create_bisection(body: NewBisection, server: ThisServer, caller: Maintainer) -> BisectionView:
    """Search for the commit behind a step. A merge stands for all that it brought in.

    If the same search is running already, that one is returned.
    """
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
        if running := _running_twin(db, body, good, bad):
            return _view(db, running)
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


def _running_twin(db: Session, body: NewBisection, good: Commit, bad: Commit) -> Bisection | None:
    for bisection in db.scalars(
        select(Bisection).filter_by(series_id=body.series, state="running")
    ):
        other = _summary(db, bisection)
        alike = body.metric in (None, other.metric) and body.overlay in (None, other.overlay)
        if alike and (other.good, other.bad) == (good.sha, bad.sha):
            return bisection
    return None


@router.get("")
def list_bisections(
    server: ThisServer,
    project: str | None = None,
    series: Annotated[list[Id] | None, Query(max_length=100)] = None,
    run: Annotated[Id | None, Query(description="Only the one that started this run.")] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> list[BisectionSummary]:
    """Newest first."""
    query = select(Bisection).join(Series).order_by(Bisection.id.desc())
    with server.database.reading() as db:
        if project:
            query = query.where(Series.project_id == find_project(db, project).id)
        if series:
            query = query.where(Series.id.in_(series))
        if run:
            query = query.join(Candidate).where(Candidate.run_id == run)
        return [_summary(db, each) for each in db.scalars(query.limit(limit).offset(offset)).all()]


@router.get("/{bisection_id}")
def get_bisection(bisection_id: PathId, server: ThisServer) -> BisectionView:
    """To stop a search, cancel its open run."""
    with server.database.reading() as db:
        return _view(db, find_row(db, Bisection, bisection_id))
