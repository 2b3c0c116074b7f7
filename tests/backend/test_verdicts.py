"""Nothing unjudged is green, on GitHub and on the Compare page alike."""

import pytest
from sqlalchemy import update

from curvebench_server.results.runs import Run
from tests.support.api import ScriptedBoard, measurement
from tests.support.pulls import manifest

DATABASES = ["sqlite"]
TWO_CHIPS = manifest("x448").replace('["atmega2560"]', '["atmega2560", "msp430f1611"]')


@pytest.fixture(autouse=True)
def connected(scene, github):
    scene.connect(github)


def verdicts(scene, github, sha, number=1):
    """Return GitHub's status, the verdict on the check's page, and that on the Compare page."""
    scene.settle()
    check = scene.pull(number)["check"]
    of_check = scene.api.get(f"checks/{check['id']}/comparison")
    assert of_check["summary"] == check["summary"]
    plain = scene.api.get("comparison", base=check["base"], head=sha)
    return github.gate(sha), of_check["verdict"], plain["verdict"]


PASS, FAIL = ("success", "pass", "pass"), ("failure", "fail", "fail")
INCOMPLETE = ("error", "incomplete", "incomplete")


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
def test_a_writer_accepts_one_commits_changes(scene, github):
    github.open_pull(sha := scene.commit({"x448.c": "200000"}))
    assert verdicts(scene, github, sha) == FAIL
    assert f"/bench accept {sha}" in github.ours(1)[0]

    github.comment(1, f"/bench accept {sha}", "triager")
    github.comment(1, f"/bench accept {sha[:12]}", "writer")
    github.comment(1, "/bench accept", "writer")
    assert verdicts(scene, github, sha) == FAIL

    github.comment(1, f"/bench accept {sha}", "writer")
    assert verdicts(scene, github, sha) == PASS
    report = github.ours(1)[0]
    assert "### Pass: 1 worse, 1 unchanged; accepted by `github:writer`" in report
    assert "**Accepted by** `github:writer`" in report and "from 100,000 to 200,000" in report

    github.push_to_pull(1, later := scene.commit({"README": "more"}, on=sha))
    assert verdicts(scene, github, later) == FAIL
    accept = f"checks/{scene.pull()['check']['id']}/accept"
    assert scene.api.visitor.post(accept).status_code == 401
    scene.api.client("maintainer").post(accept).raise_for_status()
    assert verdicts(scene, github, later) == PASS
    assert scene.api.admin.post(accept).status_code == 409


def test_a_wrong_answer_can_not_be_accepted(scene, github):
    github.open_pull(sha := scene.commit({"x448.c": "1000 wrong", "x25519.c": "90000"}))
    scene.settle()
    assert "/bench accept" not in github.ours(1)[0]
    github.comment(1, f"/bench accept {sha}", "writer")
    scene.api.admin.post("checks", json={"ref": sha, "accept": True}).raise_for_status()
    assert verdicts(scene, github, sha) == FAIL
    assert "can't be accepted" in github.ours(1)[-1]


def test_an_acceptance_does_not_cover_what_a_board_finds_later(scene, github):
    board = ScriptedBoard(scene.api, "mega").test()
    github.open_pull(sha := scene.commit({"x448.c": "200000"}))
    scene.api.admin.post("checks", json={"ref": sha, "accept": True}).raise_for_status()
    assert verdicts(scene, github, sha) == PASS

    github.comment(1, "/bench", "writer")
    scene.settle()
    while job := board.claim():
        timing = "leaks" if job.cycles == 200_000 else "constant-cycles"
        job.post_result(measurement(method="board", cycles=job.cycles, timing=timing))
    assert verdicts(scene, github, sha) == FAIL
    shown = scene.api.get(f"checks/{scene.pull()['check']['id']}/comparison")
    assert shown["changes"][0]["failures"] == ["timing went from constant-cycles to leaks"]


def test_what_is_broken_on_both_sides_is_named_first_and_something_must_pass(scene, github):
    github.push("main", base := scene.commit({"x25519.c": "1000 wrong"}))
    github.open_pull(sha := scene.commit({"README": "more"}, on=base))
    assert verdicts(scene, github, sha) == PASS
    named = (
        "Pass: 1 still broken, 1 unchanged; broken on both sides: x25519 (portable) on atmega2560"
    )
    assert scene.pull()["check"]["summary"] == named
    assert scene.api.get("comparison", base=base, head=sha)["summary"] == named

    github.push("main", base := scene.commit({"x448.c": "syntax error"}, on=base))
    github.open_pull(sha := scene.commit({"README": "more"}, on=base))
    assert verdicts(scene, github, sha, 2) == FAIL
    assert "### Fail: no benchmark passes (2 still broken)" in github.ours(2)[0]


