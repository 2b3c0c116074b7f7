"""Requests take turns at a project's mirror, and only so many may wait for one.

Without turns, the slower of two fetches could record the older branch tips last. Without the
limits, a git host that hangs would come to hold any number of the server's threads.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import GitError
from curvebench_server.errors import Busy
from curvebench_server.projects.models import Project

MAX_WAITING_FOR_A_PROJECT = 32
MAX_WAITING = 128

_RETRY_SECONDS = 30


@dataclass
class _Line:
    lock: threading.Lock = field(default_factory=threading.Lock)
    length: int = 0
    failure: str = ""
    failed_at: float = 0


_lines: defaultdict[int, _Line] = defaultdict(_Line)
_counting = threading.Lock()
_users: Counter[int] = Counter()
_user_left = threading.Condition()


@dataclass(frozen=True)
class Turn:
    _line: _Line
    _arrived_at: float

    def update(self, mirror: Mirror) -> None:
        """A fetch that failed while this request waited fails it too, without another wait."""
        if self._line.failed_at > self._arrived_at:
            raise GitError(self._line.failure)
        try:
            mirror.update()
        except GitError as error:
            self._line.failure, self._line.failed_at = str(error), time.monotonic()
            raise


@contextmanager
def turn_at_git(project: Project, seconds: float = -1) -> Iterator[Turn]:
    """With `seconds`, wait no longer than that."""
    with _counting:
        line = _lines[project.id]
        if line.length >= MAX_WAITING_FOR_A_PROJECT:
            cause = f"{line.length} requests are waiting for the git host of '{project.name}'"
            raise Busy(f"{cause}, which is the limit.", _RETRY_SECONDS)
        if sum(each.length for each in _lines.values()) >= MAX_WAITING:
            cause = f"{MAX_WAITING} requests are waiting for git hosts"
            raise Busy(f"{cause}, which is the limit.", _RETRY_SECONDS)
        line.length += 1
    try:
        turn = Turn(line, time.monotonic())
        if not line.lock.acquire(timeout=seconds):
            raise Busy(
                f"The server is waiting for the git host of '{project.name}'.", _RETRY_SECONDS
            )
        try:
            yield turn
        finally:
            line.lock.release()
    finally:
        with _counting:
            line.length -= 1


@contextmanager
def using_mirrors(project: Project) -> Iterator[None]:
    """For work that writes a project's source to disk, but needs no turn."""
    with _user_left:
        _users[project.id] += 1
    try:
        yield
    finally:
        with _user_left:
            _users[project.id] -= 1
            _user_left.notify_all()


@contextmanager
def alone_with_mirrors(project: Project) -> Iterator[None]:
    """Wait for the work in flight. Take the project's URL away first, so that no more begins."""
    with _user_left:
        _user_left.wait_for(lambda: not _users[project.id])
    with turn_at_git(project):
        yield
