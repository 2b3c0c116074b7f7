import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone
from zipfile import ZipFile

import pytest
from sqlalchemy import JSON, BigInteger, Boolean, Integer, event, insert, select

from curvebench_common.errors import UserError
from curvebench_server.admin import copying
from curvebench_server.admin.backup import restore_backup, write_backup
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.base import AnyText, UtcTime
from curvebench_server.storage.database import Database
from curvebench_server.storage.migrations import migrate
from curvebench_server.tables import metadata
from tests.support.api import Api, build
from tests.support.projects import curvebench

IDS = (3, 70, 2**20)


def made_up(column, row):
    """A value that is awkward for its type. The middle row leaves empty whatever it may."""
    if column.nullable and row == 1:
        return None
    if column.foreign_keys and column.references(next(iter(column.table.primary_key))):
        return IDS[0]
    if column.foreign_keys or (column.primary_key and isinstance(column.type, Integer)):
        return IDS[row]
    zone = timezone(timedelta(hours=5, minutes=45))
    values = {
        BigInteger: 2**63 - 1 - row,
        Integer: 1 - row,
        Boolean: row == 0,
        AnyText: f"{column.name} {row} 'θ' \\N\t\"😀\"\r\n%s",
        UtcTime: datetime(1969 + 500 * row, 12, 31, 23, 59, 59, 999_999, zone),
        JSON: {"z": [row, None, 0.1, 2**64], "a": "θ\0"},
    }
    return values[type(column.type)]


