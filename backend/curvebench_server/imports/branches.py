"""Gives a project without a repository the branches that its imported files name."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from curvebench_common.importing.wire import USUAL_DEFAULT_BRANCHES
from curvebench_server.projects.graph import NO_BRANCH
from curvebench_server.projects.models import Branch, Commit, Project


def record_imported_branches(db: Session, project: Project) -> None:
    """The default branch is `main` or `master`, or else the one with the most commits."""
    if project.url:  # git says what its branches are
        return
    own = Commit.project_id == project.id
    named = select(Commit.imported_branch).where(own, Commit.imported_branch != NO_BRANCH)
    longest_first = named.group_by(Commit.imported_branch).order_by(func.count().desc())
    names = [name for name in db.scalars(longest_first) if name]
    if not names:
        return
    if project.default_branch not in USUAL_DEFAULT_BRANCHES:
        usual = next((name for name in USUAL_DEFAULT_BRANCHES if name in names), None)
        project.default_branch = usual or project.default_branch or names[0]
    branch = func.coalesce(Commit.imported_branch, project.default_branch)
    by_date = select(branch, Commit.id).where(own).order_by(Commit.committed_at, Commit.id)
    tips = dict(db.execute(by_date).all())
    db.execute(delete(Branch).filter_by(project_id=project.id))
    db.add_all(Branch(project_id=project.id, name=name, commit_id=tips[name]) for name in names)
