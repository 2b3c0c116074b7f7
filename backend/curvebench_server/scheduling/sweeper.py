"""The thread that recovers lost jobs and wakes workers.

No request talks to the broker. If it is down or loses a message, the next sweep sends another.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from curvebench_common.git.repository import without_credentials
from curvebench_common.wire import BUILD_QUEUE, SIMULATOR_QUEUE, WAKE_TASK
from curvebench_server.scheduling.farm import dispatch
from curvebench_server.scheduling.jobs import leases, rebuilding
from curvebench_server.scheduling.local_broker import keep_local_broker
from curvebench_server.scheduling.models import Job
from curvebench_server.server import Server

log = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, server: Server) -> None:
        self._database = server.database
        self._settings = server.settings
        self._new_jobs = server.new_jobs
        self._stopped = False

    def sweep(self) -> None:
        with self._database.writing() as db:
            leases.expire(db, self._settings)
            rebuilding.put_back(db)
            dispatch.end_waits(db, self._settings)

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, name="sweeper", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopped = True
            self._new_jobs.set()
            thread.join(timeout=2)

    def _run(self) -> None:
        interval = self._settings.sweep_seconds
        # While the server was down, no worker could send a heartbeat. Give them time to.
        next_sweep = time.monotonic() + self._settings.lease_seconds
        trouble = ""
        with Celery(broker=self._settings.broker, set_as_current=False) as celery:
            while not self._stopped:
                self._new_jobs.clear()
                try:
                    if time.monotonic() >= next_sweep:
                        next_sweep = time.monotonic() + interval
                        self.sweep()
                    keep_local_broker(self._settings)
                    self._wake(celery)
                    trouble = ""
                except Exception as error:
                    if isinstance(error, SQLAlchemyError):  # nor while the database was
                        next_sweep = time.monotonic() + self._settings.lease_seconds
                    if trouble != (trouble := without_credentials(str(error))):
                        log.warning("Can't hand out jobs, and will keep trying: %s", trouble)
                self._new_jobs.wait(interval)

    def _wake(self, celery: Celery) -> None:
        """A worker that finds a job wakes others. Board hosts differ, so each gets a message."""
        with self._database.reading() as db:
            waiting = set(db.scalars(select(Job.queue).where(Job.state == "queued").distinct()))
            hosts = dispatch.queues_to_wake(db, waiting)
        for queue in (*(waiting & {BUILD_QUEUE, SIMULATOR_QUEUE}), *hosts):
            celery.send_task(WAKE_TASK, queue=queue, ignore_result=True, retry=False)
