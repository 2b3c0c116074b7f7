"""Finding projects and commits by the names that users give."""

from collections import defaultdict

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError, suggestion
from curvebench_server.errors import NotFound, Unnamed
from curvebench_server.projects.models import Branch, Commit, CommitParent, Project, Tag

NEWEST_FIRST = (Commit.generation.desc(), Commit.committed_at.desc(), Commit.id.desc())
"""Git order: no commit comes after one of its parents."""

MIN_PREFIX = 4

# Statements that most requests need are made once: making one takes as long as running it.
_PROJECTS = select(Project)
_COMMITS = select(Commit).where(Commit.project_id == bindparam("project"))
_TIP_ID = select(Branch.commit_id).filter_by(
    project_id=bindparam("project"), name=bindparam("name")
)
_BY_HASH_OR_BRANCH = _COMMITS.where(
    (Commit.sha == bindparam("name")) | (Commit.id == _TIP_ID.scalar_subquery())
).order_by(Commit.sha != bindparam("name"))
_PARENTS = (
    select(CommitParent.commit_id, CommitParent.parent_id)
    .join(Commit, Commit.id == CommitParent.commit_id)
    .where(Commit.project_id == bindparam("project"), Commit.generation <= bindparam("generation"))
)
_FIRST_PARENTS = _PARENTS.where(CommitParent.position == 0)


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


def ancestry(db: Session, tip: Commit, first_parent: bool = False) -> set[int]:
    """Return the ids of a commit and of all that it descends from.

    This is no recursive query, for which PostgreSQL scans the whole table once per generation.
    """
    query = _FIRST_PARENTS if first_parent else _PARENTS
    bounds = {"project": tip.project_id, "generation": tip.generation}
    parents = defaultdict(list)
    for child, parent in db.connection().execute(query, bounds).all():
        parents[child].append(parent)
    reached = [tip.id]
    for commit in reached:
        reached += parents.pop(commit, ())
    return set(reached)
