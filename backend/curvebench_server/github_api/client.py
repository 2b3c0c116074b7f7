"""GitHub's REST API: signing in, paging and rate limits. Callers retry; nothing here waits."""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import jwt
from pydantic import BaseModel, ValidationError

from curvebench_common.errors import UserError
from curvebench_common.git.repository import Login
from curvebench_server.github_api import payloads
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.storage.keys import Keys

_Model = TypeVar("_Model", bound=BaseModel)

_TOKEN_SECONDS = 45 * 60
"""An installation's token lasts an hour, and must outlast a fetch that has just begun."""
_DEFAULT_PAUSE = 60


class GitHubError(UserError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(GitHubError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is used up for another {seconds:.0f} s.")
        self.seconds = seconds


class GitHub:
    """What all of a server's links share."""

    def __init__(self, api_url: str, keys: Keys) -> None:
        self.keys = keys
        self.api_url = httpx.URL(api_url.rstrip("/") + "/")
        self.tokens: dict[tuple[str | None, str], tuple[str, float]] = {}
        """By App and repository, with the time to renew it."""
        self.paused_until: dict[str | None, float] = {}
        """By token or App."""

    @cached_property
    def http(self) -> httpx.Client:
        return httpx.Client(
            headers={
                "Accept": "application/vnd.github+json",
                "X-GitHub-Api-Version": "2022-11-28",
                "User-Agent": "curvebench",
            },
            timeout=httpx.Timeout(30, connect=5),
            trust_env=self.api_url.host not in ("127.0.0.1", "localhost", "::1"),
        )


class Remote:
    """One repository on GitHub. Paths are relative to it, unless they start with a slash."""

    def __init__(self, github: GitHub, link: GitHubLink) -> None:
        self.link = link
        self._github = github

    def get(self, model: type[_Model], path: str) -> _Model:
        return _parse(model, _json(self._request("GET", self._url(path), self.token())))

    def send(self, method: str, path: str, body: dict[str, Any]) -> int:
        """Return the id of what was made or changed."""
        reply = self._request(method, self._url(path), self.token(), body)
        return _parse(payloads.Created, _json(reply)).id

    def pages(self, model: type[_Model], path: str, **query: str) -> Iterator[_Model]:
        url: httpx.URL | None = self._url(path).copy_with(params={**query, "per_page": 100})
        while url:
            reply = self._request("GET", url, self.token())
            yield from (_parse(model, item) for item in _json(reply))
            following = reply.links.get("next")
            url = url.join(following["url"]) if following else None

    def may_write(self, login: str) -> bool:
        """`author_association` won't do: it misreports an organisation's private members."""
        try:
            path = f"collaborators/{quote(login, safe='')}/permission"
            return self.get(payloads.Permission, path).permission in ("admin", "write")
        except GitHubError as error:
            if error.status == 404:  # no such user
                return False
            raise

    def own_login(self) -> str:
        if self.link.token:
            return self.get(payloads.User, "/user").login
        reply = self._request("GET", self._url("/app"), self._app_jwt())
        return f"{_parse(payloads.App, _json(reply)).slug}[bot]"

    def installation(self) -> payloads.Installation:
        reply = self._request("GET", self._url("installation"), self._app_jwt())
        return _parse(payloads.Installation, _json(reply))

    def repository(self) -> payloads.Repository:
        """Ask by its id, as GitHub's own redirects do: its old name may be another's by now."""
        known = self.link.repository_id
        return self.get(payloads.Repository, f"/repositories/{known}" if known else "")

    def git_login(self) -> Login:
        return Login(self.link.clone_url, "x-access-token", self.token())

    def token(self) -> str:
        if self.link.token:
            return self._github.keys.decrypt(self.link.token)
        token, renew_at = self._github.tokens.get(self._installation, ("", 0))
        if time.time() >= renew_at:
            url = self._url(f"/app/installations/{self.installation().id}/access_tokens")
            reply = self._request("POST", url, self._app_jwt())
            token = _parse(payloads.InstallationToken, _json(reply)).token
            self._github.tokens[self._installation] = token, time.time() + _TOKEN_SECONDS
        return token

    @property
    def _installation(self) -> tuple[str | None, str]:
        return self.link.app_id, self.link.repository

    def _app_jwt(self) -> str:
        issued = int(time.time()) - 60  # in case our clock is ahead
        claims = {"iat": issued, "exp": issued + 600, "iss": self.link.app_id}
        key = self._github.keys.decrypt(self.link.app_key or "")
        try:
            return jwt.encode(claims, key, "RS256")
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise GitHubError(
                "The App's key is not an RSA private key in PEM. Use the file that GitHub made."
            ) from None

    def _url(self, path: str) -> httpx.URL:
        within = path[1:] if path.startswith("/") else f"repos/{self.link.repository}/{path}"
        return self._github.api_url.join(within.rstrip("/"))

    def _request(
        self, method: str, url: httpx.URL, token: str, body: dict[str, Any] | None = None
    ) -> httpx.Response:
        account = token if self.link.token else self.link.app_id
        if (pause := self._github.paused_until.get(account, 0) - time.time()) > 0:
            raise RateLimited(pause)
        for _ in range(3):  # a renamed repository redirects
            reply = self._exchange(method, url, token, body)
            if not reply.has_redirect_location:
                break
            url = url.join(reply.headers["location"])
        if reply.is_success:
            return reply
        if reply.status_code == 401:
            self._github.tokens.pop(self._installation, None)
        if (wait := _rate_limit_pause(reply)) is not None:
            self._github.paused_until[account] = time.time() + wait
            raise RateLimited(wait)
        cause = f"GitHub answered {reply.status_code} to {method} {url.path}: {_message(reply)}"
        raise GitHubError(cause.replace(token, "[token]").rstrip(".") + ".", reply.status_code)

    def _exchange(
        self, method: str, url: httpx.URL, token: str, body: dict[str, Any] | None
    ) -> httpx.Response:
        api = self._github.api_url
        if (url.scheme, url.netloc) != (api.scheme, api.netloc):
            raise GitHubError(f"GitHub pointed to {url.host}, which gets no token.")
        try:
            headers = {"Authorization": f"Bearer {token}"}
            return self._github.http.request(method, url, json=body, headers=headers)
        except httpx.RequestError as error:
            raise GitHubError(f"No answer from {api.host} ({type(error).__name__}).") from None


def _rate_limit_pause(reply: httpx.Response) -> float | None:
    if reply.status_code not in (403, 429):
        return None
    if (after := reply.headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = reply.headers.get("x-ratelimit-reset", "")
    if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 1)
    limited = reply.status_code == 429 or "rate limit" in _message(reply).lower()
    return _DEFAULT_PAUSE if limited else None


def _message(reply: httpx.Response) -> str:
    try:
        return str(reply.json()["message"])[:300]
    except (ValueError, KeyError, TypeError):
        return reply.reason_phrase


def _json(reply: httpx.Response) -> Any:
    try:
        return reply.json()
    except ValueError:
        raise GitHubError(
            f"{reply.url.host} doesn't answer like GitHub. Check CURVEBENCH_GITHUB_API_URL."
        ) from None


def _parse(model: type[_Model], data: object) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise GitHubError(f"GitHub's {model.__name__} has no valid '{place}'.") from None
