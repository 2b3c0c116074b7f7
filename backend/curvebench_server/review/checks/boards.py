"""Which boards a check has asked for, and what came of that."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.wire import BOARD_METHODS
from curvebench_server.results.models import Entry, Series
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.review.checks.models import Check
from curvebench_server.scheduling.runs.lifecycle import idle_boards

BoardOutcome = Literal["at-work", "measured", "no-benchmark", "not-measured"]


class BoardUse(BaseModel):
    target: str
    outcome: BoardOutcome = Field(
        description="`no-benchmark` if the commit has none for this target, and `not-measured` "
        "if some lack a board's result."
    )
    boards: list[str] = Field(description="Those that have measured the commit for this check.")


def board_uses(db: Session, check: Check) -> list[BoardUse]:
    """A target without a simulator is measured on boards even if nobody asked for them."""
    run = db.get(Run, check.head_board_run) if check.head_board_run else None
    measured = db.execute(
        select(Series.target, Series.source)
        .join(Entry)
        .where(Entry.run_id.in_([check.head_run, check.head_board_run]))
        .where(Series.method.in_(BOARD_METHODS))
        .distinct()
    ).all()
    outcomes: dict[str, BoardOutcome] = {target: "measured" for target, _ in measured}
    if run and run.state == "finished":
        # What fails to build has an entry, but no board's.
        outcomes |= {target: outcomes.get(target, "not-measured") for target in run.boards}
        outcomes |= dict.fromkeys(idle_boards(db, run), "no-benchmark")
    elif run:
        lacking: BoardOutcome = "no-benchmark" if run.refused else "not-measured"
        outcomes |= dict.fromkeys(run.boards, "at-work" if run.state in OPEN_STATES else lacking)
    return [
        BoardUse(
            target=target,
            outcome=outcomes[target],
            boards=sorted(board for its, board in measured if its == target),
        )
        for target in sorted(outcomes)
    ]
