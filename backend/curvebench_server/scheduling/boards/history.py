"""What boards have measured before: whose results to reuse, and the board that a series is on."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from curvebench_common.wire import BOARD_METHODS
from curvebench_server.results.models import Entry, Series
from curvebench_server.results.runs import Run
from curvebench_server.scheduling.boards import standing

ImageName = tuple[str, str, str]
"""Target, operation and strategy."""


def home_boards(db: Session, run: Run, names: Collection[ImageName]) -> dict[ImageName, str]:
    """Return the board that measured each last. Only figures from one board can be compared."""
    latest = select(func.max(Entry.id)).where(Entry.series_id == Series.id).scalar_subquery()
    series = (
        select(Series.target, Series.operation, Series.strategy, Series.source)
        .where(Series.project_id == run.project_id, Series.method.in_(BOARD_METHODS))
        .where(Series.target.in_({name[0] for name in names}), Series.source != "")
        .where(Series.operation.in_({name[1] for name in names}))
        .order_by(latest)
    )
    return {(row.target, row.operation, row.strategy): row.source for row in db.execute(series)}


def trusted_boards(db: Session) -> set[tuple[str, str, str]]:
    """Return name, method and fingerprint of the boards whose stored results may be reused.

    A board that has failed its self-test is passed over until it has passed again.
    """
    return {
        (board.name, board.method, board.fingerprint)
        for board, _ in standing.eligible(standing.standings(db))
        if board.health != "failed"
    }
