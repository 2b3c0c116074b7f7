from datetime import datetime, timedelta

import pytest

from curvebench_server.scheduling.sweeper import Sweeper
from curvebench_server.storage import base
from tests.support.api import Api
from tests.support.github import FakeGitHub
from tests.support.pulls import Scene
from tests.support.repositories import GitRepository
from tests.support.services import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(request, tmp_path):
    """An empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/curvebench.sqlite"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def repository(tmp_path):
    repository = GitRepository(tmp_path / "repository")
    repository.commit({"README": "one"}, "First")
    return repository


@pytest.fixture
def api(database_url, tmp_path, repository):
    """A server with the project `demo`."""
    api = Api(tmp_path / "data", database_url)
    api.add_project(repository)
    yield api
    api.server.database.engine.dispose()


@pytest.fixture
def let_pass(api, monkeypatch):
    """Move the server's clock on by some seconds, and sweep. Boards that are given stay online."""
    ahead = timedelta()

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + ahead

    def let_pass(seconds, *boards):
        nonlocal ahead
        ahead += timedelta(seconds=seconds)
        for board in boards:
            board.check_in()
        Sweeper(api.server).sweep()

    monkeypatch.setattr(base, "datetime", Later)
    return let_pass


@pytest.fixture
def github(repository):
    with FakeGitHub(repository) as fake:
        yield fake


@pytest.fixture
def scene(database_url, tmp_path, repository, github):
    """A server without a project yet, whose GitHub is the fake one."""
    api = Api(tmp_path / "data", database_url, github_api_url=github.url)
    yield Scene(api, repository)
    api.server.database.engine.dispose()


def pytest_generate_tests(metafunc):
    """Run a test on both databases, unless it chooses, or its module sets DATABASES."""
    chosen = any(
        "database_url" in m.args[0] for m in metafunc.definition.iter_markers("parametrize")
    )
    if "database_url" in metafunc.fixturenames and not chosen:
        databases = getattr(metafunc.module, "DATABASES", ["sqlite", "postgresql"])
        metafunc.parametrize("database_url", databases, indirect=True)
