"""The server's copies of repositories, and what the database records of them."""

import errno
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError, suggestion
from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import (
    CommitInfo,
    GitError,
    Login,
    without_credentials,
)
from curvebench_common.git.submodules import Submodules
from curvebench_common.git.trees import tree_files
from curvebench_server.errors import Conflict
from curvebench_server.github_api.client import Remote
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.credentials import whole_url
from curvebench_server.projects.forks import require_cleared, vouching_commit
from curvebench_server.projects.lookup import tags_of
from curvebench_server.projects.models import Branch, Commit, CommitParent, Project, Tag
from curvebench_server.projects.privacy import hide_if_closed
from curvebench_server.projects.turns import turn_at_git, using_mirrors
from curvebench_server.server import Server
from curvebench_server.storage.keys import KeyProblem
from curvebench_server.storage.trees import open_archive, store_files

MAX_BRANCH_NAME = 255
"""Longer names are ignored: PostgreSQL limits the size of a key."""


@dataclass(frozen=True)
class Fetched:
    commit: Commit
    branch: str | None
    """The branch that was asked for, or else one whose tip the commit is."""


def mirror_of(server: Server, project: Project) -> Mirror:
    url = whole_url(project, server.keys)
    if url is None:
        raise UserError(f"'{project.name}' has no repository, only imported figures.")
    return Mirror(server.mirrors / f"{project.id}.git", url, partial(_login, server, project))


def _login(server: Server, project: Project) -> Login | None:
    with server.database.reading() as db:
        link = db.get(GitHubLink, project.id)
    return Remote(server.github, link).git_login() if link else None


def _require_current(server: Server, project: Project) -> None:
    """Else its source would be cloned again, under an id that a later project may get."""
    with server.database.reading() as db:
        if db.scalar(select(Project.url).filter_by(id=project.id)) != project.url:
            raise Conflict(f"'{project.name}' has just been removed, or given another URL.")


def fetch_commit(
    server: Server, project: Project, ref: str | None, *, to_run: bool = True
) -> Fetched:
    """Update the mirror and the recorded commits, and find a ref: by default, the main branch.

    A fork's commit that nobody has approved is refused, unless it is not fetched `to_run`.
    """
    mirror = mirror_of(server, project)
    with turn_at_git(project) as turn:
        _require_current(server, project)
        try:
            turn.update(mirror)
            branches = {n: tip for n, tip in mirror.branches().items() if len(n) <= MAX_BRANCH_NAME}
            tags = {n: sha for n, sha in mirror.tags().items() if len(n) <= MAX_BRANCH_NAME}
            default = project.default_branch
            if default not in branches:
                default = mirror.default_branch() or min(branches, default=None)
        except KeyProblem:
            raise
        except GitError as error:
            raise UserError(
                f"Can't fetch {without_credentials(mirror.url)}: {error}. "
                "Check the URL, and that the server may read it."
            ) from error
        ref = default if ref in (None, "HEAD") else ref
        if ref is None:
            raise UserError(f"The repository of '{project.name}' has no branch. Push one.")
        sha = branches.get(ref) or mirror.find(ref)
        if sha is None:
            hint = suggestion(ref, [*branches, *tags])
            raise UserError(f"'{project.name}' has no branch, tag or commit '{ref}'. {hint}")
        if to_run and sha not in branches.values():
            require_cleared(server, project, mirror, [sha], named=[ref])

        with server.database.reading() as db:
            tips = select(Commit.sha).join(Branch).where(Branch.project_id == project.id)
            known = db.scalars(tips.where(Commit.generation > 0)).all()
            known_tags = tags_of(db, project)
        new = mirror.ancestry(
            [sha, *branches.values(), *tags.values()], [*known, *known_tags.values()]
        )
        if new:
            hide_if_closed(server, project, [mirror.url])
        with server.database.writing() as db:
            ids = _record_commits(db, project, new)
            _record_branches(db, project, {name: ids[tip] for name, tip in branches.items()})
            if tags != known_tags:
                _record_tags(db, project, {name: ids[tagged] for name, tagged in tags.items()})
            db.execute(update(Project).filter_by(id=project.id).values(default_branch=default))
            commit = db.get_one(Commit, ids[sha])
    at_tip = (name for name in (ref, default, *branches) if name and branches.get(name) == sha)
    return Fetched(commit, next(at_tip, None))


