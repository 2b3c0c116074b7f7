"""Adding, correcting and removing a project."""

import pytest
from sqlalchemy import func, inspect, select

from curvebench_server.admin import removal
from curvebench_server.errors import Conflict
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.mirrors import fetch_commit, open_tree
from curvebench_server.tables import metadata
from tests.support.api import ScriptedBoard, build
from tests.support.github import NAME, TOKEN
from tests.support.pulls import manifest
from tests.support.repositories import GitRepository

DATABASES = ["sqlite"]


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_wrong_folder_or_path_is_caught_on_adding(api, repository, scheme):
    def add(name="new", **more):
        body = {"name": name, "url": f"{scheme}{repository.folder}"} | more
        reply = api.admin.post("projects", json=body).json()
        return reply.get("detail") or reply["warning"]

    assert "Nothing can be measured until" in add("early")
    assert "Check the folder" in add(manifest_folder="src")
    repository.commit({"src/bench/curvebench.toml": ""})
    assert "give 'src/bench'." in add() and "give 'src/bench'." in add(manifest_folder="src")
    assert "Can't read" in add(url=f"{scheme}{repository.folder}/src")
    assert "absolute path" in add(url="../repository")
    assert add(manifest_folder="src/bench/") == ""
    repository.git("branch", "topic", repository.commit_aside("main", {"curvebench.toml": ""}))
    assert add("on-a-branch") == ""


def test_a_correction_keeps_the_other_settings_and_the_credentials(scene, github, repository):
    def correct(project, **changes):
        return scene.api.admin.patch(f"projects/{project}", json=changes)

    repository.commit({"other/curvebench.toml": ""})
    scene.connect(github, filters={"operations": ["x448"]})
    url = f"{github.url}/git/{NAME}.git".replace("//", f"//me:{TOKEN}@")
    scene.api.admin.post("projects", json={"name": "plain", "url": url}).raise_for_status()
    for name in ("demo", "plain"):
        before = scene.api.admin.get(f"projects/{name}").json()
        assert correct(name, name="lost", manifest_folder="othre").status_code == 422
        changes = {"name": f"{name}2", "manifest_folder": "other"}
        assert correct(name, **changes).json() == before | changes | {"warning": ""}
        scene.api.start(project=f"{name}2")
    assert correct("demo2", name="plain2").status_code == 409
    assert "Can't read" in correct("demo2", github=None).text
    assert correct("demo2", github=None, url=str(repository.folder)).json()["github"] is None


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
def test_removing_a_project_leaves_nothing_of_it_and_all_of_the_others(
    scene, github, tmp_path, monkeypatch
):
    def stored():
        with api.server.database.reading() as db:
            rows = {t.name: db.scalar(select(func.count()).select_from(t)) for t in tables}
            indexes = {t.name: len(inspect(db.connection()).get_indexes(t.name)) for t in tables}
        return rows, indexes, api.server.artifacts.digests(), set(api.server.mirrors.glob("*"))

    monkeypatch.setattr(removal, "_ROWS_AT_ONCE", 3)
    api, tables = scene.api, metadata.sorted_tables
    maintainer, board = api.client("maintainer"), ScriptedBoard(api, "mega").test()
    other = GitRepository(tmp_path / "other")
    other.commit()
    api.add_project(other, "other")
    api.measured(build(), project="other")
    before, results = stored(), api.get("results", project="other")

    scene.connect(github)
    github.open_pull(slower := scene.commit({"x448.c": "200000"}))
    scene.settle()
    github.comment(1, f"/bench accept {slower}", "writer")
    github.comment(1, "/bench", "writer")
    api.admin.post(
        "bisections", json={"series": 2, "good": "main", "bad": slower}
    ).raise_for_status()
    scene.settle()
    api.admin.post(f"runs/{scene.pull()['check']['head_run']}/retry").raise_for_status()
    job = board.claim()
    assert stored()[0]["acceptances"] and stored()[2] != before[2]

    assert maintainer.delete("projects/demo").status_code == 403
    api.admin.delete("projects/demo").raise_for_status()
    assert job.request("heartbeat").status_code == 409 and board.claim() is None
    scene.settle()
    assert stored() == before and api.get("results") == results
    assert api.admin.delete("projects/demo").status_code == 404


