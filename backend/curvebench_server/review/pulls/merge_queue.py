"""Judges the commits of GitHub's merge queue, which waits for our check on each of them.

Each lies on a branch of its own, and holds one pull request with all those ahead of it. It is
judged against the base branch, and not against the entry ahead: a queue may merge several on the
last one's verdict alone, and a fault that both had would pass as "broken on both sides".
"""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_server.github_api.client import Remote
from curvebench_server.projects.mirrors import fetch_commit, mirror_of
from curvebench_server.projects.models import Branch, Commit, Project
from curvebench_server.review.checks import lifecycle
from curvebench_server.review.checks.models import QUEUE_PREFIX, Check
from curvebench_server.review.comparisons.models import StoredAcceptance
from curvebench_server.review.pulls.models import PullRequest
from curvebench_server.review.pulls.tracking import sync_pull
from curvebench_server.server import Server

_ENTRY = re.compile(rf"{QUEUE_PREFIX}(?P<base>.+)/pr-(?P<number>[1-9][0-9]{{0,8}})-[0-9a-f]+")


def is_queue_branch(branch: str) -> bool:
    return bool(_ENTRY.fullmatch(branch))


def sync_entry(server: Server, project: Project, remote: Remote, branch: str, pusher: str) -> None:
    """Give the commit on a queue's branch a check, or withdraw it if the branch has gone.

    Doing it twice changes nothing.
    """
    entry = _ENTRY.fullmatch(branch)
    assert entry
    fetch_commit(server, project, None)
    with server.database.reading() as db:
        tips = select(Branch.name, Commit).join(Commit).where(Branch.project_id == project.id)
        commits = {row.name: row.Commit for row in db.execute(tips)}
        judged = db.execute(
            select(Check.id, Commit.sha)
            .join(Commit, Commit.id == Check.head_id)
            .where(Check.project_id == project.id, Check.head_branch == branch)
            .where(Check.pull_request.is_not(None), Check.verdict != "cancelled")
        ).all()
    head, tip = commits.get(branch), commits.get(entry["base"])
    mirror = mirror_of(server, project)

    for check_id, sha in judged:
        merged = tip and mirror.merge_base(sha, tip.sha) == sha
        if not merged and not (head and head.sha == sha):
            with server.database.writing() as db:
                lifecycle.withdraw(db, db.get_one(Check, check_id), "It has left the merge queue.")
    if not (head and tip) or any(sha == head.sha for _, sha in judged):
        return

    sync_pull(server, project, remote, int(entry["number"]))
    check = lifecycle.draft_merge_check(server, project, head, tip)
    check.pull_request, check.started_by = int(entry["number"]), pusher
    check.head_branch, check.base_branch = branch, entry["base"]
    check.filters = remote.link.filters
    unmerged = set(mirror.first_parents(head.sha, tip.sha))
    members = [
        int(member["number"])
        for name, commit in commits.items()
        if commit.sha in unmerged and (member := _ENTRY.fullmatch(name))
    ]
    with server.database.writing() as db:
        lifecycle.store(db, check)
        _carry_acceptances(db, check, members)
        lifecycle.start_simulators(db, check)
        lifecycle.announce(db, check)
    server.wake_workers()


def _carry_acceptances(db: Session, check: Check, numbers: list[int]) -> None:
    """What was accepted for the newest commit of each pull request holds in the queue too."""
    accepted = (
        select(StoredAcceptance)
        .join(Check, Check.head_id == StoredAcceptance.head_id)
        .join(PullRequest, PullRequest.check_id == Check.id)
        .where(Check.base_id == StoredAcceptance.base_id, Check.base_branch == check.base_branch)
        .where(PullRequest.project_id == check.project_id, PullRequest.number.in_(numbers))
    )
    db.add_all(
        StoredAcceptance(
            head_id=check.head_id,
            base_id=check.base_id,
            accepted_by=each.accepted_by,
            subjects=each.subjects,
            created_at=each.created_at,
        )
        for each in db.scalars(accepted).all()
    )
