import pytest

from curvebench_common.importing.reading import read_import
from curvebench_common.importing.wire import NewImport
from curvebench_common.results.measurements import Divergence
from curvebench_server.imports import store, upload
from tests.support.api import build, measurement

SERIES = {"target": "chip", "operation": "sign", "strategy": "s", "source": "elsewhere"}


def post(client, *commits, project="demo"):
    """Take each commit as its name and its entries."""
    listed = [
        {"name": name, "entries": [SERIES | e for e in entries]} for name, *entries in commits
    ]
    return client.post("imports", json={"project": project, "file": "f.csv", "commits": listed})


@pytest.fixture
def copy(api, tmp_path):
    def copy(source, project):
        path = tmp_path / "results.csv"
        path.write_bytes(api.visitor.get("results.csv", params={"project": source}).content)
        body = NewImport(project=project, file=path.name, commits=read_import(path).commits)
        reply = api.admin.post("imports", json=body.model_dump(mode="json"))
        return reply.raise_for_status().json()

    return copy


def test_a_round_trip_through_csv_loses_nothing(api, repository, copy):
    leak = Divergence(kind="branch", address=4, function="f", cases=("a", "b"))
    result = measurement(cycles=2**62 + 1, stack_bytes=0, timing="leaks", divergence=leak)
    details = ["=1+1", "'=1+1", "'quoted'", '\u2018µ²\u2019; "x",\nNA']
    builds = [build(f"-{n}", failure="build-error", detail=text) for n, text in enumerate(details)]
    for _ in range(3):  # of one time, so that only the file's order tells which is the newest
        repository.commit(date="2026-03-01T12:00:00Z")
        api.measured(build("x448"), *builds, result=result)

    def rows(project, *without):
        ignored = ("project", "run", "series", "entry", *without)
        listed = api.get("results", project=project)
        return [
            {k: v if v != "" else None for k, v in r.items() if k not in ignored} for r in listed
        ]

    assert copy("demo", "copy")["added"] == 15
    assert rows("copy", "method", "source") == rows("demo", "method", "source")
    assert {(row["method"], row["source"]) for row in rows("copy")} == {("imported", "simulated")}
    copy("copy", "second")
    assert rows("second") == rows("copy")

    runs = api.get("runs")
    for source in ("demo", "copy"):
        again = copy(source, "copy")
        assert (again["added"], again["known"], again["new_project"]) == (0, 15, False)
    assert api.get("runs") == runs


def test_imported_figures_join_gits_commits_but_no_measured_series(api, repository):
    sha = repository.git("rev-parse", "HEAD")
    api.measured(build("x448"))
    same = {"target": "atmega2560", "operation": "x448", "strategy": "portable"}
    for name, cycles, superseded in ((sha[:7], 1, 0), ("main", 2, 1), (sha, 1, 0)):
        outcome = post(api.admin, (name, same | {"cycles": cycles})).json()
        assert outcome["superseded"] == superseded
    found = [(row["commit"], row["method"], row["cycles"]) for row in api.get("results")]
    assert found == [(sha, "imported", 2), (sha, "simulated", 1000)]

    newer = repository.commit(subject="Only imported")
    post(api.admin, (newer, same | {"cycles": 3}))
    api.start()
    assert api.get(f"projects/demo/commits/{newer}")["subject"] == "Only imported"
    assert [line["best"]["cycles"] for line in api.get("overview")["headlines"]] == [1000]


def test_imports_have_history_comparison_and_runs(api):
    commits = (
        ("v1.0.1", {"cycles": 100}),
        ("v1.0", {"cycles": 200}, {"operation": "b", "status": "wrong"}),
    )
    assert post(api.admin, *commits, project="new").json()["commits"] == ["v1.0.1", "v1.0"]
    series = api.get("series", project="new")[1]["id"]
    (history,) = api.get("history", project="new", series=series)["series"]
    assert [point["cycles"] for point in history["points"]] == [100, 200]
    comparison = api.get("comparison", project="new", base="v1.0.1", head="v1.0")
    assert comparison["counts"]["worse"] == 1
    run = api.get("runs", project="new")[0]
    assert (run["state"], run["progress"]["passed"], run["progress"]["failed"]) == (
        "finished",
        1,
        1,
    )
    assert api.get(f"runs/{run['id']}")["message"] == "Imported from f.csv."
    assert api.get(f"entries/{history['points'][0]['entry']}")["source"] == "elsewhere"


