"""Routes for operators: health checks, Prometheus, and removing a project."""

import logging
import sqlite3
from contextlib import closing
from typing import Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import PlainTextResponse
from kombu import Connection, Queue
from prometheus_client import generate_latest
from pydantic import BaseModel
from sqlalchemy import select

from curvebench_common.wire import BUILD_QUEUE
from curvebench_server.admin.metrics import ServerMetrics
from curvebench_server.admin.removal import remove_project
from curvebench_server.auth.access import Admin
from curvebench_server.projects.lookup import find_project
from curvebench_server.scheduling.models import Job
from curvebench_server.server import Server, ThisServer

router = APIRouter(tags=["server"])

_BROKER_SECONDS = 2

log = logging.getLogger(__name__)


class Readiness(BaseModel):
    database: Literal["ok"]
    broker: Literal["ok"]


@router.get("/ready")
def get_readiness(server: ThisServer) -> Readiness:
    """Answers 503, and says which, unless the database and the broker both answer."""
    down = []
    for part, ask in (("database", _ask_database), ("broker", _ask_broker)):
        try:
            ask(server)
        except Exception as error:  # each transport has its own
            log.warning("The %s doesn't answer: %s", part, getattr(error, "orig", error))
            down.append(f"the {part}")
    if down:
        raise HTTPException(503, f"No answer from {' or '.join(down)}. See the server's log.")
    return Readiness(database="ok", broker="ok")


def _ask_database(server: Server) -> None:
    with server.database.reading() as db:
        db.execute(select(Job.id).limit(1))


def _ask_broker(server: Server) -> None:
    settings = server.settings
    if not settings.broker_url:  # not through kombu, which never closes a connection to SQLite
        with closing(sqlite3.connect(settings.broker_file, timeout=_BROKER_SECONDS)) as file:
            file.execute("PRAGMA schema_version")
        return
    limits = {"socket_timeout": _BROKER_SECONDS, "socket_connect_timeout": _BROKER_SECONDS}
    with Connection(settings.broker_url, transport_options=limits) as broker:
        broker.ensure_connection(max_retries=0)
        Queue(BUILD_QUEUE, channel=broker.default_channel).queue_declare()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(server: ThisServer) -> PlainTextResponse:
    """Queues, job times, boards and disk space, in Prometheus' text format."""
    text = generate_latest(ServerMetrics(server))
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


@router.delete("/projects/{project}", status_code=204, tags=["projects"])
def delete_project(project: str, server: ThisServer, _: Admin) -> None:
    """Remove it for good, with all its runs, results, credentials and files."""
    with server.database.reading() as db:
        found = find_project(db, project)
    remove_project(server, found)
