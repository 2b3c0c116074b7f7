from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from curvebench_server.storage.base import Base, now


class GitHubLink(Base):
    """A project's repository on GitHub, with either a token or an App's id and key.

    The token, the key and the webhook's secret are encrypted.
    """

    __tablename__ = "github_links"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    repository: Mapped[str]
    repository_id: Mapped[int | None] = mapped_column(BigInteger)
    """GitHub's, which outlasts a new name. None until an older link has been polled."""
    clone_url: Mapped[str]
    """As GitHub gave it. Git sends the token to this host alone."""
    private: Mapped[bool]
    token: Mapped[str | None]
    app_id: Mapped[str | None]
    app_key: Mapped[str | None]
    webhook_secret: Mapped[str | None]
    login: Mapped[str]
    """The author of our comments."""
    server_url: Mapped[str]
    """Where the admin reached this server, for links to it."""
    filters: Mapped[dict[str, Any]]
    poll_seconds: Mapped[int]
    connected_at: Mapped[datetime] = mapped_column(default=now)
    poll_at: Mapped[datetime] = mapped_column(default=now)
    polled_at: Mapped[datetime | None]
    """When the last successful poll began."""
    branch_tips: Mapped[dict[str, Any] | None]
    """What the last poll saw."""
    problem: Mapped[str] = mapped_column(default="")

    def is_same_repository(self, other: "GitHubLink") -> bool:
        if self.repository_id and other.repository_id:
            return self.repository_id == other.repository_id
        return self.repository == other.repository
