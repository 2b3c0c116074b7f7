"""A backup is a zip file with the database, always as SQLite, and the artifacts.

So any later release can migrate it, and it restores to either kind of database. The repositories'
mirrors are left out, since the server fetches them again. So is the key to the credentials.
"""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from curvebench_common.errors import UserError
from curvebench_common.files.atomic_file import replacing
from curvebench_common.files.checked_file import digest_of
from curvebench_server.admin.copying import copy_tables, count_rows, holds_rows
from curvebench_server.admin.retention import lasting_files
from curvebench_server.projects.credentials import encrypt_stored
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.database import Database
from curvebench_server.storage.keys import Keys
from curvebench_server.storage.migrations import migrate, require_current

_DATABASE = "curvebench.sqlite"
_ARTIFACTS = "artifacts/"


@dataclass(frozen=True)
class Contents:
    rows: int
    files: int
    lost: frozenset[str] = frozenset()
    """Artifacts that were damaged, or missing though they are never pruned."""


def write_backup(database: Database, artifacts: Artifacts, file: Path) -> Contents:
    """The file appears whole or not at all, and is its owner's alone: it holds private code."""
    if os.path.lexists(file):
        raise UserError(f"{file} exists. Remove it, or choose another name.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent}. Make it, or choose another.")
    require_current(database)
    with artifacts.removal_lock(), _scratch(file.parent) as (folder, snapshot):
        # An artifact is stored before the row that names it. So the rows go first, and then all
        # the files that they name are there.
        _take_snapshot(database, snapshot)
        with snapshot.explained(), snapshot.reading() as db:
            rows, wanted = count_rows(db.connection()), lasting_files(db)
        snapshot.engine.dispose()
        with (
            replacing(file, private=True, durable=True) as output,
            ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.write(folder / _DATABASE, _DATABASE)
            packed, damaged = _pack(artifacts, archive)
    return Contents(rows, len(packed), frozenset(damaged | (wanted - packed)))


def _take_snapshot(database: Database, snapshot: Database) -> None:
    """Copy the rows of one moment, while the server goes on writing."""
    if database.engine.dialect.name == "sqlite":
        with snapshot.explained(), database.engine.connect() as source:
            source.exec_driver_sql("VACUUM INTO ?", (snapshot.engine.url.database,))
        return
    migrate(snapshot)
    with database.explained(), database.engine.connect() as source:
        source.execution_options(isolation_level="REPEATABLE READ")
        with snapshot.explained(), snapshot.writing() as target:
            copy_tables(source, target.connection())


def _pack(artifacts: Artifacts, archive: ZipFile) -> tuple[set[str], set[str]]:
    packed, damaged = set(), set()
    for digest in artifacts.digests():
        if digest_of(artifacts.path(digest)) == digest:
            archive.write(artifacts.path(digest), _ARTIFACTS + digest)
            packed.add(digest)
        else:
            damaged.add(digest)
    return packed, damaged


def restore_backup(
    file: Path, database: Database, artifacts: Artifacts, keys: Keys | None = None
) -> Contents:
    """All rows arrive in one transaction, after the files, and only in an empty database.

    With `keys`, credentials that an earlier release wrote in the clear are encrypted on the way.
    """
    in_use = UserError(
        f"The database {database.engine.url} is not empty, and has not been touched. "
        "Restore to a new one, before a server first starts on it."
    )
    with database.explained(), database.engine.connect() as connection:
        if holds_rows(connection):
            raise in_use
    with _opened(file) as archive, _scratch(artifacts.folder.parent) as (folder, snapshot):
        with archive.open(_DATABASE) as packed, (folder / _DATABASE).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        migrate(snapshot)
        if keys:
            encrypt_stored(snapshot, keys)
        migrate(database)
        names = [name for name in archive.namelist() if name.startswith(_ARTIFACTS)]
        for name in names:
            with archive.open(name) as content:
                artifacts.put_file(content)
        with snapshot.reading() as source, database.explained(), database.writing() as target:
            if holds_rows(target.connection()):
                raise in_use
            copy_tables(source.connection(), target.connection())
            return Contents(count_rows(target.connection()), len(names))


@contextmanager
def _opened(file: Path) -> Iterator[ZipFile]:
    if not file.is_file():
        raise UserError(f"There is no file {file}. Name one that `curvebench backup` wrote.")
    try:
        with ZipFile(file) as archive:
            if _DATABASE not in archive.namelist():
                raise BadZipFile(f"it holds no {_DATABASE}")
            yield archive
    except (BadZipFile, zlib.error, EOFError) as error:
        raise UserError(
            f"{file} is damaged, or is no backup of Curvebench: {error}. No row was restored."
        ) from error


@contextmanager
def _scratch(parent: Path) -> Iterator[tuple[Path, Database]]:
    """A folder, and the place for a database in it. The system's temporary one may be small."""
    with tempfile.TemporaryDirectory(dir=parent.resolve(), prefix=".curvebench-") as name:
        snapshot = Database.in_file(Path(name, _DATABASE))
        try:
            yield Path(name), snapshot
        finally:
            snapshot.engine.dispose()
