import json
import logging
import time
from datetime import timedelta
from urllib.parse import urlencode

import pytest

from curvebench_common.git.repository import Repository
from curvebench_common.git.trees import unpack_tree
from curvebench_common.wire import Filters
from curvebench_server.application import local
from curvebench_server.github import inbox, outbox, retries
from curvebench_server.github_api import client
from curvebench_server.storage.base import now
from tests.support.github import NAME, TOKEN, WEBHOOK_SECRET, Refusal, signed
from tests.support.github_schema import conforming

DATABASES = ["sqlite"]


def test_a_webhook_is_signed_bounded_deduplicated_and_answered_at_once(scene, github):
    scene.connect(github)
    asked = len(github.requests)
    reply = github.push("main", scene.main)
    assert (reply.status_code, reply.json()) == (202, {"queued": 1})
    assert len(github.requests) == asked and scene.api.get("runs") == []

    body, headers = github.last_webhook
    assert github.deliver(body, headers).json() == {"queued": 0}
    assert github.deliver(body + b" ", headers).status_code == 401
    assert github.deliver(body, signed("push", body, "another secret")).status_code == 401
    assert github.deliver(body, {"X-GitHub-Event": "push"}).status_code == 401
    huge = b" " * (25 << 20) + body
    assert github.deliver(huge, signed("push", huge)).status_code == 413
    assert github.deliver(b"[1", signed("push", b"[1")).status_code == 422
    assert github.deliver(body, signed("ping", body)).json() == {"queued": 0}
    other = json.dumps(json.loads(body) | {"repository": {"id": 9, "full_name": NAME}}).encode()
    assert github.deliver(other, signed("push", other)).json() == {"queued": 0}
    form = urlencode({"payload": body}).encode()
    assert github.deliver(form, signed("push", form)).json() == {"queued": 1}
    scene.chores()
    assert [run["trigger"] for run in scene.api.get("runs")] == ["push"]


def test_an_app_reports_by_checks_and_renews_its_token(scene, github):
    scene.connect(github, app=True)
    github.open_pull(sha := scene.commit({"x448.c": "90000"}))
    scene.chores()
    assert github.gate(sha) == "in_progress"
    assert github.requests.count("POST /app/installations/77/access_tokens") == 1

    scene.work()
    github.tokens = {}  # they have run out
    scene.chores()
    scene.later()
    scene.chores()
    [check] = github.check_runs.values()
    assert (check["conclusion"], check["output"]["title"]) == (
        "success",
        "Pass: 1 better, 1 unchanged",
    )
    assert github.ours(1)[0].endswith(check["output"]["summary"])
    assert github.statuses == []


@pytest.mark.parametrize("event", ["check_run", "check_suite"])
def test_the_rerun_button_completes_a_verdict_and_approves_nothing(scene, github, event):
    scene.connect(github, app=True)
    scene.settle()
    github.open_pull(sha := scene.commit({"README": "more"}), fork=True, author="stranger")
    scene.chores()
    github.rerun(sha, "writer", event)
    scene.settle()
    assert (github.gate(sha), scene.runs(sha)) == ("queued", [])

    github.comment(1, f"/bench approve {sha}", "writer")
    scene.chores()
    for worker in "abc":
        scene.api.worker.claim("builds", name=worker).end("fault", "disk full").raise_for_status()
    github.rerun(sha, "triager", event)
    scene.settle()
    assert github.gate(sha) == "action_required"

    for _ in range(2):  # the second time there is nothing left to measure
        reported = len(github.check_runs)
        github.rerun(sha, "writer", event)
        scene.settle()
        assert (github.gate(sha), len(github.check_runs)) == ("success", reported + 1)
        assert [run["state"] for run in scene.runs(sha)] == ["finished", "failed"]
    assert len(github.ours(1)) == 1


