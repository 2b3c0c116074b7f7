import pytest

from tests.support.api import ScriptedBoard
from tests.support.pulls import budget, manifest

DATABASES = ["sqlite"]


@pytest.fixture(autouse=True)
def connected(scene, github):
    scene.connect(github)


def test_each_push_is_judged_against_the_merge_base_in_one_comment(scene, github):
    slower = scene.commit({"x448.c": "101000"})
    moved_on = scene.commit({"x448.c": "200000"})
    github.push("main", moved_on)
    github.open_pull(slower)
    scene.chores()
    assert github.gate(slower) == "pending"
    scene.settle()

    assert scene.pull()["check"]["base"] == scene.main
    assert github.gate(slower) == "failure"
    [comment] = github.ours(1)
    assert comment.splitlines()[1] == "### Fail: 1 benchmark fails (1 worse, 1 unchanged)"
    assert "101,000 (+1,000, +1.00%)" in comment
    assert "`fp_mul` +1,000 cycles" in comment and "ladder" not in comment
    sides = f"base={scene.main}&head={slower}&check={scene.pull()['check']['id']}"
    assert f"http://testserver/compare?project=demo&{sides}" in comment
    [run] = scene.runs(slower)  # the push to its branch and the pull request share one
    assert (run["pull_request"], run["started_by"]) == (1, "github:writer")

    docs = scene.commit({"README": "more"}, on=slower)
    github.push_to_pull(1, docs)
    scene.settle()
    assert github.gate(docs) == "failure"

    rebased = scene.commit({"x448.c": "200100"}, on=moved_on)
    github.push_to_pull(1, rebased)
    scene.settle()
    assert (github.gate(rebased), github.gate(slower)) == ("success", "failure")
    [comment] = github.ours(1)
    assert "### Pass: 1 worse, 1 unchanged" in comment
    assert len(scene.api.get("results", commit=slower)) == 2


def test_a_newer_push_or_closing_cancels_the_run_but_not_the_history(scene, github):
    first, second = (scene.commit({"x448.c": cycles}) for cycles in ("1000", "2000"))
    on_main = [scene.commit({"README": "a"})]
    on_main.append(scene.commit({"README": "b"}, on=on_main[0]))
    github.open_pull(first)
    github.push("main", on_main[0])
    scene.chores()
    github.push_to_pull(1, second)
    github.push("main", on_main[1])
    scene.chores()
    assert [run["state"] for run in scene.runs(first)] == ["cancelled"]
    assert github.gate(first) == "error"

    github.change_pull(1, "closed", state="closed")
    github.push("topic-1", None)
    scene.settle()
    assert [run["state"] for run in scene.runs(second)] == ["cancelled"]
    assert {scene.runs(sha)[0]["state"] for sha in (scene.main, *on_main)} == {"finished"}
    assert scene.api.admin.post("projects/demo/pulls/1/boards", json={}).status_code == 409

    github.change_pull(1, "reopened", state="open")
    scene.settle()
    assert github.gate(second) == "success"


def test_a_narrow_check_uses_a_wider_baseline_only_once_that_has_ended(scene):
    def check(cycles):
        scene.repository.git("branch", "--force", "topic", scene.commit({"x448.c": cycles}))
        body = {"ref": "topic", "operations": ["x448"]}
        number = scene.api.admin.post("checks", json=body).raise_for_status().json()["id"]
        scene.settle()
        return scene.api.get(f"checks/{number}")

    wide = scene.api.start()
    assert scene.api.worker.claim("builds")  # and it never ends
    assert check("200000")["verdict"] == "fail"
    assert scene.api.get(f"runs/{wide}")["state"] == "running"

    wide = scene.api.start()
    scene.settle()
    assert check("90000")["base_run"] == wide


