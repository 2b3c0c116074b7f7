from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from curvebench_common.report import Verdict
from curvebench_server.storage.base import Base, now

QUEUE_PREFIX = "gh-readonly-queue/"
"""GitHub's merge queue keeps each of its commits on a branch whose name starts so."""


class Check(Base):
    """Its verdict rests on its own runs, and on what other runs have found wrong with its head."""

    __tablename__ = "checks"

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    head_id: Mapped[int] = mapped_column(ForeignKey("commits.id"))
    base_id: Mapped[int | None] = mapped_column(ForeignKey("commits.id"))
    """None if the head has no ancestor to be compared with."""
    head_branch: Mapped[str | None]
    base_branch: Mapped[str | None]
    pull_request: Mapped[int | None]
    filters: Mapped[dict[str, Any]]
    given_overlay: Mapped[str | None]
    """For its runs, in place of the project's."""
    gate: Mapped[dict[str, Any] | None]
    """The `Gate` at the tip of the base branch, where that is not the baseline itself."""
    started_by: Mapped[str]
    approved_by: Mapped[str | None]
    accepting: Mapped[str | None]
    """Who has accepted its changes in advance. That covers what its first whole verdict finds."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    head_run: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    base_run: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    head_board_run: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    base_board_run: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))

    verdict: Mapped[Verdict]
    summary: Mapped[str] = mapped_column(default="")
    awaited: Mapped[int | None] = mapped_column(index=True)
    """How many of its runs were open when it was last judged. None if it waits for nothing."""
    ended_runs: Mapped[int | None]
    """How many runs of its two commits had ended then."""
    last_entry: Mapped[int | None] = mapped_column(BigInteger)
    """The newest entry of any run then."""

    @property
    def in_merge_queue(self) -> bool:
        return bool(self.pull_request) and (self.head_branch or "").startswith(QUEUE_PREFIX)


RUN_FIELDS = ("head_run", "base_run", "head_board_run", "base_board_run")


class Delivery(Base):
    """What GitHub has been told of a pull request's check, and when it is to be told more."""

    __tablename__ = "github_deliveries"
    __table_args__ = (Index("ix_github_deliveries_due", "due_at"),)

    check_id: Mapped[int] = mapped_column(ForeignKey("checks.id"), primary_key=True)
    revision: Mapped[int] = mapped_column(default=0)
    """Counts the check's changes, so that one made during a delivery is not lost."""
    gate_revision: Mapped[int | None]
    """The revision whose status or check run GitHub has taken. Its comment may still be due."""
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None]
    open_check_run: Mapped[str | None]
    """GitHub's id of a check run that is not completed yet."""
