from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from curvebench_server.storage.base import NO_TEXT, Base, now

Metric = Literal["status", "timing", "cycles", "flash_bytes", "stack_bytes", "ram_bytes"]
BisectionState = Literal["running", "found", "inconclusive"]


class Bisection(Base):
    __tablename__ = "bisections"

    id: Mapped[int] = mapped_column(primary_key=True)
    series_id: Mapped[int] = mapped_column(ForeignKey("series.id"))
    metric: Mapped[Metric | None]
    """If none was given, it is chosen once both ends are measured."""
    overlay: Mapped[str] = mapped_column(default="", server_default=NO_TEXT)
    """Every step is measured through this one, so that no change of overlay looks like a step."""
    started_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    state: Mapped[BisectionState] = mapped_column(default="running", index=True)
    message: Mapped[str] = mapped_column(default="")
    culprit_id: Mapped[int | None] = mapped_column(ForeignKey("commits.id"))


class Candidate(Base):
    """A commit on the way from the good one, at position 0, to the bad one."""

    __tablename__ = "bisection_candidates"

    bisection_id: Mapped[int] = mapped_column(ForeignKey("bisections.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    commit_id: Mapped[int] = mapped_column(ForeignKey("commits.id"))
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
