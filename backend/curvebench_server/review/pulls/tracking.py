"""Keeps each pull request's check on its newest commit, and runs only what is cleared to run."""

import re
import threading
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.text import one_line
from curvebench_server.errors import Conflict, NotFound
from curvebench_server.github_api import payloads
from curvebench_server.github_api.client import Remote
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.lookup import branch_tip
from curvebench_server.projects.mirrors import fetch_commit
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.runs import Priority, Run
from curvebench_server.review.checks import lifecycle
from curvebench_server.review.checks.models import Check
from curvebench_server.review.pulls.models import PullRequest
from curvebench_server.server import Server
from curvebench_server.storage.base import now

LABEL = "bench"

_MAX_TITLE = 256

# Without it, the slower of two looks at GitHub could record the older commit last.
_syncing = threading.Lock()


def actor(login: str) -> str:
    """Return how the record of who started what names someone on GitHub."""
    return f"github:{login}"


def find_pull(db: Session, project: Project, number: int) -> PullRequest:
    if pull := db.scalar(select(PullRequest).filter_by(project_id=project.id, number=number)):
        return pull
    raise NotFound(f"'{project.name}' has no pull request {number} that this server has seen.")


def sync_pull(
    server: Server, project: Project, remote: Remote, number: int, outdated: int | None = None
) -> None:
    """Make the records follow what GitHub says now. Doing it twice changes nothing.

    `outdated` is a check to replace even if its commit is still the newest.
    """
    with _syncing:
        theirs = remote.get(payloads.Pull, f"pulls/{number}")
        known = select(PullRequest).filter_by(project_id=project.id, number=number)
        with server.database.reading() as db:
            seen = db.scalar(known)
            current = db.get(Check, seen.check_id) if seen and seen.check_id else None
            up_to_date = (
                current is not None
                and current.id != outdated
                and current.verdict != "cancelled"
                and current.base_branch == theirs.base.ref
                and db.get_one(Commit, current.head_id).sha == theirs.head.sha
                and not (current.head_run and db.get_one(Run, current.head_run).outdated)
            )
        label_event, labelled_by = _label(remote, theirs, seen)
        is_open = theirs.state == "open"
        draft = _draft(server, project, remote, theirs) if is_open and not up_to_date else None

        with server.database.writing() as db:
            if not still_connected(db, remote):
                return
            pull = db.scalar(known) or PullRequest(project_id=project.id, number=number)
            newly_labelled = label_event != pull.label_event
            _describe(pull, theirs)
            pull.label_event, pull.labelled_by = label_event, labelled_by
            db.add(pull)
            older = db.get(Check, pull.check_id) if pull.check_id else None
            if draft:
                # Connecting brings all open pull requests at once. New pushes go ahead of them.
                idle = theirs.updated_at < remote.link.connected_at.replace(microsecond=0)
                priority = Priority.UP if idle and not older else Priority.PULL_REQUEST
                _replace_check(db, pull, draft, older, priority)
            elif older and not is_open:
                lifecycle.withdraw(db, older, f"Pull request #{number} was {pull.state}.")
            elif older and older.head_run and newly_labelled:
                _start_labelled_boards(db, pull, older)
    server.wake_workers()


def renew_pulls(server: Server, project: Project, remote: Remote, commit: str) -> None:
    """Judge again each pull request that is at this commit. Runs that finished are used again.

    The webhook's own list of pull requests won't do: it leaves out those from forks.
    """
    at_commit = (
        select(PullRequest)
        .join(Check, Check.id == PullRequest.check_id)
        .join(Commit, Commit.id == Check.head_id)
        .where(PullRequest.project_id == project.id, Commit.sha == commit)
    )
    with server.database.reading() as db:
        pulls = db.scalars(at_commit).all()
    for pull in pulls:
        sync_pull(server, project, remote, pull.number, outdated=pull.check_id)


def still_connected(db: Session, remote: Remote) -> bool:
    """An admin may have connected another repository while GitHub was answering."""
    stored = db.get(GitHubLink, remote.link.project_id)
    return stored is not None and stored.is_same_repository(remote.link)


def require_newest(db: Session, pull: PullRequest, commit: str) -> Check:
    """Only a whole hash will do: a short one can be matched on purpose."""
    check = _open_check(db, pull)
    head = db.get_one(Commit, check.head_id).sha
    if commit.lower() != head:
        raise Conflict(
            f"The newest commit of #{pull.number} is {head}. Review it, and give that whole hash."
        )
    return check


def approve(db: Session, pull: PullRequest, commit: str, approved_by: str) -> None:
    check = require_newest(db, pull, commit)
    if check.head_run is None:
        check.approved_by = approved_by
        _start(db, pull, check, Priority.PULL_REQUEST)


