"""Tries something that needs GitHub, and says when to try again."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import update

from curvebench_common.errors import UserError
from curvebench_server.github_api.client import RateLimited, Remote
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.projects.models import Project
from curvebench_server.server import Server
from curvebench_server.storage.base import now

_MAX_PAUSE = 600

log = logging.getLogger(__name__)


def attempt(
    server: Server, project_id: int, failures: int, action: Callable[[Project, Remote], None]
) -> datetime | None:
    """Return None if it is done, or moot since the project is no longer connected."""
    with server.database.reading() as db:
        project, link = db.get_one(Project, project_id), db.get(GitHubLink, project_id)
    if link is None:
        return None
    problem, pause = "", min(2.0 ** min(failures, 10), _MAX_PAUSE)
    try:
        action(project, Remote(server.github, link))
    except RateLimited as limit:
        problem, pause = "GitHub's rate limit is used up.", limit.seconds
    except UserError as error:
        problem = str(error)
    except Exception:
        log.exception("%s: an exchange with GitHub failed", project.name)
        problem = "An exchange with GitHub failed. See the server's log."
    if problem != link.problem:
        if problem:
            log.warning("%s: %s It will be tried again.", project.name, problem)
        with server.database.writing() as db:
            db.execute(update(GitHubLink).filter_by(project_id=project_id).values(problem=problem))
    return now() + timedelta(seconds=pause) if problem else None
