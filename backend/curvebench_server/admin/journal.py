"""Logs each change in a run's or a job's state once it is committed, and times the jobs.

It watches the writing sessions, so the code that changes a state needn't know of it. Jobs that are
cancelled in bulk with their run get no line of their own.
"""

import logging
from dataclasses import dataclass

from prometheus_client import Histogram
from sqlalchemy import event, inspect
from sqlalchemy.orm import Session

from curvebench_server.results.runs import Run
from curvebench_server.scheduling.models import Job
from curvebench_server.storage.base import now
from curvebench_server.storage.database import Database

_BUCKETS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Change:
    event: str
    fields: dict[str, object]
    attempt: tuple[str, str, float] | None = None
    """If it ends one: the job's queue, its new state and the seconds that it took."""


class Journal:
    def __init__(self, database: Database) -> None:
        self.job_seconds = Histogram(
            "curvebench_job_seconds",
            "From a job's claim to the end of that attempt, by the state that it left the job in.",
            ("queue", "state"),
            buckets=_BUCKETS,
            registry=None,
        )
        event.listen(database.writers, "after_flush", _note_changes)
        event.listen(database.writers, "after_commit", self._publish)

    def _publish(self, db: Session) -> None:
        for change in db.info.pop(__name__, ()):
            fields = {name: value for name, value in change.fields.items() if value}
            if change.attempt:
                queue, state, seconds = change.attempt
                self.job_seconds.labels(queue, state).observe(seconds)
                fields["seconds"] = round(seconds, 3)
            log.info(change.event, extra=fields)


def _note_changes(db: Session, _: object) -> None:
    changes = db.info.setdefault(__name__, [])
    for row in (*db.new, *db.dirty):
        if isinstance(row, Run):
            if row in db.new or inspect(row).attrs.state.history.added:
                changes.append(_Change(f"Run {row.state}", {"run": row.id, "cause": row.message}))
        elif isinstance(row, Job) and (earlier := inspect(row).attrs.state.history.deleted):
            changes.append(_job_change(row, was_running=earlier[0] == "running"))


def _job_change(job: Job, was_running: bool) -> _Change:
    fields: dict[str, object] = {
        "run": job.run_id,
        "job": job.id,
        "queue": job.queue,
        "worker": job.worker,
        "board": job.board,
        "cause": job.message if job.state in ("queued", "failed") else None,
    }
    attempt = None
    if was_running and job.started_at:
        attempt = job.queue, job.state, (now() - job.started_at).total_seconds()
    return _Change(f"Job {job.state}", fields, attempt)
