"""Finding projects and commits by the names that users give."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError, suggestion
from curvebench_server.errors import NotFound, Unnamed
from curvebench_server.projects.models import IS_LISTED, Branch, Commit, Project, Tag
from curvebench_server.projects.schemas import CommitSummary

MIN_PREFIX = 4

# Statements that most requests need are made once: making one takes as long as running it.
_PROJECTS = select(Project).where(IS_LISTED)
_COMMITS = select(Commit).where(Commit.project_id == bindparam("project"))
_TIP_ID = select(Branch.commit_id).filter_by(
    project_id=bindparam("project"), name=bindparam("name")
)
_BY_HASH_OR_BRANCH = _COMMITS.where(
    (Commit.sha == bindparam("name")) | (Commit.id == _TIP_ID.scalar_subquery())
).order_by(Commit.sha != bindparam("name"))


def no_project_yet(db: Session, name: str | None) -> bool:
    """Whether a request names no project, and a new server has none to take instead."""
    return name is None and db.scalar(select(Project.id).where(IS_LISTED).limit(1)) is None


def find_project(db: Session, name: str | None) -> Project:
    """A server's only project needs no name."""
    projects = {project.name: project for project in db.scalars(_PROJECTS)}
    if name is None:
        if len(projects) != 1:
            raise Unnamed(f"Name a project. {suggestion('', projects)}")
        return next(iter(projects.values()))
    if name not in projects:
        raise NotFound(f"Unknown project '{name}'. {suggestion(name, projects)}")
    return projects[name]


def match_commit(db: Session, project: Project, name: str) -> Commit | None:
    """Return the commit that a hash, a branch, a tag or a short hash names."""
    if commit := db.scalar(_BY_HASH_OR_BRANCH, {"project": project.id, "name": name}):
        return commit
    if commit := db.scalar(_COMMITS.join(Tag).where(Tag.name == name), {"project": project.id}):
        return commit
    if len(name) < MIN_PREFIX:
        return None
    starts = Commit.sha.startswith(name.lower(), autoescape=True)
    if name.isascii() and name.isalnum():  # no index serves LIKE
        starts &= Commit.sha.between(name.lower(), f"{name.lower()}zzzz")
    found = db.scalars(_COMMITS.where(starts).limit(2), {"project": project.id}).all()
    if len(found) > 1:
        raise UserError(f"Several commits start with '{name}'. Give more of the hash.")
    return found[0] if found else None


def find_commit(db: Session, project: Project, name: str) -> Commit:
    if commit := match_commit(db, project, name):
        return commit
    raise NotFound(f"'{project.name}' has no commit or branch '{name}'. Start a run to fetch it.")


def branch_tip(db: Session, project: Project, name: str) -> Commit:
    tips = select(Commit).join(Branch).where(Branch.project_id == project.id)
    if tip := db.scalar(tips.where(Branch.name == name)):
        return tip
    raise NotFound(f"'{project.name}' has no branch '{name}'.")


def tags_of(db: Session, project: Project) -> dict[str, str]:
    """Return the hash of each tag's commit."""
    tags = select(Tag.name, Commit.sha).join(Commit).where(Tag.project_id == project.id)
    return {row.name: row.sha for row in db.execute(tags)}


def summaries(db: Session, ids: Iterable[int]) -> dict[int, CommitSummary]:
    commits = db.scalars(select(Commit).where(Commit.id.in_(list(ids))))
    return {commit.id: CommitSummary.model_validate(commit) for commit in commits}
