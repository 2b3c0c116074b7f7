"""What follows when a project's settings are corrected. It all needs `Database.writing`."""

from uuid import uuid4

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from curvebench_server.github.inbox import News, enqueue
from curvebench_server.github.models import Event
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.review.checks.lifecycle import withdraw
from curvebench_server.review.checks.models import Check, Delivery
from curvebench_server.review.comparisons.models import StoredAcceptance
from curvebench_server.review.pulls.merge_queue import queued_checks
from curvebench_server.review.pulls.models import PullRequest
from curvebench_server.scheduling.runs.lifecycle import cancel


def set_folder(db: Session, project: Project, folder: str | None) -> None:
    """What another folder's manifest has built stays in the history, but no verdict rests on it."""
    if folder == project.manifest_folder:
        return
    project.manifest_folder, reason = folder, "The project's manifest folder was changed."
    unjudged = select(Check).filter_by(project_id=project.id, verdict="pending")
    for check in db.scalars(unjudged).all():
        withdraw(db, check, reason)
    built = (Run.project_id == project.id) & (Run.trigger != "import")
    for run in db.scalars(select(Run).where(built, Run.state.in_(OPEN_STATES))).all():
        cancel(db, run, reason)
    db.execute(update(Run).where(built).values(outdated=True))

    unmerged = (
        select(Check.head_id)
        .join(PullRequest, PullRequest.check_id == Check.id)
        .where(PullRequest.project_id == project.id, PullRequest.state != "merged")
    )
    queued = [check.head_id for check in queued_checks(db, project)]
    head = StoredAcceptance.head_id
    db.execute(delete(StoredAcceptance).where(head.in_(unmerged) | head.in_(queued)))
    _judge_again(db, project)


def set_link(db: Session, project: Project, link: GitHubLink | None) -> None:
    """Disconnecting keeps the pull requests, until another repository is connected."""
    old = db.get(GitHubLink, project.id)
    if link and old and link.is_same_repository(old):  # polling goes on where it was
        link.connected_at, link.polled_at = old.connected_at, old.polled_at
        link.branch_tips = old.branch_tips
    elif link and not old and _has_pulls_of(db, project, link):
        _judge_again(db, project)  # nobody has followed them meanwhile
    elif link:
        _forget_pulls(db, project)
    if old:
        db.delete(old)
        db.flush()
    if link:
        link.project_id = project.id
        db.add(link)


def _has_pulls_of(db: Session, project: Project, link: GitHubLink) -> bool:
    newest = select(PullRequest).filter_by(project_id=project.id).order_by(PullRequest.updated_at)
    pulls = db.scalars(newest).all()
    return bool(pulls) and pulls[-1].url.endswith(f"/{link.repository}/pull/{pulls[-1].number}")


def _judge_again(db: Session, project: Project) -> None:
    newest = select(PullRequest.check_id).filter_by(project_id=project.id, state="open")
    live = db.scalars(select(Check).where(Check.id.in_(newest))).all()
    for head in dict.fromkeys(check.head_id for check in (*live, *queued_checks(db, project))):
        subject = {"commit": db.get_one(Commit, head).sha, "login": None}
        enqueue(db, project.id, News(f"correction:{uuid4()}", "rerun", subject))


def _forget_pulls(db: Session, project: Project) -> None:
    """Their checks and runs stay, without the numbers, which now mean other pull requests."""
    of_pulls = (Check.project_id == project.id) & Check.pull_request.is_not(None)
    for check in db.scalars(select(Check).where(of_pulls)).all():
        withdraw(db, check, "The project was connected to another repository.")
    db.execute(delete(Delivery).where(Delivery.check_id.in_(select(Check.id).where(of_pulls))))
    for table in (PullRequest, Event):
        db.execute(delete(table).filter_by(project_id=project.id))
    for numbered in (Check, Run):
        db.execute(update(numbered).filter_by(project_id=project.id).values(pull_request=None))
