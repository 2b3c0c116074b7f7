"""What the server does by itself, besides handing out jobs. Each chore finds its work in the
database, so a restart loses none, and has a thread, so a slow GitHub holds up no verdict.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from curvebench_server.admin.retention import prune_as_set
from curvebench_server.github.inbox import handle_events
from curvebench_server.github.outbox import deliver_reports
from curvebench_server.github.polling import poll_links
from curvebench_server.projects.mirrors import review_public_projects
from curvebench_server.results.skipped import count_skipped_vectors
from curvebench_server.review.bisections.search import advance_bisections
from curvebench_server.review.judging import judge_checks
from curvebench_server.server import Server

CHORES: dict[Callable[[Server], None], float] = {
    poll_links: 0.5,
    handle_events: 0.5,
    judge_checks: 0.5,
    advance_bisections: 0.5,
    deliver_reports: 0.5,
    prune_as_set: 3600,
    count_skipped_vectors: 3600,
    review_public_projects: 3600,
}
"""Each with the seconds between its turns."""


log = logging.getLogger(__name__)


@contextmanager
def running(server: Server) -> Iterator[None]:
    stop = threading.Event()
    for chore in CHORES:
        arguments = (chore, server, stop)
        threading.Thread(target=_repeat, args=arguments, name=chore.__name__, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _repeat(chore: Callable[[Server], None], server: Server, stop: threading.Event) -> None:
    failing = False
    while not stop.is_set():
        try:
            chore(server)
            failing = False
        except Exception as error:
            if not failing:
                cause = getattr(error, "orig", error)  # a database's error, without its statement
                log.warning("%s failed, and will keep trying: %r", chore.__name__, cause)
            failing = True
        stop.wait(CHORES[chore])
