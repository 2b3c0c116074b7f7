"""A job's states. Everything here runs inside `Database.writing`."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import takewhile

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.wire import MAX_JOBS_AT_ONCE, MAX_MESSAGE, Claim, JobEnd
from curvebench_server.auth.models import Token
from curvebench_server.errors import Conflict
from curvebench_server.results.models import Build, Image
from curvebench_server.results.runs import Run
from curvebench_server.scheduling.boards.standing import record_fault
from curvebench_server.scheduling.models import CLAIM_ORDER, Job, PendingEntry
from curvebench_server.scheduling.runs.lifecycle import begin, settle
from curvebench_server.settings import Settings
from curvebench_server.storage.base import now

# Statements that every job needs are made once: making one takes as long as running it.
# One broken worker must not use up a job's attempts before another has had its turn.
_JUST_FAILED = (
    (Job.attempts > 0) & (Job.worker == bindparam("name")) & (Job.started_at > bindparam("lately"))
)
_MOST_URGENT = (
    select(Job)
    .where(Job.state == "queued", Job.queue.in_(bindparam("queues", expanding=True)), ~_JUST_FAILED)
    .order_by(*CLAIM_ORDER)
    .limit(1)
)
_JOB = select(Job).filter_by(id=bindparam("id"))
_JOBS = select(Job).where(Job.id.in_(bindparam("ids", expanding=True)))
_IMAGES = select(Image).where(Image.id.in_(bindparam("ids", expanding=True)))
_FOLLOWING = _MOST_URGENT.limit(2 * MAX_JOBS_AT_ONCE)
_FEWEST_AT_ONCE = 4
_WAITING = (
    select(PendingEntry, Run, Build)
    .join(Run, Run.id == PendingEntry.run_id)
    .join(Build, Build.id == PendingEntry.build_id)
    .where(PendingEntry.job_id.in_(bindparam("jobs", expanding=True)))
    .order_by(Run.id)
)


def claim(db: Session, request: Claim, token: Token, settings: Settings) -> Job | None:
    """Lease the most urgent job of these queues."""
    values = _claim_values(request, settings)
    job = db.scalar(_MOST_URGENT, values)
    if job is None:
        return None
    if job.slow and request.quick_first:
        job = db.scalar(_MOST_URGENT.where(Job.priority == job.priority, ~Job.slow), values) or job
    lease(job, request.worker, token, settings)
    if job.image_id is None:
        begin(db.get_one(Run, job.run_id))
    return job


def claim_more(
    db: Session, first: Job, count: int, request: Claim, token: Token, settings: Settings
) -> list[Job]:
    """Lease up to `count` quick jobs that come next after a quick one.

    Half are left to other slots. A job that has failed before goes alone, since it may be what
    kills a worker.
    """

    def is_quick(job: Job) -> bool:
        return job.image_id is not None and not (job.slow or job.thorough)

    def goes_along(job: Job) -> bool:
        return is_quick(job) and job.priority == first.priority and not job.attempts

    if not count or not is_quick(first) or first.attempts > 1:
        return []
    query = _FOLLOWING.where(~Job.slow) if request.quick_first else _FOLLOWING
    following = list(takewhile(goes_along, db.scalars(query, _claim_values(request, settings))))
    jobs = following[: min(count, max(len(following) // 2, _FEWEST_AT_ONCE - 1))]
    for job in jobs:
        lease(job, request.worker, token, settings)
    return jobs


def _claim_values(request: Claim, settings: Settings) -> dict[str, object]:
    lately = now() - timedelta(seconds=settings.sweep_seconds)
    return {"name": request.worker, "queues": request.queues, "lately": lately}


def lease(job: Job, worker: str, token: Token, settings: Settings) -> None:
    job.state, job.started_at, job.attempts = "running", now(), job.attempts + 1
    job.worker, job.token_id, job.lease = worker, token.id, secrets.token_hex(16)
    extend(job, settings)


def held_job(db: Session, job_id: int, lease: str, token: Token, *, or_ended: bool = False) -> Job:
    """With `or_ended`, accept a lease that its holder has ended: a post may come twice."""
    job = db.scalar(_JOB, {"id": job_id})
    if job is None or job.lease != lease or job.token_id != token.id:
        raise Conflict(f"Job {job_id} is not yours: it has ended, or its lease has run out.")
    return job if or_ended else still_running(job)


def held_jobs(db: Session, leases: Mapping[int, str], token: Token) -> list[Job]:
    """Return those that have these leases, ended or not."""
    jobs = db.scalars(_JOBS, {"ids": list(leases)})
    return [job for job in jobs if (job.lease, job.token_id) == (leases[job.id], token.id)]


def still_running(job: Job) -> Job:
    if job.state != "running":
        raise Conflict(f"Job {job.id} is no longer yours: you have ended it.")
    return job


def extend(job: Job, settings: Settings) -> None:
    job.lease_expires_at = now() + timedelta(seconds=settings.lease_seconds)


def end(db: Session, job: Job, how: JobEnd, settings: Settings) -> None:
    message = how.message[:MAX_MESSAGE]
    if how.outcome == "fault" and job.board:
        record_fault(db, job.board, message)
        job.home_board, message = None, f"{job.board}: {message}"
    match how.outcome:
        case "built":
            run = db.get_one(Run, job.run_id)
            if job.image_id is not None or run.built != run.images:
                raise Conflict(f"Job {job.id} is not a build job with all its builds posted.")
            job.state, job.finished_at = "done", now()
            settle(db, run)
        case "refused":
            if job.image_id is None:
                db.get_one(Run, job.run_id).refused = True
            give_up(db, job, message)
        case "fault" if job.attempts >= settings.max_attempts:
            give_up(db, job, f"Given up after {job.attempts} attempts: {message}")
        case "fault":
            job.state, job.message = "queued", message
        case "returned":
            job.state, job.attempts = "queued", job.attempts - 1


def images_of(db: Session, jobs: Sequence[Job]) -> dict[int | None, Image]:
    ids = [job.image_id for job in jobs if job.image_id]
    return {image.id: image for image in db.scalars(_IMAGES, {"ids": ids})} if ids else {}


def waiting_runs(db: Session, *jobs: Job) -> Sequence[tuple[PendingEntry, Run, Build]]:
    rows = db.execute(_WAITING, {"jobs": [job.id for job in jobs]})
    return [(pending, run, build) for pending, run, build in rows]


def give_up(db: Session, job: Job, message: str) -> None:
    """The cause goes on the runs. It is the bench's failure, so it never becomes an entry."""
    job.state, job.message, job.finished_at = "failed", message, now()
    if job.image_id is None:
        run = db.get_one(Run, job.run_id)
        run.message = message
        settle(db, run)
    for pending, run, _ in waiting_runs(db, job):
        run.pending -= 1
        run.unmeasured += 1
        image = f"{pending.operation} ({pending.strategy}) on {pending.target}"
        run.message = run.message or f"{image} was not measured. {message}"
        settle(db, run)


def lose(db: Session, job: Job, settings: Settings) -> None:
    job.lease = None
    message = f"The worker {job.worker} stopped answering."
    end(db, job, JobEnd(outcome="fault", message=message), settings)


def hand_back(db: Session, job: Job, settings: Settings) -> None:
    job.lease = None
    end(db, job, JobEnd(outcome="returned"), settings)


def expire(db: Session, settings: Settings) -> None:
    overdue = select(Job).where(Job.state == "running", Job.lease_expires_at < now())
    for job in db.scalars(overdue).all():
        lose(db, job, settings)
