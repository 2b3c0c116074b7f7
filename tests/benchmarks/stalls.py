"""Tries to stall a real server and worker: `python -m tests.benchmarks.stalls --folder DIR`.

The server has the storage benchmark's history, from the same seeded databases in DIR. During each
load it is asked for its health ten times a second, a held job sends a heartbeat every second, and
the worker measures one small commit after another. Exits 1 if a goal is missed.
"""

import argparse
import itertools
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from sqlalchemy import func, select

from curvebench_common.wire import Claim
from curvebench_server.scheduling.models import Job
from curvebench_worker.service.client import ServerClient, Unreachable
from tests.benchmarks.stall_loads import LOADS, Scene
from tests.benchmarks.storage_server import served
from tests.support.commands import TINY_SOURCE, Command
from tests.support.lab import cpu_seconds

HEALTH_SECONDS, SERVER_MEGABYTES = 1, 400
HEARTBEAT_SECONDS = 10
"""After this a worker gives up on one, at the default lease of 30 s."""


def repeated(action, pause, over):
    """Return how long each call took. There is at least one."""
    seconds = []
    while not seconds or not over.wait(pause):
        began = time.monotonic()
        action()
        seconds.append(time.monotonic() - began)
    return seconds


class Bystanders:
    """Those whom no load may hold up."""

    def __init__(self, scene, stack):
        self._scene, self._numbers = scene, itertools.count()
        self._repository = scene.project("bystander")
        server, token = scene.server, scene.api.headers["Authorization"].split()[1]
        self._client = ServerClient(server.url, token)
        scene.open_run = scene.start("bystander")
        self._lease = self._client.claim(Claim(worker="holder", queues=["builds"]))
        scene.worker = stack.enter_context(
            Command(
                *("worker", "--data", server.folder / "data"),
                cwd=server.folder,
                logs=server.folder,
                CURVEBENCH_URL=server.url,
                CURVEBENCH_TOKEN=token,
            )
        )

    def ask_health(self):
        self._scene.api.get("health").raise_for_status()

    def send_heartbeat(self):
        with suppress(Unreachable):  # it has timed out, which its time shows
            self._client.heartbeat(self._lease)

    def measure_a_commit(self):
        unseen = f'    __asm__ volatile(".rept {next(self._numbers)}\\nnop\\n.endr");\n}}'
        self._repository.commit({"xor.c": TINY_SOURCE.replace("}", unseen)})
        run = self._scene.ended(self._scene.start("bystander"))
        assert (run["progress"]["passed"], run["progress"]["reused"]) == (1, 0), run

    def lost_leases(self):
        with self._scene.server.database.reading() as db:
            return db.scalar(select(func.count()).where(Job.attempts > 1))


def try_load(load, scene, bystanders, pause):
    """Print a row, and return whether it meets the goals."""
    pid, over = scene.server.pids[0], threading.Event()
    with ThreadPoolExecutor() as pool:
        began, used = time.monotonic(), cpu_seconds(pid)
        watching = [
            pool.submit(repeated, bystanders.ask_health, 0.1, over),
            pool.submit(repeated, bystanders.send_heartbeat, 1, over),
            pool.submit(repeated, bystanders.measure_a_commit, pause, over),
        ]
        try:
            outcome = load(scene)
        finally:
            over.set()
        seconds = time.monotonic() - began
        cores = (cpu_seconds(pid) - used) / seconds
        health, heartbeats, runs = (each.result() for each in watching)
    peak, lost = scene.server.peak_megabytes(), bystanders.lost_leases()
    met = max(health) < HEALTH_SECONDS and max(heartbeats) < HEARTBEAT_SECONDS
    met = met and not lost and peak < SERVER_MEGABYTES
    print(
        f"{load.__name__:12}{seconds:6.0f}{max(health):8.2f}{max(heartbeats):11.2f}{lost:6}"
        f"{len(runs):6}{max(runs):9.1f}{cores:7.2f}{peak:9.0f}  {'met' if met else 'MISSED':8}"
        + outcome,
        flush=True,
    )
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    loads = {load.__name__: load for load in LOADS}
    parser.add_argument("--folder", type=Path, required=True, help="for the seeded databases")
    parser.add_argument("--results", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="sqlite")
    parser.add_argument("--loads", nargs="+", choices=loads, default=list(loads))
    parser.add_argument("--seconds", type=float, default=8, help="for the loads that would go on")
    parser.add_argument("--pause", type=float, default=1, help="seconds between the small commits")
    parser.add_argument("--import-rows", type=int, default=200_000)
    parser.add_argument("--import-commits", type=int, default=100)
    options = parser.parse_args()

    outcomes = []
    for results in options.results:
        with served(options.folder, options.database, results) as server, ExitStack() as stack:
            scene = Scene(server, options)
            bystanders = Bystanders(scene, stack)
            print(f"\n{options.database}, {results:,} results; the longest times, in seconds")
            print(f"{'':12}  time  health  heartbeat  lost  runs  longest  cores  peak MB")
            outcomes += [
                try_load(loads[n], scene, bystanders, options.pause) for n in options.loads
            ]
    print(f"Load in the last minute: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
