"""Checks that a page of results or history costs what it returns, however many commits there are.

    python -m tests.benchmarks.many_commits [--commits N...] [--databases ...]

Each project has invented figures: one series at every commit, and another at five of them. In the
layout `sparse`, both have only those five. A real server for each size answers by turns, so that
all meet the machine in the same state. It exits 1 if a median is over twice that of the first size.
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import insert

from curvebench_server.projects.models import Branch, Commit, Project
from curvebench_server.results.models import Build, Result, Series
from curvebench_server.results.runs import Run
from curvebench_server.storage.migrations import migrate
from tests.benchmarks.storage_data import committed_at, figures, insert_rows, sha
from tests.benchmarks.storage_server import database_in, timed_in_turns
from tests.support.commands import Command

FACTOR, FEW = 2, 5

PAGES = {
    "results, the first 5": ("results", {"limit": FEW}),
    "results of a branch, the first 5": ("results", {"branch": "main", "limit": FEW}),
    "results of a short hash": ("results", {"commit": sha(1)[:10]}),
    "results of a rare series": ("results", {"branch": "main", "operation": "x25519"}),
    "results at a branch": ("results", {"at": "main"}),
    "history, the last 5 points": ("history", {"series": 1, "branch": "main", "limit": FEW}),
    "history of a rare series": ("history", {"series": 2, "branch": "main"}),
    "the same, on all branches": ("history", {"series": 2}),
    "measured commits, the last 5": (
        "projects/long/commits",
        {"branch": "main", "measured": True, "limit": FEW},
    ),
    "overview": ("overview", {}),
}
SEARCHES = {
    "results, where one is far back": ("results", {"at": "before-main"}),
    "regressions": ("regressions", {}),
    "comparison with the default base": ("comparison", {"head": "main"}),
}
"""These have no such goal: they check each run between the rare series' two newest points."""


def seed(database, commits, dense):
    rare = [1 + (commits - 1) * n // (FEW - 1) for n in range(FEW)]
    measured = range(1, commits + 1) if dense else rare
    with database.writing() as db:
        connection, start = db.connection(), committed_at(0)
        connection.execute(insert(Project), {"name": "long", "default_branch": "main"})
        numbers = range(1, commits + 1)
        rows = [
            {"sha": sha(n), "generation": n, "committed_at": start + timedelta(minutes=n)}
            for n in numbers
        ]
        insert_rows(connection, Commit, {"project_id": 1}, rows)
        connection.exec_driver_sql(
            "INSERT INTO commit_parents (commit_id, position, parent_id) "
            "SELECT id, 0, id - 1 FROM commits WHERE id > 1"
        )
        tips = [
            {"name": "main", "commit_id": commits},
            {"name": "before-main", "commit_id": commits - 1},
        ]
        insert_rows(connection, Branch, {"project_id": 1}, tips)
        run = {"project_id": 1, "trigger": "push", "started_by": "benchmark", "state": "finished"}
        filters = {n: {"operations": [] if n in rare else ["x448"]} for n in measured}
        rows = [{"commit_id": n, "filters": filters[n]} for n in measured]
        insert_rows(connection, Run, run | {"passed": 1}, rows)
        shared = {"project_id": 1, "method": "simulated", "key": "only", **figures(1, 1)}
        names = [{"operation": operation} for operation in ("x448", "x25519")]
        insert_rows(connection, Series, shared | {"target": "atmega2560", "strategy": "a"}, names)
        for table in (Build, Result):
            insert_rows(connection, table, shared, [{}])
        connection.exec_driver_sql(
            "INSERT INTO entries (run_id, commit_id, series_id, build_id, result_id, newest) "
            "SELECT r.id, r.commit_id, s.id, 1, 1, TRUE FROM runs r CROSS JOIN series s "
            f"WHERE s.id = 1 OR r.commit_id IN {tuple(rare)}"
        )
        if connection.dialect.name == "postgresql":  # as autovacuum would have done
            connection.exec_driver_sql("ANALYZE")


@contextmanager
def served(kind, commits, dense):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # PostgreSQL may run as another user
        with database_in(folder, kind) as (database, _):
            migrate(database)
            seed(database, commits, dense)
            url, data = database.engine.url.render_as_string(), folder / "data"
            options = ("serve", "--port", 0, "--data", data)
            with (
                Command(*options, cwd=folder, logs=folder, DATABASE_URL=url) as serve,
                serve.api(data / "admin-token") as api,
            ):
                yield api


def seconds_for(api, path, query):
    start = time.perf_counter()
    assert api.get(path, params=query).raise_for_status().json()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    databases = ["postgresql", "sqlite"]
    parser.add_argument("--commits", type=int, nargs="+", default=[2_000, 20_000, 100_000])
    parser.add_argument("--databases", nargs="+", choices=databases, default=databases)
    parser.add_argument("--requests", type=int, default=15, help="for each route and size")
    options = parser.parse_args()

    def row(name, seconds, verdict=""):
        print(
            f"{name:36}{''.join(f'{1000 * each:9.1f}' for each in seconds)}  {verdict}", flush=True
        )

    missed = False
    for kind in options.databases:
        for layout in ("dense", "sparse"):
            with ExitStack() as stack:
                apis = [
                    stack.enter_context(served(kind, commits, layout == "dense"))
                    for commits in options.commits
                ]
                sizes = "".join(f"{commits:9,}" for commits in options.commits)
                print(f"\n{f'{kind}, {layout}; medians in ms':36}{sizes}")
                first = [seconds_for(api, "results", {"limit": 1}) for api in apis]
                row("the first request after new commits", first, "reads the graph, once")
                for name, request in (PAGES | SEARCHES).items():
                    count = options.requests + 1
                    sides = [([], [partial(seconds_for, api, *request)] * count) for api in apis]
                    medians = [timing.percentile(50) for timing in timed_in_turns(*sides)]
                    met = max(medians) <= FACTOR * medians[0]
                    row(
                        name, medians, "no goal" if name in SEARCHES else "met" if met else "MISSED"
                    )
                    missed |= name in PAGES and not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