def test_a_fork_runs_only_the_very_commit_that_a_writer_approved(scene, github):
    reviewed, slipped_in = (scene.commit({"x448.c": cycles}) for cycles in ("1000", "2000"))
    ScriptedBoard(scene.api, "mega")
    github.open_pull(reviewed, fork=True, author="stranger")
    scene.settle()
    assert f"/bench approve {reviewed}" in github.ours(1)[0]

    for someone in ("stranger", "triager", "nobody"):
        github.comment(1, f"/bench approve {reviewed}", someone)
    github.comment(1, "/bench", "writer")
    github.comment(1, f"/bench approve {reviewed[:12]}", "writer")
    github.label(1, "bench", "writer")
    scene.settle()
    assert scene.api.admin.post("runs", json={"ref": "#1"}).status_code == 409
    assert scene.api.admin.post("projects/demo/pulls/1/boards", json={}).status_code == 409
    assert sum("Only people with write permission" in body for body in github.ours(1)) == 1

    github.comment(1, f"/bench approve {reviewed}", "writer")
    github.push_to_pull(1, slipped_in)
    scene.settle()
    assert f"The newest commit of #1 is {slipped_in}" in github.ours(1)[-1]
    assert scene.runs(reviewed) == scene.runs(slipped_in) == []
    assert github.gate(slipped_in) == "pending"

    github.change_pull(1, "unlabeled", labels=[])
    github.comment(1, f"/bench approve {slipped_in}\r\nLooks safe.", "owner")
    scene.settle()
    assert github.gate(slipped_in) == "success"
    assert scene.pull()["check"]["approved_by"] == "github:owner"
    assert scene.runs(slipped_in)[0]["started_by"] == "github:owner"

    later = scene.commit({"README": "more"}, on=slipped_in)
    github.push_to_pull(1, later)
    scene.settle()
    assert (scene.pull()["check"]["verdict"], scene.runs(later)) == ("needs-approval", [])
    approve = scene.api.client("maintainer").post
    assert approve("projects/demo/pulls/1/approve", json={"commit": slipped_in}).status_code == 409
    approve("projects/demo/pulls/1/approve", json={"commit": later}).raise_for_status()
    scene.settle()
    assert github.gate(later) == "success"
    assert scene.api.admin.post("runs", json={"ref": "#1"}).json()["commit"]["sha"] == later


def test_a_pull_request_can_not_relax_its_own_gate(scene, github):
    lax = "[thresholds]\ncycles_percent = 50\n"
    old = scene.commit({"curvebench.toml": manifest(more=lax)})
    strict = manifest(more="[thresholds]\ncycles_percent = 5\n" + budget("x25519", 50_500))
    tip = scene.commit({"curvebench.toml": strict}, on=old)
    github.push("main", tip)
    raised = manifest(more=lax + budget("x25519", 90_000))
    for files, on, reason in [
        ({"x448.c": "104000"}, tip, None),
        ({"x448.c": "110000", "curvebench.toml": raised}, tip, "by more than 5%"),
        ({"x25519.c": "51000", "curvebench.toml": raised}, tip, "over its budget of 50,500"),
        ({"curvebench.toml": manifest("x448")}, tip, "it was removed"),
        # Branching off from before the gate was tightened doesn't help either.
        ({"x448.c": "110000"}, old, "by more than 5%"),
        ({"x25519.c": "51000"}, old, "over its budget of 50,500"),
    ]:
        sha = scene.commit(files, on)
        number = github.open_pull(sha)
        scene.settle()
        assert github.gate(sha) == ("failure" if reason else "success")
        assert (reason or "### Pass") in github.ours(number)[0]
        shown = scene.api.get(f"checks/{scene.pull(number)['check']['id']}/comparison")
        assert shown["verdict"] == ("fail" if reason else "pass")
        assert shown["thresholds"]["cycles_percent"] == 5
        [change] = (c for c in shown["changes"] if (reason or "") in " ".join(c["failures"]))
        named = {series["id"]: series["operation"] for series in scene.api.get("series")}
        assert named[change["series"]] == change["operation"]
    assert scene.api.get("comparison", base=old, head=sha)["verdict"] == "pass"
    shown = scene.api.get("comparison", base=tip, head=sha)
    assert shown["thresholds"]["cycles_percent"] == 5


