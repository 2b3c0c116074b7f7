"""Adding a project, and its settings."""

from fastapi import APIRouter, Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_server.admin.corrections import set_folder, set_link
from curvebench_server.auth.access import Admin
from curvebench_server.errors import Conflict
from curvebench_server.github_api.links import connect
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.credentials import set_url, whole_url
from curvebench_server.projects.lookup import find_project
from curvebench_server.projects.models import IS_LISTED, Project
from curvebench_server.projects.overlays import require_overlay
from curvebench_server.projects.reaching import Reached, check_manifest_folder, reach
from curvebench_server.projects.schemas import (
    NewProject,
    ProjectChanges,
    ProjectSettings,
    ProjectView,
    SavedProject,
)
from curvebench_server.server import Server, ThisServer

router = APIRouter(tags=["projects"])


@router.get("/projects")
def list_projects(server: ThisServer) -> list[ProjectView]:
    """Without a token, only the public ones."""
    with server.database.reading() as db:
        projects = db.scalars(select(Project).where(IS_LISTED).order_by(Project.name))
        return [ProjectView.of(db, project, server.keys) for project in projects.all()]


@router.post("/projects", status_code=201)
def create_project(
    body: NewProject, request: Request, server: ThisServer, _: Admin
) -> SavedProject:
    """Add a repository, if the server can read it and finds the manifest's folder there."""
    link = _connect(server, body, request)
    reached = reach(server, body.url, link)
    warning = _check_manifest(server, reached, body.manifest_folder, body.overlay)
    with server.database.writing() as db:
        _require_unused(db, body.name)
        project = Project(
            name=body.name, manifest_folder=body.manifest_folder, overlay=body.overlay or ""
        )
        _set_repository(server, project, reached, body.private)
        db.add(project)
        db.flush()
        set_link(db, project, link)
        return _saved(server, db, project, warning)


@router.put("/projects/{project}")
def replace_project(
    project: str, body: ProjectSettings, request: Request, server: ThisServer, _: Admin
) -> SavedProject:
    """Replace all its settings and credentials. Its history stays."""
    with server.database.reading() as db:
        overlay = body.overlay or find_project(db, project).overlay
    link = _connect(server, body, request)
    reached = reach(server, body.url, link)
    warning = _check_manifest(server, reached, body.manifest_folder, overlay)
    with server.database.writing() as db:
        found = find_project(db, project)
        found.overlay = overlay
        set_folder(db, found, body.manifest_folder)
        _set_repository(server, found, reached, body.private)
        set_link(db, found, link)
        return _saved(server, db, found, warning)


@router.patch("/projects/{project}")
def correct_project(
    project: str, body: ProjectChanges, request: Request, server: ThisServer, _: Admin
) -> SavedProject:
    """Change the settings that are given, and keep the others with their credentials.

    A `github` of null disconnects it.
    """
    given = body.model_fields_set
    require_overlay(server, body.overlay)
    with server.database.reading() as db:
        found = find_project(db, project)
        old_link = db.get(GitHubLink, found.id)
    link = _connect(server, body, request) if "github" in given else old_link
    folder = body.manifest_folder if "manifest_folder" in given else found.manifest_folder
    reached, warning = None, ""
    if given & {"url", "github", "manifest_folder"}:
        moved = link and not (old_link and link.is_same_repository(old_link))
        url = body.url if "url" in given or moved else whole_url(found, server.keys)
        reached = reach(server, url, link)
        warning = _check_manifest(server, reached, folder, body.overlay or found.overlay)
    with server.database.writing() as db:
        found = find_project(db, project)
        if body.name and body.name != found.name:
            _require_unused(db, body.name)
            found.name = body.name
        found.overlay = body.overlay or found.overlay
        if reached:
            set_folder(db, found, folder)
            _set_repository(server, found, reached, body.private)
        elif body.private is not None:
            found.private = body.private
        if "github" in given:
            set_link(db, found, link)
        return _saved(server, db, found, warning)


def _connect(server: Server, body: ProjectSettings, request: Request) -> GitHubLink | None:
    return connect(server.github, body.github, str(request.base_url)) if body.github else None


def _check_manifest(
    server: Server, reached: Reached, folder: str | None, overlay: str | None
) -> str:
    """An overlay may bring the manifest with it."""
    require_overlay(server, overlay)
    return "" if overlay else check_manifest_folder(server, reached, folder)


def _require_unused(db: Session, name: str) -> None:
    if db.scalar(select(Project).filter_by(name=name)):
        raise Conflict(f"There is a project '{name}' already. Choose another name.")


def _set_repository(
    server: Server, project: Project, reached: Reached, private: bool | None
) -> None:
    old_url = project.url
    set_url(project, reached.url, server.keys)
    if private is not None:
        project.private = private
    elif project.private is None or (not project.private and project.url != old_url):
        # An admin's "public" was said of the old repository.
        project.private = None if reached.open_to_all else True


def _saved(server: Server, db: Session, project: Project, warning: str) -> SavedProject:
    return SavedProject(**dict(ProjectView.of(db, project, server.keys)), warning=warning)


@router.get("/projects/{project}")
def get_project(project: str, server: ThisServer) -> ProjectView:
    with server.database.reading() as db:
        return ProjectView.of(db, find_project(db, project), server.keys)
