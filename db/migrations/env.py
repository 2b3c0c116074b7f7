"""Alembic's entry point, for `curvebench migrate` and for the `alembic` command alike."""

from typing import Literal

from alembic import context
from sqlalchemy import Connection, TypeDecorator

from curvebench_server.settings import Settings
from curvebench_server.storage.database import Database
from curvebench_server.tables import metadata


def render_item(kind: str, item: object, _: object) -> str | Literal[False]:
    """Write our column types as the plain ones beneath, so that migrations import none of ours."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl_instance!r}"
    return False


def run(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=metadata, render_as_batch=True, render_item=render_item
    )
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with Database(Settings().database).engine.begin() as opened:
        run(opened)
