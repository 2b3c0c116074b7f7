import re
import threading
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO, Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from curvebench_common.errors import UserError
from curvebench_common.importing.wire import MAX_BODY_BYTES, ImportOutcome, NewImport
from curvebench_server.auth.access import NO_TOKEN, Maintainer, unauthorized
from curvebench_server.auth.models import Token
from curvebench_server.imports.store import Import
from curvebench_server.imports.upload import read_upload
from curvebench_server.projects.guard import StillAllowed
from curvebench_server.projects.models import IS_LISTED, NAME_PATTERN, Project
from curvebench_server.server import Server, ThisServer
from curvebench_server.web.limits import spooled_body

router = APIRouter(tags=["imports"])

_importing = threading.Lock()


def _request_body() -> dict[str, Any]:
    """The route reads its body itself, so OpenAPI has to be told of it."""
    schema = NewImport.model_json_schema()
    parts = schema.pop("$defs")
    parts["ImportedCommit"]["properties"]["entries"]["items"] = parts["ImportedEntry"]
    schema["properties"]["commits"]["items"] = parts["ImportedCommit"]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post("/imports", max_body_size=MAX_BODY_BYTES, openapi_extra=_request_body())
async def import_figures(
    request: Request, server: ThisServer, token: Maintainer, still_allowed: StillAllowed
) -> ImportOutcome:
    """Store all of these figures or none, under the method `imported`. Known ones are skipped."""
    async with spooled_body(request, server.settings.data) as body:
        return await run_in_threadpool(_import, server, body, token, still_allowed)


def _import(
    server: Server, body: IO[bytes], token: Token, still_allowed: Callable[[], bool]
) -> ImportOutcome:
    with _importing, TemporaryFile(dir=server.settings.data) as spool:
        upload = read_upload(body, spool)
        if not still_allowed():  # the upload may have taken long
            raise unauthorized(NO_TOKEN)
        with server.database.reading() as db:
            named = select(Project).filter_by(name=upload.project)
            project = db.scalar(named.where(IS_LISTED))
        if project is None:
            _check_new_project(upload.project, token)
        return Import(server.database, upload, token.name).store(project)


def _check_new_project(name: str, token: Token) -> None:
    if token.role != "admin":
        raise HTTPException(403, f"There is no project '{name}', and only an admin may add one.")
    if not re.fullmatch(NAME_PATTERN, name):
        raise UserError(
            "A project's name has up to 100 letters, digits, dots, dashes and underscores, and "
            "starts with a letter or digit. Choose another."
        )
