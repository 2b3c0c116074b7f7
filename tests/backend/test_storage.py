import errno
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, inspect, select, text

from curvebench_common.errors import UserError
from curvebench_server.projects.models import Project
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.base import now
from curvebench_server.storage.database import Database
from curvebench_server.storage.migrations import migrate
from curvebench_server.tables import metadata
from tests.support.services import free_port


def test_the_migrations_give_the_models(database_url):
    database = Database(database_url)
    assert migrate(database)
    assert not migrate(database)
    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []
        if connection.dialect.name == "sqlite":
            assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
            assert connection.scalar(text("PRAGMA foreign_keys")) == 1


def test_a_database_from_a_newer_release_is_refused_untouched(database_url, tmp_path):
    database = Database(database_url)
    with database.engine.begin() as connection:
        connection.execute(text("CREATE TABLE alembic_version (version_num TEXT)"))
        connection.execute(text("INSERT INTO alembic_version VALUES ('9999')"))
    files = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(UserError, match="newer release"):
        migrate(database)
    assert inspect(database.engine).get_table_names() == ["alembic_version"]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == files


def test_a_postgresql_made_under_the_c_locale_keeps_any_text(postgres):
    database = Database(postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0"))
    migrate(database)
    with database.writing() as db:
        db.add(Project(name="μNaCl"))
    with database.reading() as db:
        assert db.scalar(select(Project.name)) == "μNaCl"


def test_a_failed_migration_leaves_nothing_behind(database_url):
    database = Database(database_url)
    with database.engine.begin() as connection:
        connection.execute(text("CREATE TABLE jobs (of_another_program TEXT)"))
    with pytest.raises(UserError, match="already exists"):
        migrate(database)
    assert inspect(database.engine).get_table_names() == ["jobs"]


def test_writers_of_separate_processes_take_turns(database_url):
    migrate(Database(database_url))

    def count_and_add(_):
        database = Database(database_url)  # shares no lock with the others but the database's
        for _ in range(10):
            with database.writing() as db:
                db.add(Project(name=str(db.scalar(select(func.count(Project.id))))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_and_add, range(4)))
    with Database(database_url).reading() as db:
        assert set(db.scalars(select(Project.name))) == {str(n) for n in range(40)}


def test_an_unusable_database_is_named_without_its_password():
    for url in (
        f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x",
        "mysql://me:hunter2@h/x",
        "?",
    ):
        with pytest.raises(UserError, match="DATABASE_URL") as refusal:
            migrate(Database(url))
        assert "hunter2" not in str(refusal.value)


def test_a_full_disk_leaves_no_part_of_an_artifact(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    artifacts = Artifacts(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        artifacts.put(b"contents")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    assert artifacts.get(artifacts.put(b"contents")) == b"contents"


def test_an_unreadable_artifact_counts_as_lost(tmp_path, monkeypatch):
    def unreadable(_):
        raise OSError(errno.EIO, "Input/output error")

    artifacts = Artifacts(tmp_path)
    digest = artifacts.put(b"contents")
    monkeypatch.setattr(Path, "read_bytes", unreadable)
    assert artifacts.get(digest) is None


def test_a_use_during_a_removal_keeps_even_a_young_artifact(tmp_path):
    artifacts, began = Artifacts(tmp_path), now() - timedelta(seconds=1)
    digest = artifacts.put(b"contents")
    os.utime(artifacts.path(digest), (began.timestamp() - 60,) * 2)
    with artifacts.exact_times():
        artifacts.put(b"contents")
        assert not artifacts.remove_if_unused(digest, began)