def _record_commits(db: Session, project: Project, commits: list[CommitInfo]) -> dict[str, int]:
    """Return the id of each of the project's commits, by hash."""
    listing = select(Commit.sha, Commit.id, Commit.generation).filter_by(project_id=project.id)
    ids, generations = {}, {}
    for sha, commit_id, generation in db.execute(listing):
        ids[sha], generations[sha] = commit_id, generation
    unseen = [commit for commit in commits if not generations.get(commit.sha)]
    rows = []
    for commit in unseen:
        generations[commit.sha] = 1 + max(
            (generations.get(p, 0) for p in commit.parents), default=0
        )
        row = {
            "project_id": project.id,
            "sha": commit.sha,
            "generation": generations[commit.sha],
            "committed_at": commit.committed_at,
            "author": commit.author,
            "subject": commit.subject,
        }
        if commit.sha in ids:  # an import named it before git did
            db.execute(update(Commit).filter_by(id=ids[commit.sha]).values(row))
        else:
            rows.append(row)
    if rows:
        inserted = db.execute(insert(Commit).returning(Commit.sha, Commit.id), rows)
        ids.update((row.sha, row.id) for row in inserted)
    if edges := [
        {"commit_id": ids[commit.sha], "position": position, "parent_id": ids[parent]}
        for commit in unseen
        for position, parent in enumerate(commit.parents)
        if parent in ids  # not so if the history was first recorded from a shallow clone
    ]:
        db.execute(insert(CommitParent), edges)
    return ids


def _record_branches(db: Session, project: Project, tips: dict[str, int]) -> None:
    db.execute(delete(Branch).filter_by(project_id=project.id))
    db.add_all(Branch(project_id=project.id, name=n, commit_id=tip) for n, tip in tips.items())


def _record_tags(db: Session, project: Project, tags: dict[str, int]) -> None:
    db.execute(delete(Tag).filter_by(project_id=project.id))
    db.add_all(Tag(project_id=project.id, name=n, commit_id=commit) for n, commit in tags.items())


def open_tree(server: Server, project: Project, commit: Commit) -> IO[bytes]:
    """Return a commit's files as a gzipped tar file. What is lost or damaged is stored again."""
    archive = commit.tree and open_archive(server.artifacts, commit.tree)
    if not archive:
        with using_mirrors(project):
            _require_current(server, project)
            archive = open_archive(server.artifacts, _store_tree(server, project, commit))
    if not archive:
        raise OSError(errno.EIO, "files were damaged as soon as they were stored")
    return archive


def _store_tree(server: Server, project: Project, commit: Commit) -> str:
    mirror = mirror_of(server, project)
    if not (mirror.folder.exists() and mirror.resolve(commit.sha)):  # as after a restore
        try:
            fetch_commit(server, project, commit.sha, to_run=False)
        except UserError as error:  # the commit is known, so this is an outage
            raise GitError(str(error)) from error
    vouching = vouching_commit(server, project, mirror, commit)
    urls = _review_submodules(server, project, mirror, vouching) if vouching else set()
    trusted = None if vouching == commit.sha else urls
    files = tree_files(mirror, commit.sha, _submodule_mirrors(server, project), trusted)
    digest = store_files(server.artifacts, files)
    with server.database.writing() as db:
        db.execute(update(Commit).filter_by(id=commit.id).values(tree=digest))
    return digest


def _submodule_mirrors(server: Server, project: Project) -> Path:
    """Each project has its own, or it could read what another's credentials have fetched."""
    return server.mirrors / f"{project.id}.submodules"


def _review_submodules(server: Server, project: Project, mirror: Mirror, sha: str) -> set[str]:
    """Return their URLs. One that needs credentials makes the project private."""
    urls = Submodules(mirror, _submodule_mirrors(server, project)).urls(sha)
    hide_if_closed(server, project, (url for url, fetched in urls.items() if fetched))
    return set(urls)


def review_public_projects(server: Server) -> None:
    """Hide those whose repository has since been closed, or was added by an earlier release."""
    with server.database.reading() as db:
        public = select(Project).where(Project.private.is_(None), Project.url.is_not(None))
        projects = db.scalars(public).all()
    for project in projects:
        with suppress(UserError), using_mirrors(project):
            _require_current(server, project)
            mirror = mirror_of(server, project)
            hide_if_closed(server, project, [mirror.url])
            if not mirror.folder.exists():  # as after a restore
                mirror.update()
            for commit in _with_other_submodules(server, project, mirror):
                with suppress(UserError):
                    if vouching := vouching_commit(server, project, mirror, commit):
                        _review_submodules(server, project, mirror, vouching)


def _with_other_submodules(server: Server, project: Project, mirror: Mirror) -> list[Commit]:
    """Return one measured commit for each version of .gitmodules."""
    measured = select(Commit).filter_by(project_id=project.id).where(Commit.tree.is_not(None))
    with server.database.reading() as db:
        commits = db.scalars(measured).all()
    names = "".join(f"{commit.sha}:.gitmodules\n" for commit in commits).encode()
    blobs = mirror.text("cat-file", "--batch-check=%(objectname)", stdin=names).splitlines()
    versions = zip(blobs, commits, strict=True)
    return list(
        {blob: commit for blob, commit in versions if not blob.endswith("missing")}.values()
    )