def test_retooled_figures_get_no_verdict_until_a_retry_measures_both_alike(scene, github):
    github.open_pull(sha := scene.commit({"x448.c": "200000"}))
    scene.toolchain_for = {
        scene.main: "cc 2"
    }  # its builds go to a worker that is not like the rest
    assert verdicts(scene, github, sha) == INCOMPLETE
    assert "different tools" in github.ours(1)[0]

    scene.toolchain_for = {}
    scene.api.admin.post(f"runs/{scene.pull()['check']['base_run']}/retry").raise_for_status()
    assert verdicts(scene, github, sha) == FAIL


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_a_boards_finding_stays_until_it_has_measured_again(scene, github, ending):
    def bench(words, *boards, wrong=False):
        github.comment(1, f"/bench {words}", "writer")
        scene.settle()
        for board in boards:
            board.check_in()
            while job := board.claim():
                status = "wrong" if wrong and job.cycles == 100_001 else "pass"
                job.post_result(measurement(method="board", status=status)).raise_for_status()

    github.push("main", base := scene.commit({"curvebench.toml": TWO_CHIPS}))
    github.open_pull(sha := scene.commit({"x448.c": "100001"}, on=base))
    mega = ScriptedBoard(scene.api, "mega").test()
    away = ScriptedBoard(scene.api, "telos", "msp430f1611").test()
    bench("", mega, wrong=True)
    if ending == "cancelled":
        for run in ("base_board_run", "head_board_run"):
            scene.api.admin.post(f"runs/{scene.pull()['check'][run]}/cancel").raise_for_status()
    while job := away.claim():
        job.end("refused", "no answer").raise_for_status()
    assert verdicts(scene, github, sha) == FAIL

    bench("msp430f1611")
    assert verdicts(scene, github, sha) == FAIL
    bench("msp430f1611", away, mega, wrong=True)
    assert verdicts(scene, github, sha) == FAIL
    bench("atmega2560", away, mega)
    assert verdicts(scene, github, sha) == PASS


def test_what_a_later_run_finds_takes_a_pass_back(scene, github):
    board = ScriptedBoard(scene.api, "mega").test()
    github.open_pull(sha := scene.commit({"x448.c": "100001"}))
    assert verdicts(scene, github, sha) == PASS
    scene.api.start(ref="#1", operations=["x448"], boards=["atmega2560"], simulators=False)
    scene.settle()
    board.measure(status="wrong")
    assert verdicts(scene, github, sha) == FAIL

    github.push_to_pull(1, same_image := scene.commit({"README": "more"}, on=sha))
    assert verdicts(scene, github, same_image)[:2] == FAIL[:2]


def test_a_thorough_runs_finding_fails_a_head_and_spares_no_base_its_comparison(scene, github):
    def thorough(ref, **found):
        scene.api.start(ref=ref, operations=["x448"], thorough=True)
        scene._build(scene.api.worker.claim("builds"))
        scene.api.worker.claim("simulators").post_result(measurement(cycles=100_001, **found))

    github.open_pull(sha := scene.commit({"x448.c": "100001"}))
    assert verdicts(scene, github, sha) == PASS
    thorough(sha, timing="leaks")
    assert verdicts(scene, github, sha) == FAIL

    thorough("main", status="wrong")
    github.open_pull(slow := scene.commit({"x448.c": "900000"}))
    assert verdicts(scene, github, slow, 2)[:2] == FAIL[:2]


def test_a_filter_that_only_the_head_matches_leaves_the_rest_compared(scene, github):
    files = {"curvebench.toml": manifest("x448", "x448.base"), "x448.base.c": "900"}
    github.push("topic", sha := scene.commit(files | {"x448.c": "200000"}))
    body = {"ref": sha, "operations": ["x448", "x448.base"]}
    check = scene.api.admin.post("checks", json=body).raise_for_status().json()["id"]
    scene.settle()
    summary = scene.api.get(f"checks/{check}")["summary"]
    assert summary == "Fail: 1 benchmark fails (1 worse, 1 added)"


def test_a_run_of_the_last_release_is_no_baseline(scene, github):
    github.push("topic", sha := scene.commit({"README": "more"}))
    old = scene.api.start()
    scene.settle()
    with scene.api.server.database.writing() as db:
        db.execute(update(Run).values(outdated=True))
    assert scene.api.get("comparison", base=scene.main, head=sha)["verdict"] == "incomplete"
    github.open_pull(sha)
    assert verdicts(scene, github, sha) == PASS
    assert scene.pull()["check"]["base_run"] > old


def test_sides_with_nothing_in_common_do_not_pass(scene, github):
    sha = scene.commit({"x448.c": "200000"})
    scene.repository.git("branch", "topic", sha)
    github.push("other", other := scene.commit({"README": "more"}))
    scene.api.start(ref=sha, operations=["x448"])
    scene.api.start(ref=other, operations=["x25519"])
    scene.work()
    assert scene.api.get("comparison", base=other, head=sha)["verdict"] == "incomplete"

    github.push("main", typo := scene.commit({"curvebench.toml": "[[strategie]]"}))
    github.open_pull(mended := scene.commit({"curvebench.toml": manifest()}, on=typo))
    assert verdicts(scene, github, mended) == INCOMPLETE
    github.comment(1, f"/bench accept {mended}", "writer")
    assert verdicts(scene, github, mended) == PASS
