from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from curvebench_common.results.judging import Topic
from curvebench_common.results.measurements import Method, Status, Timing
from curvebench_server.errors import NotFound
from curvebench_server.history.commits import MeasuredCommit, measured_commits
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.models import Project
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.responses import plain_json
from curvebench_server.results.judged import JUDGED, figures_of, judged_cells
from curvebench_server.results.models import Build, Entry, Result, Series
from curvebench_server.server import MAX_ID, ThisServer

router = APIRouter(tags=["history"])

MAX_SERIES = 24


class SeriesView(BaseModel):
    id: int
    target: str
    operation: str
    strategy: str
    method: Method
    source: str


class Point(BaseModel):
    commit: int = Field(description="An index into `commits`.")
    entry: int
    status: Status | None
    timing: Timing | None
    expect_timing: Timing | None
    cycles: int | None
    flash_bytes: int | None
    ram_bytes: int | None
    stack_bytes: int | None
    fails_on: Topic | None = Field(description="The gravest of its findings. Null if it passes.")
    retooled: bool = Field(description="The toolchain or simulator differs from the last point's.")
    after_gap: bool = Field(description="Other commits lie between the last point's and its own.")


class SeriesHistory(SeriesView):
    points: list[Point]


class History(BaseModel):
    commits: list[CommitSummary] = Field(description="Oldest first; each is in some series.")
    series: list[SeriesHistory]


class HistoryQuery(BaseModel):
    project: str | None = None
    series: list[Annotated[int, Field(ge=1, le=MAX_ID)]] = Field(max_length=MAX_SERIES)
    branch: str | None = Field(None, description="A branch or commit. Without it, all commits.")
    first_parent: bool = Field(True, description="Leave out what was merged into the branch.")


_SERIES_FIELDS = tuple(SeriesView.model_fields)
_POINT_FIELDS = tuple(Point.model_fields)
_SERIES = select(*(getattr(Series, name) for name in _SERIES_FIELDS)).where(
    Series.project_id == bindparam("project")
)
_ONE_SERIES = _SERIES.where(Series.id == bindparam("series"))
_POINTS = (
    select(
        Entry.commit_id,
        Entry.id,
        func.coalesce(Result.status, Build.failure),
        Result.timing,
        Build.expect_timing,
        Result.cycles,
        Build.flash_bytes,
        Build.ram_bytes,
        Result.stack_bytes,
        *judged_cells(),
        Build.toolchain,
        Result.fingerprint,
    )
    .join(Build, Build.id == Entry.build_id)
    .outerjoin(Result, Result.id == Entry.result_id)
    .where(Entry.series_id == bindparam("series"), Entry.newest)
)


@router.get("/series", response_model=list[SeriesView])
def list_series(server: ThisServer, project: str | None = None) -> Response:
    with server.database.reading() as db:
        listed = db.connection().execute(_SERIES, {"project": find_project(db, project).id})
        rows = sorted(listed.all(), key=lambda row: row[1:])
    return plain_json([dict(zip(_SERIES_FIELDS, row, strict=True)) for row in rows])


@router.get("/history", response_model=History)
def get_history(wanted: Annotated[HistoryQuery, Query()], server: ThisServer) -> Response:
    """The newest entry of each commit, for each of these series, in git order."""
    with server.database.reading() as db:
        project = find_project(db, wanted.project)
        series = {id_: _series(db, project, id_) for id_ in wanted.series}
        rows = {id_: _rows(db, id_) for id_ in series}
        with_points = set[int]().union(*rows.values())
        line = measured_commits(db, project, wanted.branch, wanted.first_parent, with_points)
    commits = line[::-1]
    return plain_json(
        {
            "commits": [
                {
                    "sha": each.sha,
                    "committed_at": each.committed_at,
                    "author": each.author,
                    "subject": each.subject,
                }
                for each in commits
            ],
            "series": [{**series[id_], "points": _points(commits, rows[id_])} for id_ in rows],
        }
    )


def _series(db: Session, project: Project, series_id: int) -> dict[str, Any]:
    values = {"project": project.id, "series": series_id}
    if row := db.connection().execute(_ONE_SERIES, values).first():
        return row._asdict()
    raise NotFound(f"'{project.name}' has no series {series_id}. `series` lists them.")


def _rows(db: Session, series_id: int) -> dict[int, tuple[Any, ...]]:
    rows = db.connection().execute(_POINTS, {"series": series_id}).all()
    return {row[0]: row[1:] for row in rows}


def _points(
    commits: list[MeasuredCommit], rows: dict[int, tuple[Any, ...]]
) -> list[dict[str, Any]]:
    points = []
    tools, generation = None, 0
    for index, commit in enumerate(commits):
        if row := rows.get(commit.id):
            measured = row[-1] is not None  # a build error says nothing of the simulator
            retooled = measured and tools not in (None, row[-2:])
            tools = row[-2:] if measured else tools
            after_gap = 0 < generation < commit.generation - 1
            generation = commit.generation
            fails_on = figures_of(row[-2 - JUDGED :]).fails_on
            cells = (index, *row[: -2 - JUDGED], fails_on, retooled, after_gap)
            points.append(dict(zip(_POINT_FIELDS, cells, strict=True)))
    return points