def test_a_verdict_against_another_branch_does_not_pass_for_the_main_one(scene, github):
    slow = scene.commit({"x448.c": "200000"})
    github.push("lax", slow)
    sha = scene.commit({"README": "more"}, on=slow)
    github.open_pull(sha)
    github.open_pull(sha, base="lax")
    scene.settle()
    assert github.gate(sha) == "failure"
    assert github.gate(sha, "curvebench/demo (into lax)") == "success"


def test_wrong_results_leaks_additions_and_removals_are_reported(scene, github):
    files = {"x448.c": "100000 leaks", "x448.base.c": "900 wrong"}
    sha = scene.commit(files | {"curvebench.toml": manifest("x448", "x448.base")})
    github.open_pull(sha)
    scene.settle()
    [comment] = github.ours(1)
    assert "### Fail: 3 benchmarks fail (1 worse, 1 removed, 1 added)" in comment
    assert "timing went from constant to leaks" in comment
    assert "| **removed, fails** | `atmega2560` | `x25519` |" in comment


def test_a_missing_manifest_fails_a_head_and_empties_a_baseline(scene, github):
    without = scene.commit({"curvebench.toml": None})
    github.open_pull(without)
    scene.settle()
    assert github.gate(without) == "failure"
    assert "This commit has no curvebench.toml" in github.ours(1)[0]
    shown = scene.api.get(f"checks/{scene.pull()['check']['id']}/comparison")
    assert (shown["verdict"], shown["changes"]) == ("fail", [])

    github.push("main", without)
    restored = scene.commit({"curvebench.toml": manifest()}, on=without)
    github.open_pull(restored)
    scene.settle()
    assert "### Pass: 2 added" in github.ours(2)[0]
    assert "There is no baseline" in github.ours(2)[0]


def test_a_new_toolchain_is_not_blamed_on_a_commit_and_hides_none(scene, github):
    scene.settle()
    scene.toolchain = "cc 2"
    docs, slower = scene.commit({"README": "more"}), scene.commit({"x448.c": "100500"})
    github.open_pull(docs)
    github.open_pull(slower)
    scene.settle()
    assert "### Pass: 2 unchanged" in github.ours(1)[0]
    assert "101,500 (+500, +0.50%)" in github.ours(2)[0]
    assert github.gate(slower) == "failure"


def test_a_bench_fault_passes_no_gate_and_a_retry_completes_the_verdict(scene, github):
    sha = scene.commit({"README": "more"})
    scene.settle()
    github.open_pull(sha)
    scene.chores()
    for worker in "abc":
        scene.api.worker.claim("builds", name=worker).end("fault", "disk full").raise_for_status()
    scene.chores()
    assert github.gate(sha) == "error"
    assert "### Incomplete: 2 unjudged" in github.ours(1)[0] and "disk full" in github.ours(1)[0]

    scene.api.admin.post(f"runs/{scene.runs(sha)[0]['id']}/retry").raise_for_status()
    scene.settle()
    assert github.gate(sha) == "success"


def test_bench_adds_the_boards_which_are_judged_against_their_own_spread(scene, github):
    github.push("main", base := scene.commit({"curvebench.toml": manifest("x448")}))
    github.open_pull(sha := scene.commit({"x448.c": "100001"}, on=base))
    github.comment(1, "/bench", "writer")
    scene.settle()
    assert "No board has joined" in github.ours(1)[0]

    board = ScriptedBoard(scene.api, "mega").test()
    github.comment(1, "/bench atmega256 @all", "writer")
    scene.settle()
    assert "There is no board for 'atmega256'. Boards: atmega2560." in github.ours(1)[-1]
    assert github.gate(sha) == "success"

    def bench(meanwhile, *counts):
        github.comment(1, "/bench atmega*", "writer")
        scene.settle()
        assert github.gate(sha) == meanwhile
        assert "The boards are still at work" in github.ours(1)[1]
        for cycles in counts:
            board.measure(cycles=cycles)
        scene.settle()
        return github.gate(sha)

    assert bench("pending", 100_000, 100_300) == "failure"
    assert "board `mega` | 100,300 (+300, +0.30%)" in github.ours(1)[1]
    assert bench("failure", 99_600, 99_900) == "success"  # each image has now varied by 400
    assert scene.runs(sha)[0]["started_by"] == "github:writer"


