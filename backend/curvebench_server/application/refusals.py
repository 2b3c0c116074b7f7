"""How an error becomes a reply: always JSON, with one message that gives cause and remedy."""

import errno
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DataError, OperationalError
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY, RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curvebench_common.errors import UserError
from curvebench_server.auth.access import MAX_BODY_BYTES
from curvebench_server.errors import Conflict, NotFound, Unnamed
from curvebench_server.projects.guard import private_hint
from curvebench_server.storage.database import is_full

MAX_PARAMETER = 1000
"""In characters. A database can fail on a far longer one, in the same way as in an outage."""

_FAULTS_SHOWN = 5
_NAME_SHOWN = 60

# By the type of pydantic's error. Each continues a sentence that starts with the field's name.
_WORDING = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this request",
    "json_invalid": "is not valid JSON",
    "string_too_short": "needs {min_length:,} or more characters",
    "string_too_long": "may have {max_length:,} characters at most",
    "string_pattern_mismatch": "has a character that is not allowed, or the wrong length",
    "too_short": "needs a length of {min_length:,} or more",
    "too_long": "may have a length of {max_length:,} at most",
    "greater_than": "must be more than {gt:,.12g}",
    "greater_than_equal": "must be {ge:,.12g} or more",
    "less_than": "must be less than {lt:,.12g}",
    "less_than_equal": "must be {le:,.12g} or less",
    **dict.fromkeys(("literal_error", "enum"), "must be {expected}"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("string_type", "string_unicode"), "must be text"),
    **dict.fromkeys(("list_type", "tuple_type"), "must be a list"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be a JSON object"),
}

log = logging.getLogger(__name__)


class Problem(BaseModel):
    """Every error's body: one message, with cause and remedy."""

    detail: str


def add_refusals(app: FastAPI) -> None:
    app.add_exception_handler(RequestValidationError, _malformed)
    for kind in (UserError, DataError, OverflowError):
        app.add_exception_handler(kind, _refusal)
    for trouble in (OperationalError, OSError):
        app.add_exception_handler(trouble, _unavailable)
    app.add_middleware(_BodyLimit)


async def limit_parameters(request: Request) -> None:
    for name, value in (*request.path_params.items(), *request.query_params.multi_items()):
        if len(value) > MAX_PARAMETER:
            raise UserError(
                f"'{name[:_NAME_SHOWN]}' may have {MAX_PARAMETER:,} characters at most."
            )


class _BodyLimit:
    """Starlette's limit, whose own 413 is plain text and doesn't say what the limit is."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def send_explained(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413:
                replaced, limit = True, scope[MAX_BODY_SIZE_SCOPE_KEY] / (1 << 20)
                cause = f"The request is too large: this route takes {limit:g} MiB at most."
                await _problem(413, cause)(scope, receive, send)
            elif not replaced:
                await send(message)

        await self.app(scope, receive, send_explained)


def _problem(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)


async def _malformed(_: Request, error: Exception) -> JSONResponse:
    """FastAPI's own reply won't do: it echoes the input, which may be a secret."""
    assert isinstance(error, RequestValidationError)
    return _problem(422, " ".join(map(_sentence, error.errors()[:_FAULTS_SHOWN])))


def _sentence(fault: Mapping[str, Any]) -> str:
    kind, context = fault["type"], fault.get("ctx", {})
    place = () if kind == "json_invalid" else fault["loc"][1:]
    subject = f"'{'.'.join(map(str, place))[:_NAME_SHOWN]}'" if place else "The request's body"
    if kind == "value_error":  # one of our own validators has worded it
        return f"{subject} is not valid: {str(context['error']).rstrip('.')}."
    if kind == "string_too_short" and context["min_length"] == 1:
        return f"{subject} is empty."
    return f"{subject} {_WORDING.get(kind, 'is not valid').format(**context)}."


async def _refusal(request: Request, error: Exception) -> JSONResponse:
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
