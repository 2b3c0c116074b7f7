"""A series' points over commits, each with the point of its nearest measured ancestor."""

from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, func, literal, select
from sqlalchemy.orm import Session

from curvebench_common.results.judging import Figures, Topic
from curvebench_common.results.measurements import Method, Status, Thresholds, Timing
from curvebench_common.results.toolchain import installed_tools_differ
from curvebench_common.wire import BOARD_METHODS
from curvebench_server.projects.graph import CommitGraph, Span
from curvebench_server.projects.models import Commit, OverlaidCommit, Project
from curvebench_server.results.judged import JUDGED, figures_of, judged_cells
from curvebench_server.results.measured import candidates, stretches
from curvebench_server.results.models import Build, Entry, Result, of_entries
from curvebench_server.storage.base import one_of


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
    fails_on: Topic | None = Field(description="As in the result columns.")
    previous: int | None = Field(
        description="An index into `points`: the nearest measured ancestor along first parents."
    )
    retooled: bool = Field(description="Toolchain, overlay or simulator differ from that one's.")
    new_overlay: bool = Field(description="The overlay differs from that one's.")
    after_gap: bool = Field(description="Other commits lie between that ancestor and its own.")
    noise: float = Field(
        description="A change of up to this many cycles is no step. It is 0 for a simulator, and "
        "otherwise what a comparison with that ancestor would let pass."
    )


class _Tools(NamedTuple):
    toolchain: str
    overlay: str
    simulator: str

    def differ_from(self, other: "_Tools") -> bool:
        """A commit that itself chooses another compiler answers for what that does."""
        return self[1:] != other[1:] or installed_tools_differ(self.toolchain, other.toolchain)


class _Measured(NamedTuple):
    """A build with its result. Most commits share one with their parent."""

    figures: Figures
    fields: dict[str, Any]
    image: int | None
    overlay: str
    tools: _Tools | None
    """None for a build error, which says nothing of the simulator."""


Rows = dict[int, tuple[int, _Measured]]
"""A series' entries, by commit."""

_SHOWN = [name for name in Point.model_fields if hasattr(Figures, name) and name != "entry"]
_ENTRIES = select(Entry.commit_id, Entry.id, Entry.build_id, Entry.result_id).where(
    Entry.series_id == bindparam("series"), Entry.newest
)
_MEASURED = of_entries(
    *judged_cells(), Entry.id, Build.image_id, Build.toolchain, Build.overlay, Result.fingerprint
)


def newest_with_points(
    db: Session, project: Project, span: Span, series: Collection[int], limit: int
) -> list[int]:
    entries = select(Entry.commit_id).where(one_of(Entry.series_id, series))
    found = (
        commit
        for stretch in stretches(candidates(db, project, span, series))
        for commit in span.among(
            db.connection().scalars(entries.where(one_of(Entry.commit_id, stretch)))
        )
    )
    return list(islice(found, limit))


def read_rows(db: Session, series: int, commits: Collection[int] | None) -> Rows:
    query = _ENTRIES if commits is None else _ENTRIES.where(one_of(Entry.commit_id, commits))
    entries = db.connection().execute(query, {"series": series}).all()
    samples = {(build, result): entry for _, entry, build, result in entries}
    measured = {}
    for row in db.connection().execute(_MEASURED.where(one_of(Entry.id, samples.values()))).all():
        figures, (entry, image, *tools) = figures_of(row), row[JUDGED:]
        fields = {name: getattr(figures, name) for name in _SHOWN}
        used, ran = _Tools(*tools), tools[-1] is not None
        measured[entry] = _Measured(figures, fields, image, used.overlay, used if ran else None)
    return {
        commit: (entry, measured[samples[build, result]])
        for commit, entry, build, result in entries
    }


def points_of(
    db: Session, graph: CommitGraph, commits: list[int], series: int, method: Method, rows: Rows
) -> list[dict[str, Any]]:
    """Return `Point`s as plain data, for those of the commits (oldest first) that have a row."""
    own = {commit: index for index, commit in enumerate(commits) if commit in rows}
    ancestors = graph.nearest_among(own)
    noise = _Noise(db, series, method, rows) if method in ("imported", *BOARD_METHODS) else None
    points: list[dict[str, Any]] = []
    known: dict[int | None, tuple[int | None, _Tools | None]] = {None: (None, None)}
    for commit, index in own.items():
        (entry, measured), ancestor = rows[commit], ancestors[commit]
        previous, earlier_tools = known[ancestor]
        tools = measured.tools or earlier_tools
        known[commit] = len(points), tools
        new_overlay = ancestor is not None and rows[ancestor][1].overlay != measured.overlay
        new_tools = (
            tools
            and earlier_tools
            and tools is not earlier_tools
            and tools.differ_from(earlier_tools)
        )
        points.append(
            {
                "commit": index,
                "entry": entry,
                **measured.fields,
                "previous": previous,
                "retooled": new_overlay or bool(new_tools),
                "new_overlay": new_overlay,
                "after_gap": ancestor is not None and ancestor != graph.parent(commit),
                "noise": noise.between(ancestor, commit) if noise and ancestor else 0,
            }
        )
    return points


class _Noise:
    """The base commit's threshold, or what a board's counts of one image differ by, if more."""

    def __init__(self, db: Session, series: int, method: Method, rows: Rows) -> None:
        self._rows = rows
        own = select(Commit.id, literal(""), Commit.thresholds).where(
            one_of(Commit.id, rows), Commit.thresholds.is_not(None)
        )
        overlaid = select(
            OverlaidCommit.commit_id, OverlaidCommit.overlay, OverlaidCommit.thresholds
        ).where(one_of(OverlaidCommit.commit_id, rows))
        self._thresholds = {
            (commit, overlay): thresholds
            for query in (own, overlaid)
            for commit, overlay, thresholds in db.connection().execute(query)
        }
        self._default = Thresholds().cycles_percent
        self._spreads: dict[int | None, int | None] = {}
        if method in BOARD_METHODS:
            spreads = (
                select(Result.image_id, func.max(Result.cycles) - func.min(Result.cycles))
                .where(Result.id.in_(select(Entry.result_id).filter_by(series_id=series)))
                .group_by(Result.image_id)
            )
            self._spreads.update(db.connection().execute(spreads).all())

    def between(self, base: int, head: int) -> float:
        before, after = self._rows[base][1], self._rows[head][1]
        thresholds = self._thresholds.get((base, before.overlay)) or {}
        percent = thresholds.get("cycles_percent", self._default)
        spreads = (self._spreads.get(side.image) or 0 for side in (before, after))
        return float(max((before.figures.cycles or 0) * percent / 100, *spreads))