def rows_of(database):
    with database.reading() as db:
        return {
            table.name: db.execute(select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
        }


def files_of(artifacts):
    files = (path for path in artifacts.folder.rglob("*") if path.is_file())
    return {path.relative_to(artifacts.folder): path.read_bytes() for path in files}


def empty_installation(folder, url=None):
    folder.mkdir()
    return Database(url or f"sqlite:///{folder}/curvebench.sqlite"), Artifacts(folder / "artifacts")


@pytest.fixture
def on_sqlite(tmp_path, repository):
    api = Api(tmp_path / "old")
    api.add_project(repository)
    api.measured(build(log="a warning"))
    return api


@pytest.mark.parametrize("to", ["sqlite", "postgresql"])
def test_every_row_and_artifact_survives(database_url, to, postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_BATCH_ROWS", 2)
    database, artifacts = empty_installation(tmp_path / "old", database_url)
    migrate(database)
    with database.writing() as db:
        for table in metadata.sorted_tables:
            for row in range(len(IDS)):
                db.execute(insert(table), {c.name: made_up(c, row) for c in table.columns})
    for data in (b"", b"\r\n\0", bytes(range(256)) * 999):
        artifacts.put(data)

    written = write_backup(database, artifacts, tmp_path / "backup.zip")
    url = postgres.new_database() if to == "postgresql" else None
    new_database, new_artifacts = empty_installation(tmp_path / "new", url)
    restored = restore_backup(tmp_path / "backup.zip", new_database, new_artifacts)

    assert written.rows == restored.rows == len(IDS) * len(metadata.tables)
    assert written.files == restored.files == 3
    assert rows_of(new_database) == rows_of(database)
    assert files_of(new_artifacts) == files_of(artifacts)
    assert (tmp_path / "backup.zip").stat().st_mode & 0o777 == 0o600
    with new_database.writing() as db:
        for table in reversed(metadata.sorted_tables):
            if (key := table.autoincrement_column) is not None:
                row = {c.name: made_up(c, 0) for c in table.columns if c is not key}
                row |= {c.name: "new" for c in table.columns if isinstance(c.type, AnyText)}
                row |= {name: IDS[1] for name in ("number", "series_id") if name in row}
                assert db.scalar(insert(table).values(row).returning(key)) == IDS[-1] + 1


def test_a_backup_is_one_moment_of_a_busy_server_and_its_run_goes_on(api, postgres, tmp_path):
    api.measured(build())
    open_run = api.start()
    api.worker.build(build(code="changed"))
    server, meanwhile = api.server, []
    before = rows_of(server.database)

    @event.listens_for(server.database.engine, "after_cursor_execute")
    def finish_it_during_the_backup(_connection, _cursor, statement, *_):
        copying_has_begun = statement.startswith("VACUUM") or "FROM projects ORDER" in statement
        if copying_has_begun and not meanwhile:
            meanwhile.append(True)
            api.worker.claim("simulators").post_result().raise_for_status()

    assert not write_backup(server.database, server.artifacts, tmp_path / "backup.zip").lost
    assert api.get(f"runs/{open_run}")["state"] == "finished"

    url = postgres.new_database()
    database, artifacts = empty_installation(tmp_path / "new", url)
    restore_backup(tmp_path / "backup.zip", database, artifacts)
    assert rows_of(database) == before
    moved = Api(tmp_path / "new", url)
    moved.worker.claim("simulators").post_result().raise_for_status()
    assert moved.visitor.get("results.csv").text == api.visitor.get("results.csv").text
    assert moved.visitor.get("entries/1/elf").content == build()[1]
    old_token = api.admin.headers["Authorization"]
    moved.visitor.post("runs", json={}, headers={"Authorization": old_token}).raise_for_status()
    assert moved.worker.claim("builds").request("tree", method="GET").status_code == 200


def test_nothing_is_overwritten(on_sqlite, tmp_path):
    server, file = on_sqlite.server, tmp_path / "backup.zip"
    write_backup(server.database, server.artifacts, file)
    on_sqlite.start()
    rows, contents = rows_of(server.database), file.read_bytes()
    with pytest.raises(UserError, match="exists"):
        write_backup(server.database, server.artifacts, file)
    with pytest.raises(UserError, match="not empty"):
        restore_backup(file, server.database, server.artifacts)
    assert (rows_of(server.database), file.read_bytes()) == (rows, contents)


def test_a_damaged_or_newer_backup_restores_no_row(on_sqlite, postgres, tmp_path):
    api = on_sqlite
    good, bad = tmp_path / "good.zip", tmp_path / "bad.zip"
    write_backup(api.server.database, api.server.artifacts, good)
    database, artifacts = empty_installation(tmp_path / "new", postgres.new_database())

    def refused(cause):
        with pytest.raises(UserError, match=cause):
            restore_backup(bad, database, artifacts)
        with database.engine.connect() as connection:
            assert not copying.holds_rows(connection)

    def altered(statement):
        with ZipFile(good) as archive:
            file = archive.extract("curvebench.sqlite", tmp_path / "unpacked")
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.execute(statement)
        with ZipFile(bad, "w") as archive:
            archive.write(file, "curvebench.sqlite")

    refused("no file")
    data = bytearray(good.read_bytes())
    bad.write_bytes(data[:-100])
    refused("damaged")
    with ZipFile(good) as archive:
        data[archive.start_dir - archive.infolist()[-1].compress_size + 1] ^= 0x10  # an artifact
    bad.write_bytes(data)
    refused("damaged")
    altered("UPDATE alembic_version SET version_num = '9999'")
    refused("newer release")
    altered("UPDATE entries SET build_id = 99")
    refused("foreign key")
    assert restore_backup(good, database, artifacts).rows


def test_a_newer_database_is_not_backed_up_in_part(tmp_path):
    database, artifacts = empty_installation(tmp_path / "old")
    migrate(database)
    with database.writing() as db:
        db.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer release"):
        write_backup(database, artifacts, tmp_path / "backup.zip")
    assert not (tmp_path / "backup.zip").exists()


def test_the_commands_move_an_installation_to_postgresql(on_sqlite, postgres, tmp_path):
    api, url = on_sqlite, postgres.new_database()
    (tmp_path / "url").write_text(f"{url}\n")
    local = {"cwd": tmp_path, "DATABASE_URL": ""}

    done = curvebench("backup", "one.zip", "--data", "old", **local)
    assert done.returncode == 0, done.stderr
    done = curvebench("restore", "one.zip", "--data", "new", **local, DATABASE_URL_FILE="url")
    assert done.returncode == 0, done.stderr
    assert rows_of(Database(url)) == rows_of(api.server.database)
    assert files_of(Artifacts(tmp_path / "new/artifacts")) == files_of(api.server.artifacts)

    shutil.rmtree(tmp_path / "new/artifacts")
    done = curvebench("backup", "two.zip", "--data", "new", cwd=tmp_path, DATABASE_URL=url)
    assert done.returncode == 1 and "lacks 1 that are damaged or missing" in done.stderr


def test_a_damaged_artifact_is_reported_and_left_out(tmp_path):
    database, artifacts = empty_installation(tmp_path / "old")
    migrate(database)
    artifacts.put(b"sound")
    rotten = artifacts.put(b"rotten")
    artifacts.path(rotten).write_bytes(b"rOtten")
    held = write_backup(database, artifacts, tmp_path / "backup.zip")
    assert (held.files, held.lost) == (1, {rotten})
