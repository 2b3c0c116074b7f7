"""Removes a project with all its rows and files.

That can be millions of rows, so it takes many short transactions, between which workers go on. If
it is interrupted, what is left is a private project without a repository, to be removed again.
"""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    Column,
    ColumnElement,
    Table,
    UniqueConstraint,
    delete,
    select,
    tuple_,
    update,
)
from sqlalchemy.exc import IntegrityError

from curvebench_server.admin.retention import named_files
from curvebench_server.errors import Conflict
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.models import Project
from curvebench_server.projects.turns import alone_with_mirrors
from curvebench_server.projects.visibility import owner_of
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.scheduling.runs.lifecycle import cancel
from curvebench_server.server import Server
from curvebench_server.storage.base import now
from curvebench_server.tables import metadata

_ROWS_AT_ONCE = 5000
_PAUSE_SECONDS = 0.01
_DIGEST_LENGTH = 64

log = logging.getLogger(__name__)


def remove_project(server: Server, project: Project) -> None:
    with server.artifacts.exact_times():  # another project may be about to name one of its files
        _remove(server, project)


def _remove(server: Server, project: Project) -> None:
    with server.database.writing() as db:
        db.execute(delete(GitHubLink).filter_by(project_id=project.id))
        closed = {"url": None, "secret_url": None, "private": True}
        db.execute(update(Project).filter_by(id=project.id).values(closed))
        open_runs = select(Run).filter_by(project_id=project.id).where(Run.state.in_(OPEN_STATES))
        for run in db.scalars(open_runs).all():
            cancel(db, run, "Its project was removed.")
    # First, since a later project may get the same id, and must not find these.
    with alone_with_mirrors(project):
        for path in list(server.mirrors.glob(f"{project.id}.*")):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    began, notes = now(), server.settings.data / f"removing-{project.id}.txt"
    files = _note_files(server, notes)
    projects = metadata.tables["projects"]
    try:
        for table in reversed(metadata.sorted_tables):
            if table is not projects and (own := _own_rows(table, project)) is not None:
                _delete_rows(server, project, table, own)
        with server.database.writing() as db:
            db.execute(update(Project).filter_by(id=project.id).values(overlay=""))
        with server.artifacts.removal_lock():
            for digest in files - named_files(server):
                server.artifacts.remove_if_unused(digest, began)
        notes.unlink(missing_ok=True)
        # Last, so that there is a project to remove again for as long as anything is left.
        _delete_rows(server, project, projects, projects.c.id == project.id)
    except IntegrityError as error:
        raise Conflict(f"Something was still writing to '{project.name}'. Try again.") from error
    log.info("Project removed", extra={"project": project.name})


def _note_files(server: Server, notes: Path) -> set[str]:
    """Only rows name the files, so a second attempt needs the list that the first one made."""
    files = named_files(server)
    with notes.open("a+") as file:
        file.seek(0)
        noted = {line for line in file.read().split() if len(line) == _DIGEST_LENGTH}
        file.write("".join(f"\n{digest}" for digest in files - noted))
    return files | noted


def _own_rows(table: Table, project: Project) -> ColumnElement[bool] | None:
    owner = owner_of(table, [project.id])
    return table.c[owner[0]].in_(owner[1]) if owner else None


def _delete_rows(server: Server, project: Project, table: Table, own: ColumnElement[bool]) -> None:
    """The newest go first, since a row may refer to an older one of its table."""
    key = list(table.primary_key)
    batch = select(*key).where(own).order_by(*(part.desc() for part in key)).limit(_ROWS_AT_ONCE)
    with server.database.reading() as db:
        if not (rows := db.execute(batch).all()):
            return
    referring = [
        constraint.elements[0]
        for other in metadata.tables.values()
        for constraint in other.foreign_key_constraints
        if constraint.referred_table is table
    ]
    with _indexed(server, [reference.parent for reference in referring]):
        while rows:
            with server.database.writing() as db:
                for reference in referring:
                    column = reference.parent
                    if _own_rows(column.table, project) is None:  # such as a board's last job
                        held = column.in_(select(reference.column).where(own))
                        db.execute(update(column.table).where(held).values({column: None}))
                chosen = tuple_(*key).in_(rows) if key[1:] else key[0].in_([r[0] for r in rows])
                db.execute(delete(table).where(chosen))
            if len(rows) < _ROWS_AT_ONCE:
                return
            time.sleep(_PAUSE_SECONDS)
            with server.database.reading() as db:
                rows = db.execute(batch).all()


@contextmanager
def _indexed(server: Server, columns: list[Column[int]]) -> Iterator[None]:
    """For each row that goes, the database looks for those that refer to it. Without an index
    that reads the whole table every time, but keeping one would slow down storing results."""
    lacking = {f"removing_{c.table.name}_{c.name}": c for c in columns if not _has_index(c)}
    try:
        for name, column in lacking.items():
            where = f"{column.table.name} ({column.name})"
            with server.database.writing() as db:
                db.connection().exec_driver_sql(f"CREATE INDEX IF NOT EXISTS {name} ON {where}")
        yield
    finally:
        with server.database.writing() as db:
            for name in lacking:
                db.connection().exec_driver_sql(f"DROP INDEX IF EXISTS {name}")


def _has_index(column: Column[int]) -> bool:
    table = column.table
    unique = (each for each in table.constraints if isinstance(each, UniqueConstraint))
    indexed = [each.columns for each in (table.primary_key, *unique)]
    indexed += (index.columns for index in table.indexes)
    return any(next(iter(columns), None) is column for columns in indexed)
