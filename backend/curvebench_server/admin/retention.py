"""Prunes ELF files, build logs and trees that no run has used for `keep_days`.

A new run of the commit makes these again. No row is touched, and neither are the profiles, symbols,
vectors and plans that explain a result. Files that no row names go too, such as those of a tree
that couldn't be stored whole. So every column that names a file must be listed here.
"""

import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from filelock import Timeout
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from curvebench_server.projects.models import Branch, Commit, Project
from curvebench_server.results.models import Build, Entry, Image, Result
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.review.bisections.models import Bisection
from curvebench_server.review.checks.models import Check
from curvebench_server.scheduling.boards.models import Board
from curvebench_server.scheduling.models import Job, PendingEntry
from curvebench_server.server import Server
from curvebench_server.storage.base import now
from curvebench_server.storage.trees import files_of

_PRUNABLE = (Build.elf, Build.log, Image.elf, Commit.tree)
_LASTING = (
    Result.vectors,
    Result.profile,
    Result.listing,
    Build.symbols,
    Image.plan,
    Build.thorough_plan,
    Board.test_program,
    Project.overlay,
    Run.overlay,
    Bisection.overlay,
    Check.given_overlay,
)


log = logging.getLogger(__name__)


def lasting_files(db: Session) -> set[str]:
    """The artifacts that are never pruned."""
    return _named_in(db, _LASTING)


def named_files(server: Server) -> set[str]:
    """All artifacts that a row refers to, directly or through a tree."""
    with server.database.reading() as db:
        named, trees = _named_in(db, (*_PRUNABLE, *_LASTING)), _named_in(db, [Commit.tree])
    for tree in trees:
        named |= files_of(server.artifacts, tree)
    return named


def prune_as_set(server: Server) -> None:
    if (days := server.settings.keep_days) and (files := prune(server, now() - timedelta(days))):
        log.info("Pruned old files", extra={"files": files})


def prune(server: Server, unused_since: datetime) -> int:
    """Return how many files went. During a backup, which needs them to stay, none does."""
    artifacts = server.artifacts
    with suppress(Timeout), artifacts.removal_lock().acquire(timeout=0):
        with server.database.reading() as db:
            kept, trees = lasting_files(db) | _in_use(db), _named_in(db, [Commit.tree])
        for tree in trees & kept:
            kept |= files_of(artifacts, tree)
        spare = set(artifacts.digests()) - kept
        return sum(artifacts.remove_if_unused(digest, unused_since) for digest in spare)
    return 0


def _named_in(db: Session, columns: Iterable[InstrumentedAttribute[str | None]]) -> set[str]:
    return {digest for column in columns for digest in db.scalars(select(column)) if digest}


def _in_use(db: Session) -> set[str]:
    """What open jobs and runs need, and the builds at the branches' tips, however old."""
    is_open = Run.state.in_(OPEN_STATES)
    commits = select(Run.commit_id).where(is_open).union(select(Branch.commit_id))
    builds = select(Build.elf, Build.log)
    queries = (
        select(Image.elf).join(Job).where(Job.state.in_(OPEN_STATES)),
        select(Commit.tree).where(Commit.id.in_(commits)),
        builds.join(PendingEntry).join(Run).where(is_open),
        builds.join(Entry).where(Entry.commit_id.in_(commits), Entry.newest),
    )
    return {digest for query in queries for row in db.execute(query) for digest in row if digest}