def test_polling_finds_what_webhooks_would_bring(scene, github):
    github.push("stale", stale := scene.commit({"README": "old"}))
    scene.connect(github, webhook_secret=None)
    scene.settle()
    assert [run["commit"]["sha"] for run in scene.api.get("runs")] == [scene.main]

    shas = [scene.commit({"README": str(n)}) for n in range(4)]
    for sha in shas[:3]:
        github.open_pull(sha, fork=True)
    github.push("stale", shas[3])
    for words in ("Thanks.", "Try /bench", "/benchmark", f"/bench approve {shas[0]}", "/bench x"):
        github.comment(1, words, "writer")
    for _ in range(2):
        scene.later(poll=True)
        scene.settle()
    assert [github.gate(sha) for sha in shas[:3]] == ["success", "pending", "pending"]
    assert (len(scene.runs(shas[3])), scene.runs(stale)) == (1, [])
    assert len(github.ours(1)) == 2  # the report, and the reply to the wrong command


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
def test_an_outage_loses_nothing_and_doubles_nothing(scene, github, monkeypatch):
    # However slow the machine is, no pause before a retry ends until `scene.later()`.
    monkeypatch.setattr(retries, "now", lambda: now() + timedelta(hours=1))
    scene.connect(github)
    github.open_pull(sha := scene.commit({"x448.c": "200000"}))
    for _ in range(3):
        github.comment(1, "<!-- curvebench: demo -->\nA lookalike.", "stranger")
    github.outage = Refusal(503, "Unavailable")
    scene.settle()
    assert "503" in scene.api.get("projects/demo")["github"]["problem"]
    asked = len(github.requests)
    scene.chores()
    assert len(github.requests) == asked

    github.outage, github.lose_next_comment_reply = None, True
    scene.later()
    scene.chores()
    github.outage = Refusal(500)
    scene.settle()
    assert (scene.pull()["check"]["verdict"], github.gate(sha)) == ("fail", "pending")

    github.outage = None
    scene.later()
    scene.chores()
    assert github.gate(sha) == "failure"
    assert ["### Fail" in body for body in github.ours(1)] == [True]
    assert scene.api.get("projects/demo")["github"]["problem"] == ""

    github.comments.clear()  # someone deletes it
    github.push_to_pull(1, scene.commit({"README": "more"}))
    scene.settle()
    assert ["### Pass" in body for body in github.ours(1)] == [True]


def test_a_rate_limit_is_waited_out_for_as_long_as_github_says(scene, github, monkeypatch):
    scene.connect(github)
    scene.settle()
    clock = [time.time()]
    monkeypatch.setattr(client, "time", type("Clock", (), {"time": lambda: clock[0]}))
    used_up = {"x_ratelimit_remaining": "0"}
    for seconds, refusal in [
        (30, lambda: Refusal(403, retry_after="30", x_ratelimit_reset="9" * 10, **used_up)),
        (900, lambda: Refusal(403, x_ratelimit_reset=str(int(clock[0]) + 900), **used_up)),
        (60, lambda: Refusal(403, "You have exceeded a secondary rate limit.")),
        (60, lambda: Refusal(429)),
    ]:
        number = github.open_pull(scene.commit({"README": str(clock)}), fork=True)
        github.outage = refusal()
        scene.chores()
        github.outage, asked = None, len(github.requests)
        for wait, patient in [(seconds - 2, True), (3, False)]:
            clock[0] += wait
            scene.later()
            scene.chores()
            assert (len(github.requests) == asked) == patient
        assert len(github.ours(number)) == 1


def test_secrets_reach_no_reply_log_worker_or_mirror(scene, github, caplog):
    caplog.set_level(logging.DEBUG, "curvebench_server")
    api, key = scene.api, github.app_key().splitlines()[1]
    shown = []
    for link, cause in [
        (github.link(token="wrong-secret"), "Bad credentials"),
        (github.link(token="wrong-secret\nwith a line"), "one word"),
        (github.link(app=True, app_key="wrong-secret"), "not an RSA private key"),
        (github.link(app=True, token=TOKEN), "either token"),
        (github.link(repository="lab/absent"), "404"),
    ]:
        shown.append(api.admin.post("projects", json={"name": "demo", "github": link}).text)
        assert cause in shown[-1]
    anonymous = {"name": "demo", "url": f"{github.url}/git/lab/firmware.git"}
    assert "Can't read" in api.admin.post("projects", json=anonymous).text

    scene.connect(github)
    shown.append(api.admin.put("projects/demo", json={"github": github.link(app=True)}).text)
    assert api.get("projects/demo")["github"]["app"]
    github.open_pull(scene.commit({"README": "more"}))
    scene.chores()
    job = api.worker.claim("builds")
    job.request("tree", method="GET").raise_for_status()
    github.outage = Refusal(500, f"Echo of {list(github.tokens)[-1]}")
    github.change_pull(1, "edited", title="Other")
    scene.chores()
    shown += [str(job.lease), caplog.text, *(str(api.get(path)) for path in ("projects", "runs"))]
    assert "Echo of" in shown[-2]
    shown += (f.read_text(errors="replace") for f in api.server.mirrors.rglob("*") if f.is_file())
    for secret in ("wrong-secret", WEBHOOK_SECRET, key, *github.tokens):
        assert secret not in "".join(shown)


