"""Keeps costly requests from crowding out the others, above all workers' and health checks.

A request past a limit is answered at once with a 503, before its body is read. Requests that wait
for a git host have their limits in `projects.turns`.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Literal

import anyio
from anyio.lowlevel import RunVar
from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curvebench_server.errors import Busy

LARGE_BYTES = 1 << 20
IDLE_SECONDS = 30
"""A client that holds one of a limit's places loses it if it sends or takes nothing for so long."""

MIN_BYTES_PER_SECOND = 50_000

_MAX_THREADS = 250
_EXCEEDED = "curvebench.exceeded_limit"


@dataclass(frozen=True)
class Limit:
    what: str
    request: str
    at_once: int
    retry_seconds: int
    kind: Literal["download", "events", "upload"]
    """A download computes between its parts, and events wait."""
    large_only: bool = False

    def covers(self, scope: Scope) -> bool:
        if not re.fullmatch(self.request, f"{scope['method']} {scope['path']}"):
            return False
        headers = Headers(scope=scope)
        large = (
            "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGE_BYTES
        )
        return large or not self.large_only


LIMITS = (
    Limit("CSV downloads", r"GET /api/v1/results\.csv", 8, 10, "download"),
    Limit("event streams", r"GET /api/v1/runs/[^/]+/events", 400, 10, "events"),
    Limit(
        "webhooks of over 1 MiB", r"POST /api/v1/github/webhook", 2, 5, "upload", large_only=True
    ),
    Limit("imports of over 1 MiB", r"POST /api/v1/imports", 2, 30, "upload", large_only=True),
    Limit("imports", r"POST /api/v1/imports", 32, 30, "upload"),
)

_turns: RunVar[defaultdict[Limit, anyio.Semaphore]] = RunVar("turns")


async def refuse_if_busy(request: Request) -> None:
    """A dependency of every route. Before routing, FastAPI answers any large body with a 413."""
    if limit := request.scope.get(_EXCEEDED):
        cause = f"The server is busy with {limit.at_once} {limit.what}, which is its limit."
        raise Busy(cause, limit.retry_seconds)


async def answer_busy(_: Request, busy: Busy) -> JSONResponse:
    return JSONResponse({"detail": str(busy)}, 503, busy.headers)


class Limits:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._open: Counter[Limit] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            with _thread_of_its_own(scope):
                await self._admit(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = next((limit for limit in LIMITS if limit.covers(scope)), None)
        if limit is None or self._open[limit] >= limit.at_once:
            scope[_EXCEEDED] = limit
            await self.app(scope, receive, send)
            return
        self._open[limit] += 1
        try:
            if limit.kind == "upload":
                await self.app(scope, _impatient(receive), send)
            else:
                await _Stream(send, limit).run(self.app, scope, receive)
        finally:
            self._open[limit] -= 1


@contextmanager
def _thread_of_its_own(scope: Scope) -> Iterator[None]:
    """A write or a worker's request may wait for git, so it takes none of the readers' threads."""
    may_wait = scope["method"] not in ("GET", "HEAD") or scope["path"].startswith("/api/v1/jobs/")
    threads = anyio.to_thread.current_default_thread_limiter()
    lent = int(may_wait and threads.total_tokens < _MAX_THREADS)
    threads.total_tokens += lent
    try:
        yield
    finally:
        threads.total_tokens -= lent


@asynccontextmanager
async def spooled_body(request: Request, folder: Path) -> AsyncIterator[IO[bytes]]:
    """Yield the request's body as a file. A large one is kept in `folder`, and not in memory."""
    with SpooledTemporaryFile(LARGE_BYTES, dir=str(folder)) as body:
        async for chunk in request.stream():
            await anyio.to_thread.run_sync(body.write, chunk)
        body.seek(0)
        yield body


def _impatient(receive: Receive) -> Receive:
    """Each byte earns a little more time, so a body that only trickles in runs out of it."""
    deadline = anyio.current_time() + IDLE_SECONDS

    async def receive_in_time() -> Message:
        nonlocal deadline
        with anyio.CancelScope(deadline=deadline):
            message = await receive()
            earned = len(message.get("body", b"")) / MIN_BYTES_PER_SECOND
            deadline = min(deadline + earned, anyio.current_time() + IDLE_SECONDS)
            return message
        cause = f"The request's body came slower than {MIN_BYTES_PER_SECOND:,} bytes a second."
        raise HTTPException(408, cause, {"Connection": "close"})

    return receive_in_time


class _Stream:
    """A long reply, which is cut off if its client stops reading.

    Of one kind, only one computes at a time. More would be no faster under Python's lock, and would
    leave other requests a smaller share of it.
    """

    def __init__(self, send: Send, limit: Limit) -> None:
        if _turns.get(None) is None:
            _turns.set(defaultdict(lambda: anyio.Semaphore(1)))
        self._send, self._limit, self._turn = send, limit, _turns.get()[limit]
        self._cut_off = anyio.CancelScope()
        self._has_turn = False

    async def run(self, app: ASGIApp, scope: Scope, receive: Receive) -> None:
        with self._cut_off:
            await self._take_turn()
            try:
                await app(scope, receive, self._send_in_time)
            finally:
                self._give_up_turn()

    async def _send_in_time(self, message: Message) -> None:
        self._give_up_turn()
        self._cut_off.deadline = anyio.current_time() + IDLE_SECONDS
        await self._send(message)
        self._cut_off.deadline = math.inf
        if self._limit.kind == "download" and message.get("more_body"):
            await self._take_turn()

    async def _take_turn(self) -> None:
        await self._turn.acquire()
        self._has_turn = True

    def _give_up_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._turn.release()