def test_a_refused_import_stores_nothing(api):
    good = ("v1", {"cycles": 1})
    post(api.admin, ("abcdef01", {"cycles": 1}), ("abcdef02", {"cycles": 1}))
    before = api.get("results"), api.get("projects"), api.get("series")
    for client, commit, project, status in (
        (api.admin, ("abcdef0", {"operation": "new"}), "demo", 422),  # ambiguous, and found late
        (api.admin, ("v2", {"cycles": 1}, {"cycles": 2}), "new", 422),
        (api.admin, ("v2", {"cycles": 2**63}), "new", 422),
        (api.admin, ("v2", {"method": "board"}), "demo", 422),
        (api.admin, good, "../new", 422),
        (api.client("maintainer"), good, "new", 403),
        (api.worker.client, good, "demo", 403),
        (api.visitor, good, "demo", 401),
    ):
        assert post(client, good, commit, project=project).status_code == status
    assert (api.get("results"), api.get("projects"), api.get("series")) == before


def test_nothing_of_an_import_shows_before_all_of_it_and_others_write_meanwhile(api, monkeypatch):
    def everything():
        pages = ("projects", "results", "runs", "series", "projects/demo/commits")
        return [api.admin.get(page).raise_for_status().json() for page in pages]

    def watched_figures(self):
        for some in figures(self):
            yield some
            api.admin.post(
                "tokens", json={"name": "meanwhile", "role": "viewer"}
            ).raise_for_status()
            seen.append(everything())

    def cut_short(*arguments):
        insert_entries(*arguments)
        raise OSError

    figures, insert_entries = upload.Upload.figures, store.insert_entries
    before, seen = everything(), []
    commits = [
        (f"v{n}", *({"operation": f"{k}", "cycles": n + k} for k in range(3))) for n in (0, 3)
    ]
    monkeypatch.setattr(upload, "_BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr(upload.Upload, "figures", watched_figures)
        patch.setattr(store, "insert_entries", cut_short)
        for project in ("demo", "new"):
            assert post(api.admin, *commits, project=project).status_code == 503
    assert [*seen, everything()] == [before] * 7

    outcome = post(api.admin, *commits, project="new").json()
    assert (outcome["new_project"], outcome["added"]) == (True, 6)
    assert [row["cycles"] for row in api.get("results", project="new")] == [3, 4, 5, 0, 1, 2]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_malformed_import_is_refused_with_its_place(api):
    entry = '{"target": "t", "operation": "o", "strategy": "s", "source": "x", "cycles": %s}'
    whole = '{"project": "demo", "file": "f", "commits": [{"name": "v", "entries": [%s]}]}'
    for body, cause in (
        ("", "JSON"),
        ("[]", "must be an object"),
        (whole[:60], "JSON"),
        (whole % (entry % 1) + "{}", "JSON"),
        (whole % "", "'commits.0.entries' "),
        (whole % f"{entry % 1}, {entry % -1}", "commits.0.entries.1.cycles' "),
        (whole % (entry % ("[" * 10_000)), "commits.0.entries.0.cycles' "),
        (whole % (entry % "1.5"), "commits.0.entries.0.cycles' "),
        (whole % (entry % "1e999999999"), "cycles' "),
    ):
        reply = api.admin.post("imports", content=body)
        assert reply.status_code == 422 and cause in reply.json()["detail"], reply.text


def test_a_commit_may_come_twice_in_one_import(api):
    commits = (("abcdef01", {"cycles": 1}), ("abcdef0", {"cycles": 2}), ("abcdef01", {"cycles": 1}))
    outcome = post(api.admin, *commits).json()
    assert (outcome["added"], outcome["superseded"], outcome["known"]) == (2, 1, 1)
    assert [(row["commit"], row["cycles"]) for row in api.get("results")] == [("abcdef01", 2)]
