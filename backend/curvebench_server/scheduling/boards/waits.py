"""Jobs for which no board is in service: why that is, and how long they wait."""

from datetime import timedelta

from sqlalchemy import update
from sqlalchemy.orm import Session

from curvebench_common.wire import BOARD_QUEUE_PREFIX
from curvebench_server.scheduling.boards import standing
from curvebench_server.scheduling.models import Job
from curvebench_server.settings import Settings
from curvebench_server.storage.base import now

WAITS_FOR_A_BOARD = (Job.state == "queued") & Job.queue.startswith(BOARD_QUEUE_PREFIX)


def start_waits(db: Session, settings: Settings) -> None:
    """Set a deadline for the jobs that no board could take, and lift that of the others."""
    served = Job.queue.in_({BOARD_QUEUE_PREFIX + board.target for board in standing.in_service(db)})
    waiting = update(Job).where(WAITS_FOR_A_BOARD).execution_options(synchronize_session=False)
    deadline = now() + timedelta(seconds=settings.board_wait_seconds)
    db.execute(waiting.where(~served, Job.gives_up_at.is_(None)).values(gives_up_at=deadline))
    db.execute(waiting.where(served, Job.gives_up_at.is_not(None)).values(gives_up_at=None))


def why_unserved(db: Session, queue: str) -> str | None:
    target = queue.removeprefix(BOARD_QUEUE_PREFIX)
    known = standing.eligible(standing.standings(db, target))
    if any(state == "in-service" for _, state in known):
        return None
    if all(state == "offline" for _, state in known):
        return f"No {target} board is online."
    states = ", ".join(f"{board.name}: {state}" for board, state in known)
    return f"No {target} board is in service ({states})."