def cleared_check(db: Session, pull: PullRequest) -> Check:
    check = _open_check(db, pull)
    if check.head_run is None:
        head = db.get_one(Commit, check.head_id).sha
        raise Conflict(f"#{pull.number} comes from a fork. Review and approve its commit {head}.")
    return check


def pull_number(ref: str | None) -> int | None:
    return int(ref[1:]) if ref and re.fullmatch(r"#[1-9][0-9]{0,8}", ref) else None


def cleared_head(server: Server, project: Project, number: int) -> str:
    """Return the hash of a pull request's newest commit, if that may run."""
    with server.database.reading() as db:
        link = db.get(GitHubLink, project.id)
    if link is None:
        raise UserError(f"'{project.name}' is not connected to GitHub. Give a branch or a commit.")
    sync_pull(server, project, Remote(server.github, link), number)
    with server.database.reading() as db:
        return db.get_one(Commit, cleared_check(db, find_pull(db, project, number)).head_id).sha


def _open_check(db: Session, pull: PullRequest) -> Check:
    if pull.state != "open" or pull.check_id is None:
        raise Conflict(f"#{pull.number} is {pull.state}, so nothing of it is measured.")
    return db.get_one(Check, pull.check_id)


def _draft(server: Server, project: Project, remote: Remote, theirs: payloads.Pull) -> Check:
    """The base comes from git, since GitHub's `base.sha` can be stale."""
    head = fetch_commit(server, project, f"refs/pull/{theirs.number}/head", to_run=False).commit
    if head.sha != theirs.head.sha:  # that ref can lag behind, or be ahead
        head = fetch_commit(server, project, theirs.head.sha, to_run=False).commit
    with server.database.reading() as db:
        tip = branch_tip(db, project, theirs.base.ref)
    check = lifecycle.draft_merge_check(server, project, head, tip)
    check.pull_request, check.started_by = theirs.number, actor(theirs.author)
    check.head_branch = None if theirs.from_fork else theirs.head.ref
    check.base_branch, check.filters = theirs.base.ref, remote.link.filters
    return check


def _describe(pull: PullRequest, theirs: payloads.Pull) -> None:
    pull.title, pull.author, pull.url = (
        one_line(theirs.title, _MAX_TITLE),
        theirs.author,
        theirs.html_url,
    )
    pull.state = "merged" if theirs.merged_at else theirs.state
    pull.head_branch, pull.base_branch = theirs.head.ref, theirs.base.ref
    pull.fork, pull.updated_at = theirs.from_fork, now()


def _label(
    remote: Remote, theirs: payloads.Pull, seen: PullRequest | None
) -> tuple[int | None, str | None]:
    """Return the event that set the label, and who did if they may write. Triage can label too."""
    if theirs.state != "open" or not any(label.name == LABEL for label in theirs.labels):
        return None, None
    events = remote.pages(payloads.IssueEvent, f"issues/{theirs.number}/events")
    settings = [e for e in events if e.event == "labeled" and e.label and e.label.name == LABEL]
    last = max(settings, key=lambda event: event.id, default=None)
    if last is None or last.actor is None:
        return None, None
    if seen and seen.label_event == last.id:
        return last.id, seen.labelled_by
    return last.id, actor(last.actor.login) if remote.may_write(last.actor.login) else None


def _replace_check(
    db: Session, pull: PullRequest, check: Check, older: Check | None, priority: Priority
) -> None:
    lifecycle.store(db, check)
    pull.check_id = check.id
    if older and older.head_id == check.head_id:  # reopened, or given another base
        check.approved_by = older.approved_by
    if check.approved_by or not pull.fork:
        _start(db, pull, check, priority)
        if older and older.head_id == check.head_id and older.head_board_run:
            asked = db.get_one(Run, older.head_board_run)
            lifecycle.start_boards(db, check, asked.boards, asked.started_by)
    if older:  # only now, so that the jobs that both need go on
        lifecycle.withdraw(db, older, f"Pull request #{pull.number} has moved on.")
    lifecycle.announce(db, check)


def _start(db: Session, pull: PullRequest, check: Check, priority: Priority) -> None:
    lifecycle.start_simulators(db, check, priority)
    _start_labelled_boards(db, pull, check)


def _start_labelled_boards(db: Session, pull: PullRequest, check: Check) -> None:
    if pull.labelled_by:
        with suppress(UserError):  # the farm has no board
            targets = lifecycle.chosen_boards(db, [])
            lifecycle.start_boards(db, check, targets, pull.labelled_by)
