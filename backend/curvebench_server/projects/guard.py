"""Keeps private projects, and a private server, from those who have no token."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from curvebench_server.auth.access import (
    NO_TOKEN,
    Bearer,
    caller_of,
    cookie_name,
    identify,
    unauthorized,
)
from curvebench_server.projects.models import Project
from curvebench_server.projects.visibility import PublicDatabase
from curvebench_server.server import Server

_ALWAYS_OPEN = (
    *("get_health", "get_readiness", "receive_webhook"),
    *("get_session", "sign_in", "sign_out"),
)

_PRIVACY = select(Project.id, Project.private)


async def guard_reading(request: Request, bearer: Bearer) -> None:
    """Give a route that is called without a token a server that has only the public projects.

    On a private server, refuse the call. Neither holds for the routes that are open by nature.
    """
    server: Server = request.app.state.server
    if request.scope["route"].name in _ALWAYS_OPEN or await caller_of(request, bearer):
        return
    if server.settings.private:
        raise unauthorized(NO_TOKEN)
    request.state.privacy = privacy = await run_in_threadpool(_privacy, server)
    if hidden := frozenset(project for project, private in privacy.items() if private):
        request.state.public_server = public = copy(server)
        public.database = PublicDatabase(server.database, hidden)


def _privacy(server: Server) -> dict[int, bool | None]:
    with server.database.reading() as db:
        return {row.id: row.private for row in db.execute(_PRIVACY)}


def private_hint(request: Request) -> str:
    """To a visitor, what is private and what doesn't exist look the same."""
    hides = hasattr(request.state, "public_server")
    return " If it is private, sign in or send a token." if hides else ""


def audience_of(request: Request) -> Hashable:
    """Requests for which this is equal may see the same, and lose their access together."""
    if request.state.caller:
        return request.headers.get("authorization"), request.cookies.get(cookie_name(request))
    return frozenset(request.state.privacy.items())


async def _still_allowed(request: Request, bearer: Bearer) -> Callable[[], bool]:
    def still_allowed() -> bool:
        if request.state.caller:
            try:
                return identify(request, bearer) is not None
            except HTTPException:
                return False
        now = _privacy(request.app.state.server)
        return all(was or not now.get(project) for project, was in request.state.privacy.items())

    return still_allowed


StillAllowed = Annotated[Callable[[], bool], Depends(_still_allowed)]
"""For a stream to ask before each part: false once the caller's token or session has ended, or
for a visitor, once a public project has become private."""
