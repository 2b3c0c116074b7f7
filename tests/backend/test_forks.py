"""A fork's commit runs only once it is approved, and gets no credentials for its own submodules."""

import pytest

from curvebench_common.git.trees import unpack_tree
from curvebench_server.scheduling.models import Job
from tests.support.github import NAME, TOKEN

DATABASES = ["sqlite"]


def approve(scene, sha, number=1):
    body = {"commit": sha}
    scene.api.admin.post(f"projects/demo/pulls/{number}/approve", json=body).raise_for_status()


def trial_merge(scene, number, head):
    git = scene.repository.git
    sha = git("commit-tree", "-p", scene.main, "-p", head, "-m", "Merge", f"{head}^{{tree}}")
    git("update-ref", f"refs/pull/{number}/merge", sha)
    return sha


def test_no_name_runs_a_forks_commit_before_its_approval(scene, github):
    scene.connect(github)
    scene.api.start()
    scene.settle()
    hidden = scene.commit({"x448.c": "666"})
    head = scene.commit({"x448.c": "100001"}, on=hidden)
    github.open_pull(head, fork=True, author="stranger")
    merge = trial_merge(scene, 1, head)

    def refused(route, **body):
        reply = scene.api.admin.post(route, json=body)
        assert reply.status_code == 409, (route, body, reply.text)
        assert {run["commit"]["sha"] for run in scene.api.get("runs")} <= {scene.main, *cleared}
        return reply.json()["detail"]

    cleared = []
    assert "may be a fork's" in refused("runs", ref="refs/pull/1/head")  # no news of it yet
    scene.chores()
    for ref in ("refs/pull/1/head", "pull/1/head", head, head[:8], "refs/pull/1/merge", merge):
        assert f"approve its commit {head}" in refused("runs", ref=ref)
    refused("runs", ref="refs/pull/1/head~1")
    refused("checks", ref=head)
    refused("checks", ref="main", base=head)
    refused("checks", ref="main", into=head)
    refused("backfills", until=head)
    refused("bisections", series=1, good="main", bad=head)

    approve(scene, head)
    cleared += [head, merge]
    for ref in ("refs/pull/1/head", head, "refs/pull/1/merge"):
        scene.api.start(ref=ref)
    # An approval is of one commit's files, and not of those that led there.
    assert hidden in refused("runs", ref=hidden)
    assert hidden in refused("backfills", until=head)
    assert hidden in refused("bisections", series=1, good="main", bad=head)
    assert hidden in refused("checks", ref=head, into=head)
    git = scene.repository.git
    forged = git("commit-tree", "-p", scene.main, "-p", head, "-m", "Merge", f"{hidden}^{{tree}}")
    git("update-ref", "refs/pull/2/head", forged)
    refused("runs", ref=forged)

    github.push("main", head)
    scene.api.start(ref=hidden)


def test_a_commit_that_was_measured_on_a_branch_can_run_without_it(scene, github):
    scene.connect(github)
    github.push("topic", own := scene.commit({"x448.c": "1"}))
    scene.settle()
    github.push("topic", None)
    scene.api.start(ref=own)


def test_without_github_only_its_whole_hash_runs_a_commit_on_no_branch(scene, github):
    body = {"name": "demo", "url": f"{github.url}/git/public/firmware.git"}
    scene.api.admin.post("projects", json=body).raise_for_status()
    github.open_pull(head := scene.commit({"x448.c": "1"}), fork=True)
    for ref in ("refs/pull/1/head", head[:12]):
        refusal = scene.api.admin.post("runs", json={"ref": ref})
        assert refusal.status_code == 409 and head in refusal.text
    scene.api.start(ref=head)


def with_submodule(scene, parent, url, pin):
    """Every URL of the fake GitHub serves the same repository, so any commit can be pinned."""
    git = scene.repository.git
    sha = scene.commit({".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {url}\n'}, on=parent)
    git("read-tree", sha)
    git("update-index", "--add", "--cacheinfo", f"160000,{pin},lib")
    sha = git("commit-tree", "-p", parent, "-m", "Pin a submodule", git("write-tree"))
    git("reset", "--quiet", "--hard")
    git("update-ref", f"refs/kept/{sha}", sha)
    return sha


def tree_of(scene, sha):
    """Return the reply to the worker that builds this commit."""
    while job := scene.api.worker.claim("builds"):
        with scene.api.server.database.reading() as db:
            run = db.get_one(Job, job.lease["job_id"]).run_id
        if scene.api.admin.get(f"runs/{run}").json()["commit"]["sha"] == sha:
            return job.request("tree", method="GET")
    raise AssertionError("It has no build job.")


@pytest.mark.parametrize("credentials", ["token", "URL"])
def test_a_forks_submodule_gets_credentials_only_for_a_url_of_its_base(
    scene, github, credentials, tmp_path, monkeypatch
):
    first, host = scene.main, f"{github.url}/git"
    url = f"{host}/{NAME}.git".replace("//", f"//me:{TOKEN}@") if credentials == "URL" else None
    body = {"name": "demo", "url": url, "github": github.link()}
    scene.api.admin.post("projects", json=body).raise_for_status()
    github.push("main", base := with_submodule(scene, first, "../library.git", first))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".netrc").write_text(f"machine 127.0.0.1 login me password {TOKEN}\n")

    def pull(url, pin=first, fork=True, into="main"):
        sha = with_submodule(scene, base, url, pin)
        number = github.open_pull(sha, into, fork)
        scene.api.admin.post("runs", json={"ref": f"#{number}"})
        if fork:
            approve(scene, sha, number)
        github.git_requests.clear()
        return tree_of(scene, sha)

    def is_refused(reply):
        asked = [signed for path, signed in github.git_requests if "secret" in path]
        return reply.status_code == 502 and "only where the base" in reply.text and not any(asked)

    moved = scene.commit({"x448.c": "moved"}, on=first)
    github.push("later", moved)
    unpack_tree(pull("../library.git", moved).raise_for_status().content, tmp_path / "tree")
    assert (tmp_path / "tree/lib/x448.c").read_text() == "moved"
    assert pull(f"{host}/public/other.git").status_code == 200

    # The repository's own branch may, which leaves a mirror that the fork must not read.
    assert pull("../secret.git", fork=False).status_code == 200
    assert is_refused(pull("../secret.git", moved))
    assert is_refused(pull(f"{host}/lab/secret.git"))
    assert is_refused(pull("git@127.0.0.1:lab/secret.git"))
    nested = with_submodule(scene, first, "../secret.git", first)
    assert is_refused(pull("../library.git", nested))
    github.push("release", with_submodule(scene, first, "../secret.git", moved))
    assert pull("../secret.git", nested, into="release").status_code == 200


def test_a_private_submodule_makes_its_project_private_and_no_other_reads_it(scene, github):
    github.private = False
    scene.connect(github, private=None)
    body = {"name": "other", "url": f"{github.url}/git/public/other.git"}
    scene.api.admin.post("projects", json=body).raise_for_status()
    sha = with_submodule(scene, scene.main, f"{github.url}/git/lab/secret.git", scene.main)
    github.push("topic", sha)

    scene.api.start(project="demo", ref="topic")
    assert len(scene.api.get("projects")) == 2
    assert tree_of(scene, sha).status_code == 200
    assert "demo" not in [project["name"] for project in scene.api.get("projects")]
    scene.api.start(project="other", ref="topic")
    assert tree_of(scene, sha).status_code == 502
