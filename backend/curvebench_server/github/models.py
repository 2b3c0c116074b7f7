from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from curvebench_server.storage.base import Base, now

EventKind = Literal["pull", "comment", "push", "rerun"]


class Event(Base):
    """News from a webhook or a poll. It only says where to look: facts are asked of GitHub."""

    __tablename__ = "github_events"
    __table_args__ = (
        UniqueConstraint("project_id", "key"),
        Index("ix_github_events_due", "due_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    key: Mapped[str]
    """The same for the same news, however often it comes."""
    kind: Mapped[EventKind]
    subject: Mapped[dict[str, Any]]
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)
    due_at: Mapped[datetime | None] = mapped_column(default=now)
    """None once it has been dealt with."""
