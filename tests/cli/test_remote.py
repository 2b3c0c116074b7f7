"""What the commands make of their arguments before they ask a server."""

import pytest
from typer.testing import CliRunner

from curvebench.commands.remote import Remote, revision
from curvebench.main import app
from curvebench_common.errors import UserError
from tests.support.repositories import GitRepository

ADDRESS = {"CURVEBENCH_URL": "http://127.0.0.1:1", "CURVEBENCH_TOKEN": "token"}


def test_head_is_this_checkouts_and_never_the_servers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="in no git repository"):
        revision("HEAD")
    repository = GitRepository(tmp_path / "shallow")
    sha = repository.commit()
    monkeypatch.chdir(repository.folder)
    assert [revision(ref) for ref in ("HEAD", "main", "HEADERS")] == [sha, "main", "HEADERS"]
    with pytest.raises(UserError, match="has no such commit"):
        revision("HEAD~1")


@pytest.mark.parametrize(
    "given", ["lab/fw.c", "https://github.com/lab/fw.c/", "git@github.com:lab/fw.c.git"]
)
def test_a_repository_on_github_may_be_given_by_its_address(given, monkeypatch):
    sent = []

    def ask(_remote, _method, _path, settings):
        sent.append(settings["github"]["repository"])
        return {"name": "mine", "url": "", "github": None, "private": True, "warning": ""}

    monkeypatch.setattr(Remote, "ask", ask)
    call = ["project", "add", "mine", "--replace", "--github", given]
    CliRunner().invoke(app, call, env=ADDRESS | {"CURVEBENCH_GITHUB_TOKEN": "token"})
    assert sent == ["lab/fw.c"]
