"""The storage benchmark's history: 3,500 series of invented figures. A commit changes 2%."""

import hashlib
from datetime import UTC, datetime, timedelta
from itertools import product

from sqlalchemy import insert

from curvebench_common.chips.targets import TARGETS
from curvebench_common.operations import catalogue
from curvebench_common.results.measurements import BuildReport
from curvebench_common.wire import ImageFiles, PostedBuild, file_digest
from curvebench_server.projects.models import Branch, Commit, CommitParent, Project
from curvebench_server.results.models import Build, Entry, Image, Result, Series
from curvebench_server.results.runs import Run
from curvebench_server.results.store import result_key
from curvebench_worker.service.posting import Built

PROJECT = "history"
FINGERPRINT = "benchmark"
PERIOD = 50
"""Each series changes once in this many commits."""

_TARGETS = ("atmega2560", "atmega328p", "msp430f1611", "stm32f407", "arm1176")
_INTEGERS = [f"int{bits}.{kind}" for bits in range(32, 1632, 32) for kind in ("mul", "sqr")]
_OPERATIONS = [*(operation.name for operation in catalogue()), *_INTEGERS][:100]
_STRATEGIES = ("portable", "fast", "small", "karatsuba", "rps", "hybrid", "operand-caching")

SERIES = list(product(_TARGETS, _OPERATIONS, _STRATEGIES))
"""A series' number is its place here, and a commit's its place in the history, both from 1."""


def sha(commit):
    return hashlib.sha1(b"%d" % commit).hexdigest()


def committed_at(commit):
    return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=4 * commit)


def version(series, commit):
    return (commit + series % PERIOD) // PERIOD


def figures(series, version):
    """Return a series' result columns. Each version's cycles are within 3% of its own level."""
    noise = int(hashlib.sha1(b"%d %d" % (series, version)).hexdigest()[:8], 16)
    level = 10_000 + series * 7_919 % 3_500 * 9_001
    cycles = level + noise % (level * 3 // 100)
    return {
        "runner": "simulator 1.0",
        "toolchain": "gcc 12.2.1",
        "status": "pass",
        **dict.fromkeys(("cycles", "cycles_min", "cycles_max"), cycles),
        "instructions": cycles * 3 // 4,
        "flash_bytes": 2_000 + series * 613 % 20_000 + noise % 16,
        "ram_bytes": 0,
        "stack_bytes": 100 + series % 900,
        "heap_bytes": 0,
        "vectors_passed": 5,
        "vectors_total": 5,
        "vectors_skipped": 0,
        "coverage": "full",
        "timing": "constant",
        "expect_timing": "constant",
    }


def built(series, version):
    """Return the build as a worker would hold it. Its files are tiny."""
    target, operation, strategy = SERIES[series - 1]
    elf, plan = b"%d %d" % (series, version), operation.encode()
    digest = file_digest(elf)
    posted = PostedBuild(
        report=BuildReport(
            target=target, operation=operation, strategy=strategy, **figures(series, version)
        ),
        position=series,
        image=ImageFiles(digest=digest, elf=digest, plan=file_digest(plan), max_cycles=2**32),
        fingerprint=FINGERPRINT,
    )
    return Built(posted.offer(), posted, {digest: elf, posted.image.plan: plan})


def _columns_of(table, fields):
    return {name: value for name, value in fields.items() if name in table.__table__.columns}


def seed(database, artifacts, commits):
    """Fill an empty database directly, with what as many finished runs would have left."""
    for series in range(1, len(SERIES) + 1):
        for file in built(series, version(series, commits)).files.values():
            artifacts.put(file)
    postgres = database.engine.dialect.name == "postgresql"
    with database.engine.connect() as connection:
        if postgres:
            connection.exec_driver_sql("SET session_replication_role = replica")  # no key checks
            connection.exec_driver_sql("SET maintenance_work_mem = '256MB'")
        else:
            for statement in ("PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -400000", "BEGIN"):
                connection.exec_driver_sql(statement)
        _seed_commits(connection, commits)
        _seed_figures(connection, commits)
        for index in Entry.__table__.indexes:
            index.drop(connection)
        shared = f"(c.id + s.id - s.id / {PERIOD} * {PERIOD}) / {PERIOD} * {len(SERIES)} + s.id"
        connection.exec_driver_sql(
            "INSERT INTO entries (run_id, commit_id, series_id, build_id, result_id, newest) "
            f"SELECT c.id, c.id, s.id, {shared}, {shared}, TRUE "
            "FROM commits c CROSS JOIN series s ORDER BY c.id, s.id"
        )
        for index in Entry.__table__.indexes:
            index.create(connection)
        connection.commit()
        if postgres:  # as autovacuum would have done along the way
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")
    database.engine.dispose()


def _seed_commits(connection, commits):
    numbers = range(1, commits + 1)
    connection.execute(insert(Project), {"name": PROJECT, "default_branch": "main"})
    connection.execute(
        insert(Commit),
        [
            {
                "project_id": 1,
                "sha": sha(n),
                "generation": n,
                "committed_at": committed_at(n),
                "subject": f"Change one series in {PERIOD}, for time number {n}",
            }
            for n in numbers
        ],
    )
    parents = [{"commit_id": n, "position": 0, "parent_id": n - 1} for n in numbers[1:]]
    connection.execute(insert(CommitParent), parents)
    connection.execute(insert(Branch), {"project_id": 1, "name": "main", "commit_id": commits})
    run = {"project_id": 1, "branch": "main", "trigger": "push", "started_by": "benchmark"}
    run |= {"state": "finished", **dict.fromkeys(("images", "built", "passed"), len(SERIES))}
    connection.execute(insert(Run), [run | {"commit_id": n} for n in numbers])


def _seed_figures(connection, commits):
    named = [
        {"project_id": 1, "target": target, "operation": operation, "strategy": strategy}
        | {"method": TARGETS[target].simulator_method}
        for target, operation, strategy in SERIES
    ]
    connection.execute(insert(Series), named)
    for number in range(version(PERIOD - 1, commits) + 1):
        rows = {Image: [], Build: [], Result: []}
        for series, names in enumerate(named, 1):
            # A version that no commit has reached only fills its id, and must never be found.
            offer, posted, _ = built(series, number if number <= version(series, commits) else -1)
            row = names | figures(series, number) | dict(posted.image)
            row |= {"image_id": number * len(SERIES) + series, "fingerprint": FINGERPRINT}
            rows[Image].append(row)
            rows[Build].append(row | {"key": offer.key})
            rows[Result].append(row | {"key": result_key(posted.image, FINGERPRINT, False)})
        for table, own in rows.items():
            connection.execute(insert(table), [_columns_of(table, row) for row in own])