def test_up_leaves_a_connected_project_of_its_name_alone(scene, github, repository):
    scene.connect(github)
    source = local.Source("demo", Repository(repository.folder), scene.main)
    local.ensure_run(scene.api.server, source, Filters())
    urls = {project["name"]: project["url"] for project in scene.api.get("projects")}
    assert urls["demo"].startswith(github.url) and urls["demo-local"] == str(repository.folder)


def test_a_private_submodule_is_fetched_with_the_projects_token(
    scene, github, repository, tmp_path
):
    scene.connect(github)
    modules = f'[submodule "lib"]\npath = lib\nurl = {github.url}/git/lab/library.git\n'
    repository.commit({".gitmodules": modules})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{scene.main},lib")
    repository.git("commit", "--quiet", "-m", "Add a submodule")
    scene.api.start()
    tree = scene.api.worker.claim("builds").request("tree", method="GET").raise_for_status()
    unpack_tree(tree.content, tmp_path / "tree")
    assert (tmp_path / "tree/lib/x448.c").read_text() == "100000"


def test_the_fake_can_not_stray_from_the_published_schema():
    assert conforming("Status", {"state": "success"})["context"]
    with pytest.raises(AssertionError):
        conforming("PullRequest", {"head": {"commit": "abc"}})
    with pytest.raises(ValueError, match="state"):
        conforming("PullRequest", {"state": "merged"})


@pytest.mark.parametrize("app", [False, True])
def test_a_comment_that_keeps_failing_repeats_no_status_and_ends(scene, github, app, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_REFUSED_COMMENTS", 4)
    scene.connect(github, app=app)
    github.locked = True
    github.open_pull(sha := scene.commit({"README": "more"}))
    scene.settle()
    assert github.gate(sha) == "success"
    assert "locked" in scene.api.get("projects/demo")["problem"]
    asked = len(github.requests)
    for _ in range(6):
        scene.later()
        scene.chores()
    writes = [each for each in github.requests[asked:] if not each.startswith("GET")]
    assert set(writes) == {f"POST /repos/{NAME}/issues/1/comments"} and len(writes) < 5

    github.locked = False
    github.push_to_pull(1, scene.commit({"README": "other"}))
    scene.settle()
    assert "### Pass" in github.ours(1)[0]


def test_connecting_names_each_permission_that_is_missing(scene, github):
    def refusal(link, **granted):
        github.granted = {"contents": "read", "pull_requests": "read"} | granted
        reply = scene.api.admin.post("projects", json={"name": "demo", "github": link})
        assert reply.status_code == 422
        return reply.json()["detail"]

    assert "for: Commit statuses (write), Pull requests (write)." in refusal(github.link())
    assert "for: Pull requests (write)." in refusal(github.link(), statuses="write")
    app = github.link(app=True)
    assert "for: Checks (write), Issues (read)." in refusal(app, pull_requests="write")
    assert (scene.api.admin.get("projects").json(), github.statuses) == ([], [])


def test_a_renamed_repository_is_followed(scene, github):
    scene.connect(github, app=True)
    scene.settle()
    github.name = "another-lab/curves"
    github.open_pull(sha := scene.commit({"README": "more"}))
    inbox.handle_events(scene.api.server)  # before any poll, by GitHub's redirects
    assert scene.pull()["check"]["head"] == sha
    scene.settle()
    assert github.gate(sha) == "success"
    project = scene.api.get("projects/demo")
    assert (project["github"]["repository"], project["problem"]) == (github.name, "")
    assert project["url"].endswith("/another-lab/curves.git")


def test_pull_requests_from_before_the_connection_are_judged_behind_new_ones(scene, github):
    old, fork, closed, new = (scene.commit({"README": str(n)}) for n in range(4))
    for number in map(github.open_pull, (old, fork, closed), ["main"] * 3, (False, True, False)):
        github.pulls[number]["updated_at"] = "2020-01-01T00:00:00Z"
    github.pulls[3]["state"] = "closed"
    scene.connect(github)
    github.open_pull(new)
    scene.chores()
    first = [scene.api.worker.claim("builds") for _ in range(2)]
    assert scene.runs(old)[0]["state"] == "queued"
    for job in first:
        job.end("returned").raise_for_status()
    scene.settle()
    listed = {
        pull["number"]: pull["check"]["verdict"] for pull in scene.api.get("projects/demo/pulls")
    }
    assert listed == {4: "pass", 2: "needs-approval", 1: "pass"}
    assert github.gate(old) == "success"