def test_work_in_flight_does_not_clone_a_removed_project_again(api, tmp_path):
    with api.server.database.reading() as db:
        loaded = find_project(db, "demo")
    commit = fetch_commit(api.server, loaded, None).commit
    api.admin.delete("projects/demo").raise_for_status()
    other = GitRepository(tmp_path / "other")
    other.commit()
    api.add_project(other, "other")  # SQLite gives it the same id
    for late in (fetch_commit, open_tree):
        with pytest.raises(Conflict, match="has just been removed"):
            late(api.server, loaded, commit if late is open_tree else None)
    assert not list(api.server.mirrors.glob(f"{loaded.id}.*"))


def test_an_interrupted_removal_leaves_no_file_once_it_is_repeated(scene, github, monkeypatch):
    def interrupted(server, project, table, own):
        delete_rows(server, project, table, own)
        if table.name == "commits":
            raise Conflict("Try again.")

    api, delete_rows = scene.api, removal._delete_rows
    scene.connect(github)
    scene.settle()
    with monkeypatch.context() as patch:
        patch.setattr(removal, "_delete_rows", interrupted)
        assert api.admin.delete("projects/demo").status_code == 409
    assert api.server.artifacts.digests()
    api.admin.delete("projects/demo").raise_for_status()
    assert not api.server.artifacts.digests()
    assert not list(api.server.settings.data.glob("removing-*"))


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
def test_no_verdict_rests_on_the_folder_that_was_corrected(scene, github, repository):
    firmware = {"curvebench.toml": manifest("x448"), "x448.c": "100000"}
    scene.main = repository.commit({f"real/{name}": text for name, text in firmware.items()})
    scene.connect(github)
    shas = [scene.commit({"real/x448.c": code}) for code in ("1 wrong", "2 wrong", "3 wrong")]
    for sha in shas:
        github.open_pull(sha)
    shas.append(github.enqueue(1, scene.main)[1])
    scene.settle()
    assert set(map(github.gate, shas)) == {"success"}
    github.change_pull(2, "closed", state="closed")
    github.push_to_pull(3, unjudged := scene.commit({"real/x448.c": "4 wrong"}))
    scene.chores()
    shas[2] = unjudged

    scene.api.admin.patch("projects/demo", json={"manifest_folder": "real"}).raise_for_status()
    github.change_pull(2, "reopened", state="open")
    scene.settle()
    assert list(map(github.gate, shas)) == ["failure"] * 4
    assert [run["state"] for run in scene.runs(unjudged)] == ["finished", "cancelled"]


@pytest.mark.parametrize("disconnected_first", [False, True])
def test_another_repository_brings_its_own_pull_requests(
    scene, github, repository, disconnected_first
):
    def correct(**changes):
        scene.api.admin.patch("projects/demo", json=changes).raise_for_status()
        scene.settle()

    def listed():
        return sorted((p["number"], p["title"]) for p in scene.api.get("projects/demo/pulls"))

    scene.connect(github)
    for name in "ab":
        github.open_pull(scene.commit({name: ""}), title="Old")
    scene.settle()
    local = {"github": None, "url": str(repository.folder), "private": False}
    correct(**local)
    correct(github=github.link(), private=False)
    assert listed() == [(1, "Old"), (2, "Old")]
    assert scene.pull()["check"]["verdict"] == "pass"

    if disconnected_first:
        correct(**local)
    github.name, github.id, github.pulls, github.deliver = "lab/other", 7, {}, None
    github.open_pull(slower := scene.commit({"x448.c": "200000"}), title="New")
    github.pulls[1]["updated_at"] = "2020-01-01T00:00:00Z"
    correct(github=github.link(repository=github.name), private=False)
    assert listed() == [(1, "New")]
    assert [push["head"] for push in scene.pull()["pushes"]] == [slower]
    assert github.gate(slower) == "failure"
