"""Commits that no branch or tag holds. A host serves those of every fork too, so they are a
stranger's until someone has vouched for them, whichever name leads to them.
"""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import is_local
from curvebench_server.errors import Conflict
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.models import Commit, Project
from curvebench_server.server import Server, Vetting


def require_cleared(
    server: Server,
    project: Project,
    mirror: Mirror,
    shas: Collection[str],
    named: Collection[str | None] = (),
) -> None:
    """Refuse unless all these commits may run. `named` has the refs that a maintainer gave.

    Without GitHub nothing can be approved beforehand, so naming a whole hash is the approval.
    """
    with server.database.reading() as db:
        connected = db.get(GitHubLink, project.id) is not None
    if not connected and is_local(mirror.url):  # a folder has no forks
        return
    loose = mirror.off_branches(shas)
    for sha in (sha for sha in shas if sha in loose):
        with server.database.reading() as db:
            refusal = _refusal(server, db, project, sha, connected, sha in named)
            parents = mirror.text("rev-parse", f"{sha}^@").split() if refusal else []
        if refusal and not (connected and len(parents) == 2 and sha in mirror.trial_merges()):
            raise Conflict(refusal)
        if refusal:  # GitHub made it, of the two
            require_cleared(server, project, mirror, parents)


def _refusal(
    server: Server, db: Session, project: Project, sha: str, connected: bool, named: bool
) -> str | None:
    commit = db.scalar(select(Commit.id).filter_by(project_id=project.id, sha=sha))
    known = server.vetting(db, commit) if commit else Vetting(None, [], has_run=False)
    if known.approved_into or (named and not connected):
        return None
    if known.pull_request and connected:
        return f"#{known.pull_request} comes from a fork. Review and approve its commit {sha}."
    if known.has_run:
        return None
    remedy = "Review it, and give that whole hash or push a branch that holds it."
    if connected:
        remedy = "Review it, and approve it in its pull request or push a branch that holds it."
    return f"No branch or tag of '{project.name}' holds {sha}, so it may be a fork's. {remedy}"


def vouching_commit(server: Server, project: Project, mirror: Mirror, commit: Commit) -> str:
    """Return the commit whose submodules' URLs may be given credentials on this one's behalf.

    That is itself, or for a stranger's the tip of its base branch: "" if there is none.
    """
    with server.database.reading() as db:
        connected = db.get(GitHubLink, project.id) is not None
        bases = server.vetting(db, commit.id).approved_into
    if (not connected and is_local(mirror.url)) or not mirror.off_branches([commit.sha]):
        return commit.sha
    tips = mirror.branches()
    return next((tips[name] for name in (*bases, project.default_branch) if name in tips), "")
