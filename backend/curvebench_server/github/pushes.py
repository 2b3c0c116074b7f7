"""A push to a branch is measured, and takes over from that branch's earlier pushes."""

from typing import Any

from sqlalchemy import select

from curvebench_server.projects.mirrors import fetch_commit
from curvebench_server.projects.models import Branch, Commit, Project
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.review.checks.lifecycle import release
from curvebench_server.scheduling.runs.lifecycle import find_shared_run, start_run
from curvebench_server.server import Server


def measure_push(
    server: Server, project: Project, filters: dict[str, Any], branch: str, commit: str, pusher: str
) -> None:
    """Webhooks come in any order, so this goes by where the branch is now.

    On the default branch each push is measured, even an overtaken one: that is the history.
    """
    default = fetch_commit(server, project, None).branch
    with server.database.writing() as db:
        tip = db.scalar(select(Branch.commit_id).filter_by(project_id=project.id, name=branch))
        pushed = db.scalar(select(Commit.id).filter_by(project_id=project.id, sha=commit))
        wanted = pushed if branch == default else tip
        shared = find_shared_run(db, wanted, filters) if wanted else None
        if shared and shared.state in OPEN_STATES and branch == default:
            shared.branch = branch  # or deleting the branch that was merged would cancel it
        if wanted and not shared:
            place = {"project_id": project.id, "commit_id": wanted, "branch": branch}
            start_run(db, Run(**place, trigger="push", started_by=pusher, filters=filters))
        earlier = select(Run).filter_by(project_id=project.id, branch=branch, trigger="push")
        for run in db.scalars(earlier.where(Run.state.in_(OPEN_STATES))).all():
            if run.commit_id != tip:
                release(db, run, "Its branch has moved on." if tip else "Its branch was deleted.")
    server.wake_workers()
