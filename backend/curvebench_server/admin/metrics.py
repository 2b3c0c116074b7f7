"""What Prometheus reads. All but the times of jobs comes from the database."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from curvebench_server.projects.visibility import ALL_PROJECTS
from curvebench_server.scheduling.boards.standing import Standing
from curvebench_server.scheduling.farm.schemas import BoardView, QueueView
from curvebench_server.scheduling.farm.views import view_farm
from curvebench_server.scheduling.models import Job
from curvebench_server.server import Server
from curvebench_server.storage.base import now


@dataclass
class ServerMetrics(Collector):
    server: Server

    def collect(self) -> Iterator[Metric]:
        with self.server.database.reading() as db:
            farm, waits = view_farm(db), _longest_waits(db)
        yield from _queues(farm.queues, waits)
        yield from self.server.timings.collect()
        yield from _boards(farm.boards)
        yield GaugeMetricFamily(
            "curvebench_data_free_bytes",
            "Space left on the disk of the data folder.",
            shutil.disk_usage(self.server.settings.data).free,
        )


def _longest_waits(db: Session) -> dict[str, float]:
    oldest = select(Job.queue, func.min(Job.created_at)).where(Job.state == "queued")
    return {
        queue: (now() - created_at).total_seconds()
        for queue, created_at in db.execute(
            oldest.group_by(Job.queue), execution_options=ALL_PROJECTS
        )
    }


def _queues(queues: list[QueueView], waits: dict[str, float]) -> list[Metric]:
    jobs = GaugeMetricFamily(
        "curvebench_queue_jobs", "Jobs that are queued or running.", labels=("queue", "state")
    )
    wait = GaugeMetricFamily(
        "curvebench_queue_wait_seconds", "The age of the oldest queued job.", labels=("queue",)
    )
    runners = GaugeMetricFamily(
        "curvebench_queue_runners", "Workers online, or boards in service.", labels=("queue",)
    )
    for queue in queues:
        jobs.add_metric((queue.name, "queued"), queue.queued)
        jobs.add_metric((queue.name, "running"), queue.running)
        wait.add_metric((queue.name,), waits.get(queue.name, 0))
        runners.add_metric((queue.name,), queue.runners)
    return [jobs, wait, runners]


def _boards(boards: list[BoardView]) -> list[Metric]:
    labels = ("board", "target", "method")
    states = GaugeMetricFamily(
        "curvebench_board_state", "1 for the state that a board is in.", labels=(*labels, "state")
    )
    faults = CounterMetricFamily(
        "curvebench_board_faults", "Faults of the bench during a board's jobs.", labels=labels
    )
    for board in boards:
        own = (board.name, board.target, board.method)
        faults.add_metric(own, board.faults)
        for state in get_args(Standing):
            states.add_metric((*own, state), state == board.state)
    return [states, faults]
