"""Adding a project, and its settings."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.git.repository import (
    GitError,
    Repository,
    needs_credentials,
    without_credentials,
)
from curvebench_server.auth.access import Admin
from curvebench_server.errors import Conflict
from curvebench_server.github_api.client import Remote
from curvebench_server.github_api.links import connect
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.credentials import set_url
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.models import IS_LISTED, Project
from curvebench_server.projects.overlays import require_overlay
from curvebench_server.projects.schemas import NewProject, ProjectSettings, ProjectView, Visibility
from curvebench_server.server import Server, ThisServer

router = APIRouter(tags=["projects"])


@dataclass(frozen=True)
class _Reached:
    url: str
    link: GitHubLink | None
    open_to_all: bool


@router.get("/projects")
def list_projects(server: ThisServer) -> list[ProjectView]:
    """Without a token, only the public ones."""
    with server.database.reading() as db:
        projects = db.scalars(select(Project).where(IS_LISTED).order_by(Project.name))
        return [ProjectView.of(db, project, server.keys) for project in projects.all()]


@router.post("/projects", status_code=201)
def create_project(body: NewProject, request: Request, server: ThisServer, _: Admin) -> ProjectView:
    """Add a repository, if the server can read it."""
    reached = _reach(server, body, request)
    with server.database.writing() as db:
        if db.scalar(select(Project).filter_by(name=body.name)):
            raise Conflict(f"There is a project '{body.name}' already. Choose another name.")
        return _store(server, db, Project(name=body.name), body, reached)


@router.put("/projects/{project}")
def replace_project(
    project: str, body: ProjectSettings, request: Request, server: ThisServer, _: Admin
) -> ProjectView:
    """Replace all its settings and credentials. Its history stays."""
    reached = _reach(server, body, request)
    with server.database.writing() as db:
        return _store(server, db, find_project(db, project), body, reached)


@router.patch("/projects/{project}")
def set_visibility(project: str, body: Visibility, server: ThisServer, _: Admin) -> ProjectView:
    """Make it private or public, whatever its repository is."""
    with server.database.writing() as db:
        found = find_project(db, project)
        found.private = body.private
        return ProjectView.of(db, found, server.keys)


def _reach(server: Server, body: ProjectSettings, request: Request) -> _Reached:
    require_overlay(server, body.overlay)
    link = connect(server.github, body.github, str(request.base_url)) if body.github else None
    url = body.url or (link.clone_url if link else None)
    if url is None:
        raise UserError("Give a git URL, or a repository on GitHub.")
    login = Remote(server.github, link).git_login() if link else None
    here = Repository(server.settings.data)
    try:
        here.ask_host(["ls-remote"], url, "HEAD", login=login)
    except GitError as error:
        shown = without_credentials(url)
        raise UserError(f"Can't read {shown}: {error}. Check the URL and its rights.") from error
    closed = link is not None and link.private
    return _Reached(url, link, not closed and needs_credentials(here, url) is False)


def _store(
    server: Server, db: Session, project: Project, body: ProjectSettings, reached: _Reached
) -> ProjectView:
    old_url, link = project.url, reached.link
    set_url(project, reached.url, server.keys)
    project.manifest_folder = body.manifest_folder
    project.overlay = body.overlay or project.overlay or ""
    if body.private is not None:
        project.private = body.private
    elif project.private is None or (not project.private and project.url != old_url):
        # An admin's "public" was said of the old repository.
        project.private = None if reached.open_to_all else True
    db.add(project)
    db.flush()
    if old := db.get(GitHubLink, project.id):
        if link and link.repository == old.repository:  # polling goes on where it was
            link.connected_at, link.polled_at = old.connected_at, old.polled_at
            link.branch_tips = old.branch_tips
        db.delete(old)
        db.flush()
    if link:
        link.project_id = project.id
        db.add(link)
    return ProjectView.of(db, project, server.keys)


@router.get("/projects/{project}")
def get_project(project: str, server: ThisServer) -> ProjectView:
    with server.database.reading() as db:
        return ProjectView.of(db, find_project(db, project), server.keys)
