"""Routes about the server itself."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import select

from curvebench_common.chips.targets import TARGETS, Target
from curvebench_server.server import ThisServer

VERSION = version("curvebench")

router = APIRouter(tags=["server"])


class Health(BaseModel):
    status: Literal["ok"]
    version: str


@router.get("/health")
def get_health(server: ThisServer) -> Health:
    """Answers 503 if the database doesn't."""
    with server.database.reading() as db:
        db.execute(select(1))
    return Health(status="ok", version=VERSION)


@router.get("/targets")
def list_targets() -> list[Target]:
    return list(TARGETS.values())