def test_a_writers_label_starts_the_boards_for_every_push(scene, github):
    ScriptedBoard(scene.api, "mega")
    github.open_pull(first := scene.commit({"README": "a"}))
    for name, by in [("docs", "writer"), ("bench", "triager")]:
        github.label(1, name, by)
        scene.chores()
    assert scene.pull()["check"]["head_board_run"] is None

    github.label(1, "bench", "owner")
    scene.chores()
    github.push_to_pull(1, second := scene.commit({"README": "b"}))
    scene.chores()
    for sha, state in [(first, "cancelled"), (second, "queued")]:
        [run] = [run for run in scene.runs(sha) if run["boards"]]
        assert (run["boards"], run["started_by"]) == (["atmega2560"], "github:owner")
        assert run["state"] == state


def test_a_comment_offers_the_boards_while_there_are_any_to_ask_for(scene, github):
    def offered(number):
        scene.settle()
        return "comment `/bench`" in github.ours(number)[0]

    assert not offered(github.open_pull(scene.commit({"README": "a"})))
    ScriptedBoard(scene.api, "mega")
    assert offered(github.open_pull(scene.commit({"README": "b"})))
    github.comment(2, "/bench", "writer")
    assert not offered(2)


def test_reopening_keeps_the_boards_that_were_asked_for(scene, github):
    ScriptedBoard(scene.api, "mega").test()
    github.open_pull(sha := scene.commit({"x448.c": "100001"}))
    github.comment(1, "/bench", "writer")
    scene.settle()
    for action, state in (("closed", "closed"), ("reopened", "open")):
        github.change_pull(1, action, state=state)
        scene.settle()
    assert github.gate(sha) == "pending"


def test_a_strangers_second_pull_request_leaves_the_status_alone(scene, github):
    github.open_pull(sha := scene.commit({"README": "more"}))
    scene.chores()
    github.open_pull(sha, fork=True, author="stranger")
    scene.chores()
    github.change_pull(2, "closed", state="closed")
    scene.settle()
    assert github.gate(sha) == "success"


