"""The way from a route's id to a row, and from a row to the reply."""

from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy.orm import Session

from curvebench_server.errors import NotFound
from curvebench_server.storage.base import Base

_Row = TypeVar("_Row", bound=Base)
_View = TypeVar("_View", bound=BaseModel)


def find_row(db: Session, table: type[_Row], row_id: int) -> _Row:
    if row := db.get(table, row_id):
        return row
    raise NotFound(f"There is no {table.__name__.lower()} {row_id}.")


def view_of(view: type[_View], row: Base, /, **given: object) -> _View:
    """Each field that is not given is the row's column of that name."""
    own = {name: getattr(row, name) for name in view.model_fields if name not in given}
    return view.model_validate(own | given)
