"""Every route that the pages read, on generated histories, against a plain reference.

The variable UNTIDY_SEEDS says how many histories to try on SQLite.
"""

import os
from collections import Counter

import pytest

from curvebench_common.importing.reading import read_import
from curvebench_server.results import measured, nearest
from curvebench_server.review.comparisons import regressions
from tests.support.untidy import BENCHMARKS, name_of, untidy_history

SEEDS = range(int(os.environ.get("UNTIDY_SEEDS", "2")))


@pytest.mark.parametrize(
    ("database_url", "seed"),
    [*(("sqlite", seed) for seed in SEEDS), ("postgresql", 1001)],
    indirect=["database_url"],
)
def test_every_route_goes_by_the_nearest_measured_ancestor(
    api, repository, seed, monkeypatch, tmp_path
):
    monkeypatch.setattr(regressions, "_FULL_COMMITS", 100)
    if seed % 2:  # take the ways of a project with thousands of commits
        monkeypatch.setattr(measured, "_FEW", 3)
        monkeypatch.setattr(measured, "_FIRST_STRETCH", 1)
        monkeypatch.setattr(nearest, "_ROWS_PER_QUERY", 10)
    history = untidy_history(api, repository, seed)
    for branch, tip in history.branches.items():
        check_latest(api, history, branch, tip)
        assert listed_regressions(api, branch=branch) == history.regressions(tip)
        check_history(api, history, history.line(tip), branch=branch)
        check_history(api, history, history.ancestors(tip), branch=branch, first_parent=False)
        rows = api.get("results", branch=branch)
        assert {(row["commit"], name_of(row)) for row in rows} == {
            each for each in history.measured if each[0] in history.ancestors(tip)
        }
        assert api.get("results", branch=branch, offset=3, limit=9) == rows[3:12]
    check_history(api, history, list(history.parents))
    for head in {commit for commit, _ in history.measured}:
        check_bases(api, history, head)
    check_csv_and_its_import(api, history, tmp_path / "all.csv")


def listed_regressions(api, **query):
    found = api.get("regressions", **query)["regressions"]
    return {(each["base"]["sha"], each["head"]["sha"], name_of(each["change"])) for each in found}


def check_latest(api, history, branch, tip):
    expected, line = history.latest(tip), history.line(tip)
    rows, told = api.get("results", at=branch), api.get("latest", branch=branch)
    assert {name_of(row): (row["commit"], row["cycles"]) for row in rows} == {
        benchmark: (commit, history.code[commit][benchmark])
        for benchmark, commit in expected.items()
    }
    assert len(rows) == len(expected)
    if not expected:
        assert told is None
        return
    newest = min(expected.values(), key=line.index)
    older = [commit for commit in expected.values() if commit != newest]
    assert (told["commit"]["sha"], told["newer_commits"]) == (newest, line.index(newest))
    assert (told["results"], told["older_results"]) == (len(expected), len(older))
    assert {run["id"] for run in told["runs"] if run["state"] == "running"} == {
        run for run, commit in history.open.items() if commit in line[: line.index(newest) + 1]
    }

    fastest = {}
    for row in sorted(rows, key=lambda row: (row["cycles"], row["strategy"])):
        fastest.setdefault(name_of(row)[:2], (row["cycles"], row["commit"]))
    headlines = api.get("overview", branch=branch)["headlines"]
    assert fastest == {
        (each["target"], each["operation"]): (each["best"]["cycles"], each["best"]["commit"])
        for each in headlines
    }
    for row in api.get("literature", branch=branch)["rows"]:
        ours = row["best"] and (row["best"]["cycles"], row["best"]["commit"])
        assert ours == fastest.get((row["published"]["target"], row["published"]["operation"]))


def check_history(api, history, commits, **query):
    ids = [series["id"] for series in api.get("series")]
    found = api.get("history", series=ids, **query)
    shas = [commit["sha"] for commit in found["commits"]]
    line = history.line(history.branches[query.get("branch", "main")])
    assert [each["aside"] for each in found["commits"]] == [sha not in line for sha in shas]
    for series in found["series"]:
        benchmark, points = name_of(series), series["points"]
        own = [shas[point["commit"]] for point in points]
        assert set(own) == {commit for commit in commits if (commit, benchmark) in history.measured}
        for commit, point in zip(own, points, strict=True):
            ancestor = history.previous(commit, unless_removed=False).get(benchmark)
            assert point["previous"] == (ancestor and own.index(ancestor))
            assert point["after_gap"] == bool(ancestor and ancestor != history.parents[commit][0])
    assert api.get("history", series=ids, limit=2, **query)["commits"] == found["commits"][-2:]


def check_bases(api, history, head):
    counts = Counter(
        history.latest(history.parents[head][0]).values() if history.parents[head] else ()
    )
    bases = api.get("comparison/bases", head=head)
    if counts:
        farthest_first = sorted(counts.items(), key=lambda each: -history.line(head).index(each[0]))
        assert [(each["commit"]["sha"], each["series"]) for each in bases] == farthest_first[:6]
        assert api.get("comparison", head=head)["base"] == bases[0]["commit"]


def check_csv_and_its_import(api, history, file):
    for row in api.get("results"):
        assert row["branch"] == history.branch_of(row["commit"])
    file.write_bytes(api.visitor.get("results.csv").content)
    commits = [each.model_dump(mode="json") for each in read_import(file).commits]
    body = {"project": "copy", "file": file.name, "commits": commits}
    api.admin.post("imports", json=body).raise_for_status()

    main = history.branches["main"]
    if any(
        (commit, one) in history.measured for commit in history.line(main) for one in BENCHMARKS
    ):
        expected = history.regressions(main, unless_removed=False)
        assert listed_regressions(api, project="copy") == expected
    columns = [
        sorted((row["commit"], row["branch"]) for row in api.get("results", project=project))
        for project in ("demo", "copy")
    ]
    assert columns[0] == columns[1]
