from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from curvebench_server.storage.base import Base, BigId, now

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


class Job(Base):
    """Builds one run's images, or measures one image for every run that waits for it."""

    __tablename__ = "jobs"

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    """The run that first asked for it."""
    queue: Mapped[str]
    image_id: Mapped[int | None] = mapped_column(ForeignKey("images.id"))
    """None for a build job."""
    thorough: Mapped[bool] = mapped_column(default=False)
    thorough_plan: Mapped[str | None]
    """What to run in place of the image's plan."""
    priority: Mapped[int]
    position: Mapped[int] = mapped_column(default=0)
    slow: Mapped[bool] = mapped_column(default=False)
    state: Mapped[JobState] = mapped_column(default="queued")
    attempts: Mapped[int] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    worker: Mapped[str | None]
    board: Mapped[str | None]
    """The name of the board that has it, or had it last."""
    home_board: Mapped[str | None]
    """The board that its series is on, to which the others leave it."""
    gives_up_at: Mapped[datetime | None]
    """Set while no board is in service for it."""
    token_id: Mapped[int | None] = mapped_column(ForeignKey("tokens.id"))
    lease: Mapped[str | None]
    """New with each claim. It stays once its holder has ended it, to recognise a repeated post."""
    lease_expires_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    def is_on(self, board: str) -> bool:
        return self.state == "running" and self.board == board


CLAIM_ORDER = (Job.priority.desc(), Job.run_id, Job.position, Job.id)

Index("ix_jobs_claim", Job.state, *CLAIM_ORDER)
Index("ix_jobs_image", Job.image_id, Job.run_id)


class PendingEntry(Base):
    """A run's wait for a job. It turns into an entry, or stays behind if the job fails."""

    __tablename__ = "pending_entries"

    id: Mapped[int] = mapped_column(BigId, primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"), index=True)
    build_id: Mapped[int] = mapped_column(ForeignKey("builds.id"))
    target: Mapped[str]
    operation: Mapped[str]
    strategy: Mapped[str]
