"""Who is calling, and whether they may. A route states its need by a parameter's type."""

import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from curvebench_server.auth.models import Role, Token
from curvebench_server.auth.tokens import find_session_token, find_token

MAX_BODY_BYTES = 1 << 20
"""For any route that doesn't set its own limit."""

NO_TOKEN = "This needs a token. Open the sign-in link, or send 'Authorization: Bearer TOKEN'."

log = logging.getLogger(__name__)

_bearer = HTTPBearer(auto_error=False)
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, so each port needs a name of its own."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"curvebench-{port}" if port.isascii() and port.isdecimal() else "curvebench"


def unauthorized(cause: str) -> HTTPException:
    return HTTPException(401, cause, headers={"WWW-Authenticate": "Bearer"})


def failed_sign_in(request: Request, remedy: str) -> HTTPException:
    """Log where a wrong token came from, but nothing of the token, and return its refusal."""
    client = request.client.host if request.client else "unknown"
    log.warning("Sign-in failed", extra={"client": client, "path": request.url.path})
    return unauthorized(f"This token is unknown or revoked. {remedy}")


def refuse_cross_site(request: Request) -> None:
    """SameSite is not enough: to a browser, another port or subdomain is the same site."""
    if site := request.headers.get("sec-fetch-site"):
        foreign = site != "same-origin"
    elif origin := request.headers.get("origin"):
        foreign = origin.partition("://")[2] != urlsplit(str(request.base_url)).netloc
    else:
        foreign = False  # a browser sends at least one of the two with every write
    if foreign:
        raise HTTPException(403, "This request came from another site's page, and was refused.")


def identify(request: Request, bearer: Bearer) -> Token | None:
    cookie = request.cookies.get(cookie_name(request))
    with request.app.state.server.database.reading() as db:
        if bearer:
            if token := find_token(db, bearer.credentials):
                return token
            raise failed_sign_in(request, "Ask an admin for a new one.")
        if not cookie:
            return None
        if request.method not in ("GET", "HEAD"):
            refuse_cross_site(request)
        return find_session_token(db, cookie)


async def caller_of(request: Request, bearer: Bearer) -> Token | None:
    if not hasattr(request.state, "caller"):
        named = bearer or cookie_name(request) in request.cookies
        request.state.caller = await run_in_threadpool(identify, request, bearer) if named else None
    caller: Token | None = request.state.caller
    return caller


Caller = Annotated[Token | None, Depends(caller_of)]


def _with_role(*roles: Role) -> Callable[[Token | None], Awaitable[Token]]:
    async def check(token: Caller) -> Token:
        if token is None:
            raise unauthorized(NO_TOKEN)
        if token.role not in roles:
            needed = " or ".join(roles)
            raise HTTPException(403, f"This needs the role {needed}; your token has {token.role}.")
        return token

    return check


class UploadRoute(APIRoute):
    """Asks for a token before it takes a large body, which FastAPI reads before any dependency."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_if_known(request: Request) -> Response:
            length = request.headers.get("content-length", "0")
            large = "transfer-encoding" in request.headers or int(length) > MAX_BODY_BYTES
            # Not `caller_of`, whose answer would outlast a revocation during a slow upload.
            if large and not await run_in_threadpool(identify, request, await _bearer(request)):
                raise unauthorized(NO_TOKEN)
            return await handle(request)

        return handle_if_known


Admin = Annotated[Token, Depends(_with_role("admin"))]
Maintainer = Annotated[Token, Depends(_with_role("maintainer", "admin"))]
Worker = Annotated[Token, Depends(_with_role("worker", "admin"))]
