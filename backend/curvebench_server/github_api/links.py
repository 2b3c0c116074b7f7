"""Connecting a project to its repository on GitHub."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, SecretStr, model_validator

from curvebench_common.wire import Filters, matching
from curvebench_server.github_api import payloads
from curvebench_server.github_api.client import GitHub, GitHubError, Remote
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.github_api.permissions import missing_permissions
from curvebench_server.web.rows import view_of

POLL_SECONDS = 60
SAFETY_POLL_SECONDS = 900
"""With webhooks: GitHub doesn't send one again that found this server down."""

_OWNER_AND_NAME = matching(r"[\w-]{1,100}/[\w.-]{1,100}", "write it as OWNER/NAME")
_APP_ID = matching(r"[\w.]{1,100}", "give the App ID or the client ID from the App's settings")


def _one_word(secret: SecretStr) -> SecretStr:
    word = secret.get_secret_value().strip()
    if not (word and word.isascii() and word.isprintable()) or " " in word:
        raise ValueError("a token is one word, without spaces")
    return SecretStr(word)


class NewGitHubLink(BaseModel, extra="forbid"):
    """Give a token, for statuses, or an App's id and key, for checks."""

    repository: Annotated[str, _OWNER_AND_NAME] = Field(description="OWNER/NAME")
    token: Annotated[SecretStr, AfterValidator(_one_word)] | None = None
    app_id: Annotated[str, _APP_ID] | None = None
    app_key: SecretStr | None = Field(None, description="In PEM.")
    webhook_secret: SecretStr | None = Field(
        None, min_length=16, description="Without one, the server only polls."
    )
    poll_seconds: int | None = Field(
        None,
        ge=1,
        le=86_400,
        description=f"By default {POLL_SECONDS}, or {SAFETY_POLL_SECONDS} with webhooks.",
    )
    filters: Filters = Field(Filters(), description="What a push or a pull request measures.")

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if not bool(self.app_id) == bool(self.app_key) == (self.token is None):
            raise ValueError("give either token, or both app_id and app_key")
        return self


class GitHubLinkView(BaseModel):
    repository: str
    private: bool
    app: bool = Field(description="Whether it reports by checks, and not by statuses.")
    webhooks: bool
    poll_seconds: int
    filters: Filters
    polled_at: datetime | None
    problem: str = Field(description="Why the last exchange with GitHub failed, if it did.")

    @staticmethod
    def of(link: GitHubLink) -> "GitHubLinkView":
        signed = link.webhook_secret is not None
        return view_of(GitHubLinkView, link, app=link.token is None, webhooks=signed)


def connect(github: GitHub, wanted: NewGitHubLink, server_url: str) -> GitHubLink:
    """Return a link that GitHub has accepted, as yet without its project."""
    secrets = {"token": wanted.token, "app_key": wanted.app_key}
    secrets["webhook_secret"] = wanted.webhook_secret
    usual_poll = SAFETY_POLL_SECONDS if wanted.webhook_secret else POLL_SECONDS
    link = GitHubLink(
        repository=wanted.repository,
        app_id=wanted.app_id,
        server_url=server_url,
        filters=wanted.filters.model_dump(),
        poll_seconds=wanted.poll_seconds or usual_poll,
        problem="",
        **{
            name: github.keys.encrypt(secret.get_secret_value()) if secret else None
            for name, secret in secrets.items()
        },
    )
    remote = Remote(github, link)
    try:
        link.login = remote.own_login()
        found = remote.repository()
        missing = missing_permissions(remote)
    except GitHubError as error:
        remedy = "Check the name, and that the token or the App has access to it."
        raise GitHubError(f"Can't connect to {wanted.repository}. {error} {remedy}") from error
    if missing:
        remedy = "Grant that in the App's settings, and accept it for its installation."
        if wanted.token:
            remedy = "Grant that to the token. Its account needs write access too."
        who = "token" if wanted.token else "App"
        raise GitHubError(
            f"On {found.full_name}, the {who} lacks permission for: {', '.join(missing)}. {remedy}"
        )
    describe(link, found)
    return link


def describe(link: GitHubLink, found: payloads.Repository) -> None:
    link.repository_id, link.repository = found.id, found.full_name
    link.clone_url, link.private = found.clone_url, found.private
