"""GitHub's merge queue waits for a verdict on commits of its own."""

import pytest

from tests.support.pulls import manifest

DATABASES = ["sqlite"]


@pytest.mark.parametrize("news", ["merge_group", "poll"])
def test_a_queued_commit_is_judged_however_the_news_comes(scene, github, news):
    scene.connect(
        github, app=news == "merge_group", **{"webhook_secret": None} if news == "poll" else {}
    )
    github.open_pull(sha := scene.commit({"x448.c": "90000"}))
    scene.settle()
    comments = github.ours(1)
    _, queued = github.enqueue(1, scene.main, news)
    for _ in range(2):
        scene.later(poll=news == "poll")
        scene.settle()
    assert github.gate(queued) == "success"
    assert github.ours(1) == comments
    pull = scene.pull()
    assert pull["check"]["head"] == sha
    assert [(push["head"], push["merge_queue"]) for push in pull["pushes"]] == [
        (queued, True),
        (sha, False),
    ]


def test_an_entry_answers_for_all_ahead_of_it_and_keeps_their_acceptances(scene, github):
    scene.connect(github)
    slower = scene.commit({"x448.c": "110000"})
    for sha in (
        slower,
        scene.commit({"README": "more"}),
        scene.commit({"x25519.c": "50000 wrong"}),
    ):
        github.open_pull(sha)
    github.open_pull(scene.commit({"NEWS": "more"}))
    scene.settle()
    github.comment(1, f"/bench accept {slower}", "writer")
    scene.settle()

    queued = [scene.main]
    for number in (1, 2, 3, 4):
        queued.append(github.enqueue(number, queued[-1])[1])
    scene.settle()
    assert list(map(github.gate, queued[1:])) == ["success", "success", "failure", "failure"]
    assert "accepted by github:writer" in scene.pull(2)["pushes"][0]["summary"]

    # Without the first pull request in it, an entry has none of its acceptances.
    github.open_pull(scene.commit({"x448.c": "120000"}))
    _, alone = github.enqueue(5, scene.main)
    scene.settle()
    assert github.gate(alone) == "failure"


def test_leaving_the_queue_cancels_a_run_but_being_merged_does_not(scene, github):
    scene.connect(github)
    for name in ("a", "b"):
        github.open_pull(scene.commit({name: ""}))
    scene.settle()
    first, merged = github.enqueue(1, scene.main, "push")
    second, dropped = github.enqueue(2, merged, "push")
    scene.chores()
    github.push("main", merged)
    for branch in (first, second):
        github.push(branch, None)
    scene.settle()
    assert [run["state"] for sha in (merged, dropped) for run in scene.runs(sha)] == [
        "finished",
        "cancelled",
    ]
    assert github.gate(merged) == "success"


def fail_builds_of(scene, sha):
    scene.unbuildable = sha
    scene.settle()
    scene.unbuildable = None


def test_doing_without_a_baseline_is_not_carried_to_another_base(scene, github):
    scene.connect(github)
    github.open_pull(sha := scene.commit({"x448.c": "188000"}))
    fail_builds_of(scene, scene.main)
    github.comment(1, f"/bench accept {sha}", "writer")
    scene.settle()
    assert github.gate(sha) == "success"

    github.push("main", tip := scene.commit({"README": "more"}))
    _, queued = github.enqueue(1, tip)
    fail_builds_of(scene, tip)
    assert github.gate(queued) == "error"


def test_nothing_in_common_is_carried_only_for_that_pull_request_alone(scene, github):
    github.push("main", typo := scene.commit({"curvebench.toml": "[[strategie]]"}))
    scene.connect(github)
    github.open_pull(mended := scene.commit({"curvebench.toml": manifest()}, on=typo))
    github.open_pull(scene.commit({"x448.c": "188000"}, on=typo))
    scene.settle()
    github.comment(1, f"/bench accept {mended}", "writer")
    scene.settle()
    _, alone = github.enqueue(1, typo)
    _, both = github.enqueue(2, alone)
    scene.settle()
    assert (github.gate(alone), github.gate(both)) == ("success", "error")


def test_the_rerun_button_judges_a_queued_commit_again(scene, github):
    scene.connect(github, app=True)
    github.open_pull(sha := scene.commit({"x448.c": "110000"}))
    scene.settle()
    github.comment(1, f"/bench accept {sha}", "writer")
    _, queued = github.enqueue(1, scene.main)
    fail_builds_of(scene, queued)
    for presser, gate in (("triager", "action_required"), ("writer", "success")):
        github.rerun(queued, presser)
        scene.settle()
        assert github.gate(queued) == gate
    assert len(scene.pull()["pushes"][0]["acceptances"]) == 1
