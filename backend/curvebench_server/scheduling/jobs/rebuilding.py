"""Has a measure job's files built again when they turn out to be lost or damaged.

Meanwhile the job is set aside, in a queue that no worker serves. Its run's build job is queued once
more, for those images alone. Everything here runs inside `Database.writing`.
"""

from collections.abc import Collection

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session, aliased

from curvebench_server.results.models import Image
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.scheduling.boards.history import ImageName
from curvebench_server.scheduling.models import Job, PendingEntry
from curvebench_server.storage.base import one_of

ASIDE = "rebuilding."
"""Goes before the name of the job's own queue."""

_IS_ASIDE = (Job.state == "queued") & Job.queue.startswith(ASIDE)


def set_aside(db: Session, claimed: Job, lost: Collection[str], max_attempts: int) -> bool:
    """Set aside a job, and all others that need these files. Return False if that is in vain."""
    runs = select(PendingEntry.run_id).filter_by(job_id=claimed.id)
    if not _builders(db, runs, max_attempts):
        return False
    claimed.state, claimed.lease, claimed.board = "queued", None, None
    claimed.attempts -= 1
    needs_them = Image.elf.in_(lost) | func.coalesce(Job.thorough_plan, Image.plan).in_(lost)
    queued = select(Job.id).join(Image).where(Job.state == "queued", ~_IS_ASIDE)
    stuck = db.scalars(queued.where(needs_them)).all()
    waiting = select(PendingEntry.run_id).where(one_of(PendingEntry.job_id, stuck))
    builders = _builders(db, waiting, max_attempts)
    for builder in builders:
        if builder.state == "done":
            builder.state, builder.lease, builder.finished_at = "queued", None, None
            builder.worker = ""  # or that one would be passed over, as if it had failed
    helped = select(PendingEntry.job_id).where(
        one_of(PendingEntry.run_id, [builder.run_id for builder in builders])
    )
    db.execute(
        update(Job)
        .where(one_of(Job.id, stuck), Job.id.in_(helped))
        .values(queue=ASIDE + Job.queue, gives_up_at=None)
    )
    return True


def _builders(db: Session, runs: Select[int], max_attempts: int) -> list[Job]:
    """Each rebuilding counts as an attempt, since another compiler may never give these files."""
    hopeful = Job.state.in_(OPEN_STATES) | ((Job.state == "done") & (Job.attempts <= max_attempts))
    return list(
        db.scalars(select(Job).where(Job.image_id.is_(None), Job.run_id.in_(runs), hopeful))
    )


def wanted_again(db: Session, run: Run) -> set[ImageName]:
    names = select(PendingEntry.target, PendingEntry.operation, PendingEntry.strategy).join(Job)
    rows = db.execute(names.where(PendingEntry.run_id == run.id, _IS_ASIDE))
    return {(target, operation, strategy) for target, operation, strategy in rows}


def put_back(db: Session) -> None:
    """Queue those for which nothing is being built any more. A claim checks their files again."""
    builder = aliased(Job)
    building = select(builder.run_id).where(
        builder.image_id.is_(None), builder.state.in_(OPEN_STATES)
    )
    in_hand = select(PendingEntry.job_id).where(PendingEntry.run_id.in_(building))
    db.execute(
        update(Job)
        .where(_IS_ASIDE, Job.id.not_in(in_hand))
        .values(queue=func.substr(Job.queue, len(ASIDE) + 1))
        .execution_options(synchronize_session=False)
    )
