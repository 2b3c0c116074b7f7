"""`/bench` in the first line of a comment."""

import re

from sqlalchemy.orm import Session

from curvebench_common.errors import UserError
from curvebench_common.report.markdown import code
from curvebench_server.github.comments import write_comment
from curvebench_server.github_api.client import Remote
from curvebench_server.projects.models import Project
from curvebench_server.review.checks import lifecycle
from curvebench_server.review.checks.acceptance import accept
from curvebench_server.review.pulls import tracking
from curvebench_server.review.pulls.models import PullRequest
from curvebench_server.server import Server

COMMAND = "/bench"

_MAX_WORDS = 30
_HASH = re.compile(r"[0-9a-fA-F]{7,64}")
_USAGE = f"""\
| Comment | Effect |
|---|---|
| `{COMMAND}` | Measures on all boards |
| `{COMMAND} TARGET...` | Measures on the boards of these targets |
| `{COMMAND} approve HASH` | Lets this commit of a fork run on the simulators |
| `{COMMAND} TARGET... HASH` | Approves the commit, and measures on boards too |
| `{COMMAND} accept HASH` | Accepts this commit's changes, such as a slowdown or a rename |"""


def arguments_of(body: str) -> list[str] | None:
    """Our own comments start with a marker, so none of them is ever taken for a command."""
    words = body.lstrip().partition("\n")[0].split()
    return [word[:100] for word in words[1:_MAX_WORDS]] if words[:1] == [COMMAND] else None


def obey(
    server: Server,
    project: Project,
    remote: Remote,
    number: int,
    comment: int,
    author: str,
    words: list[str],
) -> None:
    if not remote.may_write(author):
        # One reply for a whole pull request, so that no stranger can make us write many.
        text = f"Only people with write permission can use `{COMMAND}`, so nothing was started."
        write_comment(remote, number, f"{project.name} permission", text)
        return
    try:
        with server.database.writing() as db:
            _start(db, tracking.find_pull(db, project, number), words, tracking.actor(author))
    except UserError as error:
        text = f"Nothing was started: {code(str(error))}\n\n{_USAGE}"
        write_comment(remote, number, f"{project.name} reply {comment}", text)
    server.wake_workers()


def _start(db: Session, pull: PullRequest, words: list[str], started_by: str) -> None:
    """A comment doesn't say which commit its author saw, so only a hash in it approves one."""
    commits = [word for word in words if _HASH.fullmatch(word)]
    targets = [word for word in words if word not in commits]
    if "accept" in targets:
        if len(commits) != 1 or targets != ["accept"]:
            raise UserError(f"Write `{COMMAND} accept`, the commit's whole hash, and nothing else.")
        tracking.require_newest(db, pull, commits[0])
        return accept(db, tracking.cleared_check(db, pull), started_by)
    for commit in commits:
        tracking.approve(db, pull, commit, started_by)
    check = tracking.cleared_check(db, pull)
    if targets != ["approve"]:
        lifecycle.start_boards(db, check, lifecycle.chosen_boards(db, targets), started_by)
    return None
