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
from curvebench_server.review.pulls.tracking import still_connected, sync_pull
from curvebench_server.server import Server

_ENTRY = re.compile(rf"{QUEUE_PREFIX}(?P<base>.+)/pr-(?P<number>[1-9][0-9]{{0,8}})-[0-9a-f]+")
_UNCOMPARED = ("no baseline", "nothing in common")
"""Accepting one of these topics lets a commit pass without being compared with its base."""


def is_queue_branch(branch: str) -> bool:
    return bool(_ENTRY.fullmatch(branch))


def queued_checks(db: Session, project: Project) -> list[Check]:
    """Return the newest check of each commit that is in the queue now."""
    at_tips = (
        select(Check)
        .join(Branch, (Branch.commit_id == Check.head_id) & (Branch.name == Check.head_branch))
        .where(Check.project_id == project.id, Branch.name.startswith(QUEUE_PREFIX))
    )
    checks = db.scalars(at_tips.order_by(Check.id))
    return list({check.head_branch: check for check in checks if check.in_merge_queue}.values())


def renew_entries(server: Server, project: Project, remote: Remote, commit: str) -> None:
    """Judge a commit again if it is in the queue. Runs that finished are used again."""
    with server.database.reading() as db:
        queued = queued_checks(db, project)
        checks = [check for check in queued if db.get_one(Commit, check.head_id).sha == commit]
    for check in checks:
        assert check.head_branch
        sync_entry(server, project, remote, check.head_branch, check.started_by, again=True)


def sync_entry(
    server: Server, project: Project, remote: Remote, branch: str, pusher: str, again: bool = False
) -> None:
    """Give the commit on a queue's branch a check, or withdraw it if the branch has gone.

    Doing it twice changes nothing, unless the commit is to be judged `again`.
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
    earlier = [check_id for check_id, sha in judged if head and sha == head.sha]
    if not (head and tip) or (earlier and not again):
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
        if not still_connected(db, remote):
            return
        lifecycle.store(db, check)
        _carry_acceptances(db, check, members)
        lifecycle.start_simulators(db, check)
        for check_id in earlier:  # only now, so that the jobs that both need go on
            lifecycle.withdraw(db, db.get_one(Check, check_id), "It is being judged again.")
        lifecycle.announce(db, check)
    server.wake_workers()


def _carry_acceptances(db: Session, check: Check, numbers: list[int]) -> None:
    """What was accepted for the newest commit of each pull request holds in the queue too.

    Doing without a comparison was accepted for one change to one base, so it holds only for that
    pull request alone on that same base.
    """
    accepted = (
        select(StoredAcceptance)
        .join(Check, Check.head_id == StoredAcceptance.head_id)
        .join(PullRequest, PullRequest.check_id == Check.id)
        .where(Check.base_id == StoredAcceptance.base_id, Check.base_branch == check.base_branch)
        .where(PullRequest.project_id == check.project_id, PullRequest.number.in_(numbers))
    )
    ends = {"head_id": check.head_id, "base_id": check.base_id}
    carried = [each.subjects for each in db.scalars(select(StoredAcceptance).filter_by(**ends))]
    for each in db.scalars(accepted).all():
        same_change = len(numbers) == 1 and each.base_id == check.base_id
        subjects = [one for one in each.subjects if same_change or one[-1] not in _UNCOMPARED]
        if subjects and subjects not in carried:
            given = {"accepted_by": each.accepted_by, "created_at": each.created_at}
            db.add(StoredAcceptance(**ends, **given, subjects=subjects))
