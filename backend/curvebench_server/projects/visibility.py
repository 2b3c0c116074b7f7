"""The database as a visitor sees it: without the rows of private projects.

Every query of a session is filtered, so no route has to remember it. A query on a bare connection
is not, and must start from a project or another row that a session has found.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from sqlalchemy import ColumnElement, FromClause, event, select
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria
from sqlalchemy.orm.util import LoaderCriteriaOption

from curvebench_server.storage.base import Base
from curvebench_server.storage.database import Database

ALL_PROJECTS = {"all_projects": True}
"""Execution options for a query whose answer tells of no project, such as a queue's length."""


class PublicDatabase(Database):
    """For reading only."""

    def __init__(self, whole: Database, hidden: frozenset[int]) -> None:
        self.engine = whole.engine
        self._hidden = hidden

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with _PublicSession(self.engine, info={"hidden": self._hidden}) as session:
            yield session


class _PublicSession(Session):
    pass


def hides_projects(db: Session) -> bool:
    return isinstance(db, _PublicSession)


@event.listens_for(_PublicSession, "do_orm_execute")
def _filter(query: ORMExecuteState) -> None:
    if not query.execution_options.get("all_projects"):
        query.statement = query.statement.options(*_criteria(query.session.info["hidden"]))


@lru_cache(4)
def _criteria(hidden: frozenset[int]) -> list[LoaderCriteriaOption]:
    criteria = []
    for mapper in Base.registry.mappers:
        if owner := owner_of(mapper.local_table, sorted(hidden)):
            name, ids = owner
            shown = getattr(mapper.class_, name).not_in(ids)
            criteria.append(with_loader_criteria(mapper.class_, shown, include_aliases=True))
    return criteria


def owner_of(
    table: FromClause, projects: list[int]
) -> tuple[str, list[int] | ColumnElement[int]] | None:
    """Return the column that ties a table's rows to a project, and its values for these ones.

    That is the first column that can't be null and refers to a project, directly or not.
    """
    if table is Base.metadata.tables["projects"]:
        return "id", projects
    for column in table.columns:
        for parent in (key.column for key in column.foreign_keys if not column.nullable):
            if parent.table is Base.metadata.tables["projects"]:
                return column.name, projects
            if owner := owner_of(parent.table, projects):
                name, ids = owner
                rows = parent.table.alias()
                found = select(rows.c[parent.name]).where(rows.c[name].in_(ids))
                return column.name, found.scalar_subquery()
    return None
