from collections import defaultdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.results.measurements import Method
from curvebench_server.errors import NotFound
from curvebench_server.history.latest import Latest, describe_latest
from curvebench_server.history.points import Point, newest_with_points, points_of, read_rows
from curvebench_server.projects.graph import Span, branch_tips, graph_of
from curvebench_server.projects.lookup import find_commit, find_project
from curvebench_server.projects.models import Commit, Project, Tag
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.results.models import Series
from curvebench_server.server import MAX_ID, ThisServer
from curvebench_server.storage.base import one_of
from curvebench_server.web.responses import plain_json

router = APIRouter(tags=["history"])

MAX_SERIES = 24


class SeriesView(BaseModel):
    id: int
    target: str
    operation: str
    strategy: str
    method: Method
    source: str


class SeriesHistory(SeriesView):
    points: list[Point]


class HistoryCommit(CommitSummary):
    branch: str = Field(description="As in the result columns.")
    tags: list[str] = Field(description="Its tags in the repository, by name.")
    aside: bool = Field(
        description="Whether it is off the first-parent line of `branch`, or of the default branch."
    )


class History(BaseModel):
    commits: list[HistoryCommit] = Field(description="Oldest first; each is in some series.")
    series: list[SeriesHistory]


class HistoryQuery(BaseModel):
    project: str | None = None
    series: list[Annotated[int, Field(ge=1, le=MAX_ID)]] = Field(max_length=MAX_SERIES)
    branch: str | None = Field(None, description="A branch or commit. Without it, all commits.")
    first_parent: bool = Field(True, description="Leave out what was merged into the branch.")
    tags: bool = Field(False, description="Only commits with a tag, such as releases.")
    limit: int | None = Field(None, ge=1, le=MAX_ID, description="Only so many newest commits.")


_SERIES_FIELDS = tuple(SeriesView.model_fields)
_SERIES = select(*(getattr(Series, name) for name in _SERIES_FIELDS)).where(
    Series.project_id == bindparam("project")
)
_ONE_SERIES = _SERIES.where(Series.id == bindparam("series"))
_TAGS = select(Tag.name, Tag.commit_id).where(Tag.project_id == bindparam("project"))
_COMMITS = select(Commit.id, Commit.sha, Commit.committed_at, Commit.author, Commit.subject)


@router.get("/series", response_model=list[SeriesView])
def list_series(server: ThisServer, project: str | None = None) -> Response:
    with server.database.reading() as db:
        listed = db.connection().execute(_SERIES, {"project": find_project(db, project).id})
        rows = sorted(listed.all(), key=lambda row: row[1:])
    return plain_json([dict(zip(_SERIES_FIELDS, row, strict=True)) for row in rows])


@router.get("/latest")
def get_latest(
    server: ThisServer, project: str | None = None, branch: str | None = None
) -> Latest | None:
    """Which commits the results of a branch or commit come from, and which runs will add to them.

    `results` with `at` gives those results. It is null while nothing is measured.
    """
    with server.database.reading() as db:
        return describe_latest(db, find_project(db, project), branch)


@router.get("/history", response_model=History)
def get_history(wanted: Annotated[HistoryQuery, Query()], server: ThisServer) -> Response:
    """The newest entry of each commit, for each of these series, in git order."""
    with server.database.reading() as db:
        project = find_project(db, wanted.project)
        series = {id_: _series(db, project, id_) for id_ in wanted.series}
        tips = branch_tips(db, project)
        tip = find_commit(db, project, wanted.branch).id if wanted.branch else None
        graph = graph_of(db, project)
        if tip is None:
            span, tip = graph.everything(), tips.get(project.default_branch or "")
        else:
            span = graph.line(tip) if wanted.first_parent else graph.ancestors(tip)
        tags = _tags_by_commit(db, project)
        only = None
        if wanted.tags:
            only = span.among(tags)
            span = Span(graph, only.__iter__, set(only).__contains__)
        if wanted.limit:
            only = newest_with_points(db, project, span, series, wanted.limit)
        rows = {id_: read_rows(db, id_, only) for id_ in series}
        commits = span.among(commit for each in rows.values() for commit in each)[::-1]
        for id_, one in series.items():
            one["points"] = points_of(db, graph, commits, id_, one["method"], rows[id_])
        listed = db.connection().execute(_COMMITS.where(one_of(Commit.id, commits))).all()
    branch_of = graph.branch_names(tips)
    described = {
        id_: {
            "sha": sha,
            "committed_at": committed_at,
            "author": author,
            "subject": subject,
            "branch": branch_of(id_),
            "tags": tags.get(id_, []),
            "aside": tip is not None and not graph.is_on_line(id_, tip),
        }
        for id_, sha, committed_at, author, subject in listed
    }
    return plain_json(
        {"commits": [described[id_] for id_ in commits], "series": list(series.values())}
    )


def _tags_by_commit(db: Session, project: Project) -> dict[int, list[str]]:
    tags = defaultdict(list)
    for name, commit in sorted(db.connection().execute(_TAGS, {"project": project.id}).all()):
        tags[commit].append(name)
    return tags


def _series(db: Session, project: Project, series_id: int) -> dict[str, Any]:
    values = {"project": project.id, "series": series_id}
    if row := db.connection().execute(_ONE_SERIES, values).first():
        return row._asdict()
    raise NotFound(f"'{project.name}' has no series {series_id}. `series` lists them.")
