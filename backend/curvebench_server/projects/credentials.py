"""A project's credentials, which are stored encrypted: those in its URL, and those for GitHub."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_common.git.repository import holds_secret, without_credentials
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.models import Project
from curvebench_server.storage.database import Database
from curvebench_server.storage.keys import KeyProblem, Keys, is_encrypted

_OF_A_LINK = ("token", "app_key", "webhook_secret")

log = logging.getLogger(__name__)


def set_url(project: Project, url: str, keys: Keys) -> None:
    project.url, project.secret_url = url, None
    if holds_secret(url):
        project.url, project.secret_url = without_credentials(url), keys.encrypt(url)


def whole_url(project: Project, keys: Keys) -> str | None:
    return keys.decrypt(project.secret_url) if project.secret_url else project.url


def key_problem(db: Session, project: Project, keys: Keys) -> str:
    """Return why its credentials can't be decrypted, or "" if they can."""
    link = db.get(GitHubLink, project.id)
    stored = [project.secret_url, *(getattr(link, name, None) for name in _OF_A_LINK)]
    try:
        for secret in filter(None, stored):
            keys.decrypt(secret)
    except KeyProblem as problem:
        return str(problem)
    return ""


def key_problems(database: Database, keys: Keys) -> list[str]:
    """For the operator, who is also told where the file is."""
    with database.explained(), database.reading() as db:
        projects = db.scalars(select(Project).order_by(Project.name)).all()
        found = {project.name: key_problem(db, project, keys) for project in projects}
    return [f"{name}: {cause} The file is {keys.file}." for name, cause in found.items() if cause]


def has_credentials(database: Database) -> bool:
    with database.explained(), database.reading() as db:
        in_url = db.scalar(select(Project.id).where(Project.secret_url.is_not(None)))
        return bool(in_url or db.scalar(select(GitHubLink.project_id)))


def encrypt_stored(database: Database, keys: Keys) -> None:
    """Encrypt what an earlier release stored in the clear.

    This is no migration, since one may run far from the data folder, where a new key would be lost.
    """
    with database.explained():
        with database.writing() as db, db.no_autoflush:
            for project in db.scalars(select(Project)).all():
                if project.url and holds_secret(project.url):
                    set_url(project, project.url, keys)
            for link in db.scalars(select(GitHubLink)).all():
                for name in _OF_A_LINK:
                    if (secret := getattr(link, name)) and not is_encrypted(secret):
                        setattr(link, name, keys.encrypt(secret))
            changed = bool(db.dirty)
        if changed:
            database.scrub(Project.__tablename__, GitHubLink.__tablename__)


def prepare_credentials(database: Database, keys: Keys) -> None:
    """For a server's start. Without the right key it still serves all that it has measured."""
    encrypt_stored(database, keys)
    for problem in key_problems(database, keys):
        log.warning("%s", problem)
