"""What one server process holds, and how a route gets at it."""

import threading
from collections.abc import Callable
from typing import Annotated, NamedTuple

from fastapi import Depends, Path, Request
from prometheus_client import CollectorRegistry
from sqlalchemy.orm import Session

from curvebench_server.github_api.client import GitHub
from curvebench_server.settings import Settings
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.database import Database
from curvebench_server.storage.keys import Keys

MAX_ID = 2**31 - 1


class Vetting(NamedTuple):
    """What is on record about a commit that may be a stranger's."""

    pull_request: int | None
    """The one that brought it last."""
    approved_into: list[str | None]
    """The base branches of the pull requests in which it was cleared to run, the newest first."""
    has_run: bool


class Server:
    """Features import this, so it imports none of them. `assembly.new_server` makes one."""

    def __init__(self, settings: Settings, vetting: Callable[[Session, int], Vetting]) -> None:
        self.settings = settings
        self.database = Database(settings.database)
        self.artifacts = Artifacts(settings.data / "artifacts")
        self.mirrors = settings.data / "mirrors"
        self.keys = Keys(settings.keys)
        self.github = GitHub(settings.github_api_url, self.keys)
        self.vetting = vetting
        self.timings = CollectorRegistry()
        self.new_jobs = threading.Event()
        self.stopping = threading.Event()
        """Tells event streams to end, which would otherwise hold up a shutdown."""

    def wake_workers(self) -> None:
        """Call this once new jobs have been committed. It doesn't wait for the broker."""
        self.new_jobs.set()


async def _server(request: Request) -> Server:
    """For a visitor, `guard_reading` has put one here that lacks the private projects."""
    server: Server = getattr(request.state, "public_server", request.app.state.server)
    return server


ThisServer = Annotated[Server, Depends(_server)]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