def test_a_submodule_that_is_down_is_no_finding_and_lifts_no_gate(scene, github, repository):
    repository.commit(
        {".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {github.url}/git/no/such\n'}
    )
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{scene.main},lib")
    repository.git("commit", "--quiet", "-m", "Add a submodule")
    scene.api.start()
    assert scene.api.worker.claim("builds").request("tree", method="GET").status_code == 502
    github.open_pull(sha := scene.commit({"README": "more"}))
    scene.settle()
    assert github.gate(sha) != "success"


def test_the_gate_leaves_out_a_budget_for_another_toolchain(scene, github):
    limits = "[thresholds]\ncycles_percent = 5\n" + budget("x25519", 50_500)
    for toolchain, verdict in [(scene.toolchain, "failure"), ("another", "success")]:
        tip = scene.commit({"curvebench.toml": manifest(more=f'{limits}toolchain="{toolchain}"')})
        github.push("main", tip)
        sha = scene.commit({"x25519.c": "51000"}, tip)
        github.open_pull(sha)
        scene.settle()
        assert github.gate(sha) == verdict


def test_a_pass_says_which_boards_ran_and_which_had_nothing_to_run(scene, github):
    mega = ScriptedBoard(scene.api, "mega").test()
    ScriptedBoard(scene.api, "telos", "msp430f1611").test()
    github.open_pull(sha := scene.commit({"README": "more"}))
    github.comment(1, "/bench msp430f1611", "writer")
    scene.settle()
    idle = "These boards were asked for, but have no benchmark: `msp430f1611`"
    assert github.gate(sha) == "success"
    assert "No board ran" in github.ours(1)[0] and idle in github.ours(1)[0]

    github.comment(1, "/bench atmega2560", "writer")
    scene.settle()
    mega.measure()
    mega.measure()
    scene.settle()
    assert github.gate(sha) == "success"
    assert "Boards that ran: `mega (atmega2560)`" in github.ours(1)[0] and idle in github.ours(1)[0]
    assert scene.pull()["pushes"][0]["boards"] == [
        {"target": "atmega2560", "outcome": "measured", "boards": ["mega"]},
        {"target": "msp430f1611", "outcome": "no-benchmark", "boards": []},
    ]


def test_a_cancelled_board_run_ends_the_wait_and_is_retried_or_dropped(scene, github):
    def ask(path, method="POST", **body):
        scene.api.admin.request(method, path, json=body).raise_for_status()
        scene.settle()
        return scene.pull()["check"]

    board, boards = ScriptedBoard(scene.api, "mega").test(), "projects/demo/pulls/1/boards"
    github.open_pull(sha := scene.commit({"x448.c": "100001"}))
    scene.settle()
    check = ask(boards)
    assert ask(boards) == check, "asking twice starts nothing more"

    assert ask(f"runs/{check['head_board_run']}/cancel")["verdict"] == "incomplete"
    assert scene.api.get(f"runs/{check['base_board_run']}")["state"] == "cancelled"
    assert github.gate(sha) == "error"
    assert ask(f"runs/{check['head_board_run']}/retry")["verdict"] == "pending"
    for _ in range(3):
        board.measure()
    scene.settle()
    assert github.gate(sha) == "success"

    assert ask(boards)["verdict"] == "pending"
    assert ask(boards, "DELETE")["verdict"] == "pass"
    assert scene.api.get("runs", state=["queued", "running"]) == []


@pytest.mark.parametrize(("source", "verdict"), [("100000", "success"), ("1000 wrong", "failure")])
def test_a_base_that_can_not_be_measured_can_be_accepted_by_a_person(
    scene, github, source, verdict
):
    def fail_the_base():
        scene.chores()
        for worker in "abc":
            job = scene.api.worker.claim("builds", name=worker)
            job.end("fault", "generating a.S ran for more than 600 s").raise_for_status()
        scene.settle()

    scene.chores()  # so that the base's run is the first
    github.open_pull(mended := scene.commit({"x448.c": source}))
    fail_the_base()
    assert github.gate(mended) == "error" and f"/bench accept {mended}" in github.ours(1)[0]

    in_advance = {"ref": mended, "accept": True}
    check = scene.api.admin.post("checks", json=in_advance).raise_for_status().json()["id"]
    fail_the_base()
    assert scene.api.get(f"checks/{check}")["verdict"] == "incomplete"

    github.comment(1, f"/bench accept {mended}", "writer")
    scene.settle()
    assert github.gate(mended) == verdict
    assert "the baseline could not be measured" in github.ours(1)[0]
    [acceptance] = scene.pull()["pushes"][0]["acceptances"]
    assert (acceptance["accepted_by"], acceptance["changes"]) == ("github:writer", ["no baseline"])


def test_a_base_whose_submodule_was_never_pushed_can_be_mended(scene, github, repository):
    modules = f'[submodule "lib"]\npath = lib\nurl = {github.url}/git/lab/library.git\n'
    repository.commit({".gitmodules": modules})
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    repository.git("commit", "--quiet", "-m", "Add a submodule")
    broken = repository.git("rev-parse", "HEAD")
    repository.git("commit", "--quiet", "--allow-empty", "-m", "Move on")
    github.open_pull(mended := scene.commit({".gitmodules": None}, on=broken))
    scene.settle()
    assert github.gate(mended) == "error" and "Push it" in github.ours(1)[0]
    github.comment(1, f"/bench accept {mended}", "writer")
    scene.settle()
    assert github.gate(mended) == "success"
