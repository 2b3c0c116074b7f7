"""The web application. `python -m curvebench_server.app` prints its OpenAPI schema."""

import errno
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from sqlalchemy.exc import DataError, OperationalError

from curvebench_common.errors import UserError
from curvebench_server import about, chores, limits, pages
from curvebench_server.admin import routes as operations
from curvebench_server.assembly import new_server
from curvebench_server.auth import routes as auth
from curvebench_server.auth.access import MAX_BODY_BYTES
from curvebench_server.errors import Busy, Conflict, NotFound, Unnamed
from curvebench_server.github import routes as github
from curvebench_server.history import commit_routes
from curvebench_server.history import routes as history
from curvebench_server.imports import routes as imports
from curvebench_server.literature import routes as literature
from curvebench_server.projects import overlays
from curvebench_server.projects import routes as projects
from curvebench_server.projects.guard import guard_reading, private_hint
from curvebench_server.results import disassembly
from curvebench_server.results import routes as results
from curvebench_server.review import starting
from curvebench_server.review.bisections import routes as bisections
from curvebench_server.review.checks import routes as checks
from curvebench_server.review.comparisons import routes as comparisons
from curvebench_server.review.pulls import routes as pulls
from curvebench_server.scheduling.farm import routes as farm
from curvebench_server.scheduling.farm import worker_routes
from curvebench_server.scheduling.jobs import routes as jobs
from curvebench_server.scheduling.runs import backfill
from curvebench_server.scheduling.runs import routes as runs
from curvebench_server.scheduling.sweeper import Sweeper
from curvebench_server.server import Server
from curvebench_server.settings import Settings
from curvebench_server.storage.database import is_full

# Routes are tried in this order, and workers ask most often.
_FEATURES = (
    *(
        jobs,
        worker_routes,
        about,
        projects,
        commit_routes,
        starting,
        runs,
        results,
        disassembly,
        history,
        comparisons,
    ),
    overlays,
    *(literature, auth, checks, pulls, github, bisections, backfill, farm, imports, operations),
)

log = logging.getLogger(__name__)


class Problem(BaseModel):
    """Every error's body: one message, with cause and remedy."""

    detail: str


def create_app(server: Server) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with Sweeper(server).running(), chores.running(server):
            yield

    app = FastAPIOffline(
        title="Curvebench",
        version=about.VERSION,
        description="Every write needs a token. So does reading a private project or server.",
        docs_url=pages.DOCS_PATH,
        static_url=f"{pages.DOCS_PATH}/static",
        redoc_url=None,
        openapi_url="/api/v1/openapi.json",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_BODY_BYTES,
        lifespan=lifespan,
    )
    app.state.server = server
    api = APIRouter(
        prefix="/api/v1",
        responses={"default": {"model": Problem}},
        dependencies=[Depends(limits.refuse_if_busy), Depends(guard_reading)],
    )
    for feature in _FEATURES:
        api.include_router(feature.router)
    app.include_router(api)
    pages.add_pages(app)

    for kind in (UserError, RequestValidationError, DataError, OverflowError):
        app.add_exception_handler(kind, _refusal)
    for trouble in (OperationalError, OSError):
        app.add_exception_handler(trouble, _unavailable)
    app.exception_handler(Busy)(limits.answer_busy)
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=1)
    app.add_middleware(limits.Limits)
    app.add_middleware(pages.ProtectiveHeaders)
    hosts = [host.strip() for host in server.settings.allowed_hosts.split(",")]
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    return app


def _problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        # Not FastAPI's own reply, which echoes the input and so could echo a secret.
        faults = [
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}"
            for fault in error.errors()[:5]
        ]
        return _problem(422, "; ".join(faults))
    if not isinstance(error, UserError):
        return _problem(422, "A number is too large to store.")
    if isinstance(error, NotFound | Unnamed):
        error = type(error)(f"{str(error).rstrip()}{private_hint(request)}")
    return _problem({NotFound: 404, Conflict: 409}.get(type(error), 422), str(error))


async def _unavailable(request: Request, error: Exception) -> JSONResponse:
    log.error("%s %s: %s", request.method, request.url.path, getattr(error, "orig", error))
    if isinstance(error, OperationalError) and is_full(error):
        return _problem(503, "The database's disk is full. Free some space on it.")
    if isinstance(error, OperationalError):
        return _problem(503, "The database is unreachable or failing. See the server's log.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _problem(503, "The server's disk is full. Free some space in its data folder.")
    return _problem(503, "The server can't use its data folder. See its log.")


if __name__ == "__main__":
    print(json.dumps(create_app(new_server(Settings())).openapi(), indent=2))
