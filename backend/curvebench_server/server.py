"""What one server process holds, and how a route gets at it."""

import threading
from typing import Annotated

from fastapi import Depends, Path, Request

from curvebench_server.admin.journal import Journal
from curvebench_server.github_api.client import GitHub
from curvebench_server.scheduling.sweeper import Sweeper
from curvebench_server.settings import Settings
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.database import Database
from curvebench_server.storage.keys import Keys

MAX_ID = 2**31 - 1


class Server:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings.database)
        self.journal = Journal(self.database)
        self.artifacts = Artifacts(settings.data / "artifacts")
        self.mirrors = settings.data / "mirrors"
        self.keys = Keys(settings.keys)
        self.github = GitHub(settings.github_api_url, self.keys)
        self.sweeper = Sweeper(self.database, settings)
        self.stopping = threading.Event()
        """Tells event streams to end, which would otherwise hold up a shutdown."""


async def _server(request: Request) -> Server:
    """For a visitor, `guard_reading` has put one here that lacks the private projects."""
    server: Server = getattr(request.state, "public_server", request.app.state.server)
    return server


ThisServer = Annotated[Server, Depends(_server)]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
