"""Requests to a server, for the commands that need no more than its API."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

from curvebench.hosting import service
from curvebench_common.errors import UserError
from curvebench_common.git.repository import TIMEOUT_SECONDS, Repository, without_credentials
from curvebench_common.manifest.overlay import read_overlay
from curvebench_worker.service.client import connect, refusal

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 120
"""How long a wait sits out a server that is restarting."""


class _Unreachable(UserError):
    pass


class Remote:
    def __init__(self, data: Path) -> None:
        self._url, token = service.server_address(data)
        self._http = connect(self._url, token)

    def ask(
        self, method: str, path: str, json: object = None, seconds: float = TIMEOUT_SECONDS
    ) -> Any:
        """Return the reply's JSON, if it has any. By default, the server has time to clone."""
        reply = self._request(method, path, json, seconds)
        try:
            return reply.json() if reply.content else None
        except ValueError as error:
            raise self._no_server(error) from error

    def upload_overlay(self, folder: Path | None) -> str | None:
        """Return the name under which the server has stored the folder's files."""
        if folder is None:
            return None
        stored = self.ask("POST", "overlays", read_overlay(folder).model_dump(mode="json"))
        return str(stored["overlay"])

    def read(self, path: str) -> str:
        return self._request("GET", path).text

    def wait(self, path: str, done: Callable[[Any], object]) -> Any:
        """Return the first reply that is done."""
        heard = time.monotonic()
        while True:
            try:
                latest, heard = self.ask("GET", path), time.monotonic()
                if done(latest):
                    return latest
            except _Unreachable:
                if time.monotonic() - heard > _PATIENCE_SECONDS:
                    raise
            time.sleep(_POLL_SECONDS)

    def _request(
        self, method: str, path: str, json: object = None, seconds: float = TIMEOUT_SECONDS
    ) -> httpx.Response:
        try:
            reply = self._http.request(
                method, path, json=json, timeout=httpx.Timeout(seconds, connect=5)
            )
        except (httpx.RequestError, ValueError) as error:
            raise self._no_server(error) from error
        if not reply.is_success:
            raise (_Unreachable if reply.is_server_error else UserError)(refusal(reply))
        return reply

    def _no_server(self, error: Exception) -> _Unreachable:
        return _Unreachable(
            f"No Curvebench server answers at {without_credentials(self._url)}: {error}. "
            "Start it, or check CURVEBENCH_URL."
        )


def revision(ref: str) -> str:
    """`HEAD` means this checkout's. Any other name means what it does in the server's mirror.

    The server has a HEAD too. Falling back on it would give a CI job another commit's verdict.
    """
    if not re.match(r"HEAD($|[~^@])", ref):
        return ref
    repository = Repository.containing(Path.cwd())
    if sha := repository and repository.resolve(ref):
        return sha
    cause = "has no such commit" if repository else "is in no git repository"
    raise UserError(f"{ref} is looked up here, and this folder {cause}. Give a branch or a hash.")
