import pytest
from typer.testing import CliRunner

from curvebench.commands.remote import Remote
from curvebench.main import app


@pytest.fixture
def line(scene, repository):
    """Return a function that puts a commit on main for each text of x448.c, and returns them."""
    scene.api.add_project(repository)

    return lambda *sources: [repository.commit({"x448.c": source}) for source in sources]


def bisect(scene, good, bad, **more):
    scene.api.start(ref=scene.main)
    scene.settle()
    [series] = [each for each in scene.api.get("series") if each["operation"] == "x448"]
    body = {"series": series["id"], "good": good, "bad": bad, **more}
    started = scene.api.admin.post("bisections", json=body).raise_for_status().json()
    scene.settle()
    return scene.api.get(f"bisections/{started['id']}")


def test_a_bisection_finds_the_step_among_drift_and_commits_that_do_not_build(scene, line):
    shas = line(*(str(100_000 + n) for n in range(7)), "syntax error", "100009")
    shas += line(*(str(150_000 + n) for n in range(7)))
    found = bisect(scene, scene.main, "main")
    assert (found["state"], found["culprit"]["sha"], found["commits"]) == ("found", shas[9], 16)
    assert found["message"] == "cycles went from 100,009 to 150,000."
    values = [probe["value"] for probe in found["probes"]]
    assert None in values and len(values) <= 2 + 4 + 1


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_bisection_names_no_commit_that_it_has_not_shown_to_be_the_one(scene, line, repository):
    shas = line("100000", "syntax error", "120000", "120000", "120000 leaks", "120000 leaks")
    hidden = bisect(scene, scene.main, shas[3])
    assert (hidden["state"], hidden["culprit"]) == ("inconclusive", None)
    assert f"{shas[0][:12]}..{shas[2][:12]}" in hidden["message"]
    assert bisect(scene, shas[0], shas[5])["culprit"]["sha"] == shas[4]
    assert bisect(scene, scene.main, shas[1])["message"] == "status went from pass to build-error."

    scene.toolchain = "cc 2"
    assert (
        "a toolchain or a simulator" in bisect(scene, shas[3], shas[5], metric="cycles")["message"]
    )

    side = scene.commit({"x448.c": "130000"}, on=shas[5])
    repository.git("merge", "--quiet", "--no-ff", "--no-edit", side)
    merge = repository.git("rev-parse", "HEAD")
    assert bisect(scene, shas[4], "main")["culprit"]["sha"] == merge
    backwards = scene.api.admin.post("bisections", json={"series": 1, "good": "main", "bad": side})
    assert "no ancestor" in backwards.text


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_bisections_probe_hides_no_regression_of_another_series(scene, line, repository):
    line("150000")
    head = repository.commit({"x25519.c": "60000"})
    scene.api.start(ref=head)
    bisect(scene, scene.main, head)
    found = scene.api.get("regressions")["regressions"]
    assert {each["change"]["operation"] for each in found} == {"x448", "x25519"}


def test_a_backfill_measures_what_is_missing_after_other_work(scene, line):
    shas = line("1000", "2000", "3000", "4000")
    scene.api.start(ref=shas[1])
    scene.settle()
    queued = scene.api.admin.post("backfills", json={"after": "main~4"}).json()
    assert queued["commits"] == 4
    measured = [scene.api.get(f"runs/{run}")["commit"]["sha"] for run in queued["runs"]]
    assert measured == [shas[3], shas[2], shas[0]]
    urgent = scene.api.start(ref=scene.main)
    assert scene.api.worker.claim("builds").lease["run_id"] == urgent
    assert scene.api.admin.post("backfills", json={"after": "main~4"}).json()["runs"] == []
    for wrong in ({"after": "main"}, {"after": "--all"}, {"targets": ["z80"]}):
        assert scene.api.admin.post("backfills", json=wrong).status_code == 422


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_check_without_github_takes_the_merge_base_or_the_parent(scene, line, repository):
    [tip] = line("200000")
    repository.git("branch", "--", "topic;$(x)", scene.commit({"x25519.c": "50001"}))
    repository.git("checkout", "--quiet", "--orphan", "alone")
    repository.commit()
    repository.git("checkout", "--quiet", "main")
    for body, base, verdict in [
        ({"ref": "topic;$(x)"}, scene.main, "pass"),
        ({"ref": "main"}, scene.main, "fail"),
        ({"ref": "main", "operations": ["x25519"]}, scene.main, "pass"),
        ({"ref": scene.main, "base": "main"}, tip, "pass"),
        ({"ref": "alone"}, tip, "pass"),
    ]:
        check = scene.api.admin.post("checks", json=body).raise_for_status().json()
        scene.settle()
        check = scene.api.get(f"checks/{check['id']}")
        assert (check["base"], check["verdict"], check["ended"]) == (base, verdict, True)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_bisection_blames_no_commit_for_another_kind_of_failure(scene, line):
    shas = line("1000", "syntax error", "1001", "1002 wrong", "1003 wrong")
    found = bisect(scene, scene.main, shas[4])
    assert (found["culprit"]["sha"], found["message"]) == (
        shas[3],
        "status went from pass to wrong.",
    )
    assert [probe["status"] for probe in found["probes"] if probe["skipped"]] == ["build-error"]

    shas = line("1004", "1005 crash", "syntax error", "1006 wrong")
    hidden = bisect(scene, shas[0], shas[3])
    assert hidden["culprit"] is None and "2 commits in between" in hidden["message"]
    assert bisect(scene, shas[0], shas[2])["culprit"]["sha"] == shas[2]


def test_bisections_are_listed_and_none_runs_twice(scene, line):
    shas = line("100000", "120000")
    done = bisect(scene, scene.main, shas[1])
    wish = {"series": done["series"], "good": shas[0], "bad": "main"}
    started = [scene.api.admin.post("bisections", json=wish).json()["id"] for _ in range(2)]
    assert started == [2, 2]
    newest, oldest = scene.api.get("bisections", project="demo")
    assert (newest["state"], newest["good"], newest["bad"]) == ("running", *shas)
    assert oldest == {name: value for name, value in done.items() if name != "probes"}
    assert scene.api.get("bisections", run=done["probes"][1]["run"]) == [oldest]
    assert scene.api.get("bisections", series=done["series"] + 1) == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_waiting_for_a_backfill_names_a_commit_without_a_manifest(scene, line, monkeypatch):
    def ask(_remote, method, path, body=None):
        scene.settle()
        return scene.api.admin.request(method, path, json=body).json()

    monkeypatch.setattr(Remote, "ask", ask)
    address = {"CURVEBENCH_URL": "http://127.0.0.1:1", "CURVEBENCH_TOKEN": "token"}
    done = CliRunner().invoke(app, ["backfill", "main", "--wait"], env=address)
    _, measured, first = done.stdout.splitlines()
    assert "2 of 2 pass" in measured and "failed" in first and "curvebench init" in first
    assert done.exit_code == 1
