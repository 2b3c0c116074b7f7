"""Keeps costly requests from crowding out the others, above all workers' and health checks.

A request past a limit is answered at once with a 503, before its body is read. Requests that wait
for a git host have their limits in `projects.turns`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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

_MAX_THREADS = 250
_REFUSAL = "curvebench.busy"


@dataclass(frozen=True)
class Limit:
    what: str
    path: str
    at_once: int
    retry_seconds: int
    only_large: bool = False
    takes_turns: bool = False
    """Whether only one of them computes at a time. More would be no faster, under Python's lock."""

    def covers(self, scope: Scope) -> bool:
        if not re.fullmatch(self.path, scope["path"]):
            return False
        headers = Headers(scope=scope)
        large = (
            "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGE_BYTES
        )
        return large or not self.only_large


LIMITS = (
    Limit("CSV downloads", r"/api/v1/.*\.csv", 8, 10, takes_turns=True),
    Limit("event streams", r"/api/v1/.*/events", 400, 10),
    Limit("webhooks of over 1 MiB", r"/api/v1/github/webhook", 2, 5, only_large=True),
    Limit("imports of over 1 MiB", r"/api/v1/imports", 2, 30, only_large=True),
)

_turns: RunVar[anyio.Semaphore] = RunVar("turns")


async def refuse_if_busy(request: Request) -> None:
    """A dependency of every route. Before routing, FastAPI answers any large body with a 413."""
    if busy := request.scope.get(_REFUSAL):
        raise busy


async def answer_busy(_: Request, busy: Busy) -> JSONResponse:
    return JSONResponse({"detail": str(busy)}, 503, busy.headers)


class Limits:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._open: Counter[Limit] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = next((limit for limit in LIMITS if limit.covers(scope)), None)
        if limit is None:
            with _thread_of_its_own(scope):
                return await self.app(scope, receive, send)
        if self._open[limit] >= limit.at_once:
            cause = f"The server is busy with {limit.at_once} {limit.what}, which is its limit."
            scope[_REFUSAL] = Busy(cause, limit.retry_seconds)
            return await self.app(scope, receive, send)
        self._open[limit] += 1
        try:
            with _thread_of_its_own(scope):
                await _Exchange(receive, send, limit).run(self.app, scope)
        finally:
            self._open[limit] -= 1
        return None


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


class _Exchange:
    """One request that holds a place. It is cut off if its client stalls."""

    def __init__(self, receive: Receive, send: Send, limit: Limit) -> None:
        self._receive, self._send, self._limit = receive, send, limit
        self._cut_off = anyio.CancelScope()
        self._awaits_body = limit.only_large
        self._has_turn = False
        if _turns.get(None) is None:
            _turns.set(anyio.Semaphore(1))

    async def run(self, app: ASGIApp, scope: Scope) -> None:
        with self._cut_off:
            try:
                await app(scope, self.receive, self.send)
            finally:
                self._give_up_turn()

    async def receive(self) -> Message:
        if not self._awaits_body:
            return await self._receive()
        with anyio.move_on_after(IDLE_SECONDS):
            message = await self._receive()
            self._awaits_body = message.get("more_body", False)
            return message
        cause = f"The request's body stopped coming for {IDLE_SECONDS} s."
        raise HTTPException(408, cause, {"Connection": "close"})

    async def send(self, message: Message) -> None:
        self._give_up_turn()
        self._cut_off.deadline = anyio.current_time() + IDLE_SECONDS
        await self._send(message)
        self._cut_off.deadline = math.inf
        if self._limit.takes_turns and message.get("more_body"):
            await _turns.get().acquire()
            self._has_turn = True

    def _give_up_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _turns.get().release()
