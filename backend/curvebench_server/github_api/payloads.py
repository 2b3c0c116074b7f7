"""The few fields that we read of GitHub's replies and webhooks. All others are ignored."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

GHOST = "ghost"
"""GitHub's name for a deleted account."""


class User(BaseModel):
    login: str


class App(BaseModel):
    slug: str


class Created(BaseModel):
    id: int


class Installation(BaseModel):
    id: int
    permissions: dict[str, str] = {}


class InstallationToken(BaseModel):
    token: str = Field(repr=False)


class Permission(BaseModel):
    permission: str


class Repository(BaseModel):
    id: int
    full_name: str
    clone_url: str
    private: bool


class Label(BaseModel):
    name: str


class PullEnd(BaseModel):
    ref: str
    sha: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    repo: Created | None = None
    """None once a fork is deleted."""


class Pull(BaseModel):
    number: int
    state: Literal["open", "closed"]
    title: str
    html_url: str
    user: User | None = None
    labels: list[Label] = []
    head: PullEnd
    base: PullEnd
    updated_at: datetime
    merged_at: datetime | None = None

    @property
    def author(self) -> str:
        return self.user.login if self.user else GHOST

    @property
    def from_fork(self) -> bool:
        return self.head.repo is None or self.head.repo != self.base.repo


class Comment(BaseModel):
    id: int
    body: str | None = None
    user: User | None = None
    html_url: str
    created_at: datetime

    @property
    def author(self) -> str:
        return self.user.login if self.user else GHOST

    @property
    def pull_number(self) -> int | None:
        """None for a comment on a mere issue."""
        *_, kind, number = self.html_url.partition("#")[0].split("/")
        return int(number) if kind == "pull" and number.isdecimal() else None


class IssueEvent(BaseModel):
    id: int
    event: str
    actor: User | None = None
    label: Label | None = None


class Named(BaseModel):
    id: int | None = None
    full_name: str


class _Numbered(BaseModel):
    number: int


class _OfCommit(BaseModel):
    head_sha: str


class _MergeGroup(_OfCommit):
    head_ref: str


class Webhook(BaseModel):
    repository: Named | None = None
    action: str = ""
    pull_request: _Numbered | None = None
    comment: Comment | None = None
    check_run: _OfCommit | None = None
    check_suite: _OfCommit | None = None
    merge_group: _MergeGroup | None = None
    sender: User | None = None
    ref: str | None = None
    after: str | None = Field(None, pattern=r"^[0-9a-f]{40,64}$")
