"""What is stored of a commit besides its figures, in the terms of a comparison."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.comparison import Acceptance, Side
from curvebench_common.manifest import lacks_manifest
from curvebench_common.results.measurements import Thresholds
from curvebench_common.results.yardstick import Yardstick
from curvebench_server.projects.models import Commit, OverlaidCommit
from curvebench_server.results.runs import Run
from curvebench_server.review.comparisons.models import StoredAcceptance
from curvebench_server.review.comparisons.queries import BySeries


def side_of(
    db: Session, commit_id: int, figures: BySeries, lacking: Sequence[Run] = (), overlay: str = ""
) -> Side:
    """`lacking` are the runs that have left it without some of its figures."""
    own = select(Commit.thresholds, Commit.yardstick).filter_by(id=commit_id)
    overlaid = select(OverlaidCommit.thresholds, OverlaidCommit.yardstick).filter_by(
        commit_id=commit_id, overlay=overlay
    )
    thresholds, yardstick = db.execute(overlaid if overlay else own).first() or (None, None)
    side = Side(figures, Thresholds(**thresholds or {}), shortfalls=list(map(shortfall, lacking)))
    side.overlay = overlay
    if thresholds is not None:  # else no worker has read its manifest, and all is imported
        side.yardstick = None if yardstick is None else Yardstick(**yardstick)
    return side


def refused_side(run: Run) -> Side:
    return Side(refusal=run.message, absent=lacks_manifest(run.message), overlay=run.overlay)


def shortfall(run: Run) -> str:
    if run.finished_at is None:
        return f"run {run.id} is still {run.state}"
    if run.state == "finished":
        return f"run {run.id} is from an earlier release or manifest folder; retry it"
    return f"run {run.id} is {run.state}; retry it: {run.message}"


def acceptances(db: Session, base_id: int | None, head_id: int) -> list[Acceptance]:
    stored = select(StoredAcceptance).filter_by(head_id=head_id, base_id=base_id)
    return [
        Acceptance(one.accepted_by, [(a, b, c, topic) for a, b, c, topic in one.subjects])
        for one in db.scalars(stored.order_by(StoredAcceptance.id))
    ]
