"""Builds and simulations, as many at once as a worker has slots."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from curvebench_common.chips.targets import find_target
from curvebench_common.wire import (
    BUILD_QUEUE,
    BuildOrder,
    Claim,
    HostQueue,
    JobEnd,
    Lease,
    MeasureOrder,
    PostedResult,
)
from curvebench_worker.disassembly.listing import list_instructions
from curvebench_worker.measuring.measure import measure, measurer_fingerprint
from curvebench_worker.sandbox.bubblewrap import Sandbox
from curvebench_worker.service.building import BuildJob
from curvebench_worker.service.client import ServerClient
from curvebench_worker.service.held_job import HeldJob, ordered_image
from curvebench_worker.service.job_sandbox import JobSandbox
from curvebench_worker.simulators.runner import Simulator

MAX_BUILDS = 2
"""One build job fills all cores. A second lets an urgent run pass a long one."""


class Slots:
    def __init__(
        self, client: ServerClient, worker: str, queues: Sequence[HostQueue], count: int
    ) -> None:
        self.queues = tuple(queues)
        self.count = count if queues else 0
        self._client = client
        self._worker = worker
        self._held: list[HeldJob] = []
        self._claiming = threading.Lock()
        self._stopped = False
        if queues:
            Sandbox.open(required=True)

    def drain(self, wake_others: Callable[[str], None]) -> None:
        """Work until no job is left. A first job suggests more, so others are woken for them."""
        woken: set[str] = {BUILD_QUEUE}
        claimed = self._take()
        while claimed:
            job, sandbox = claimed
            if job.lease.queue not in woken:
                woken.add(job.lease.queue)
                # Not on this thread: a broker that is down would hold up the heartbeats.
                threading.Thread(target=wake_others, args=(job.lease.queue,)).start()
            claimed = self._take(job, job.run(partial(self._work, job, sandbox)))

    def stop(self) -> None:
        with self._claiming:
            self._stopped = True
        for job in self._held.copy():
            job.hand_back()

    def _take(
        self, finished: HeldJob | None = None, lease: Lease | None = None
    ) -> tuple[HeldJob, JobSandbox] | None:
        """Hold the lease that came with the last result, or else claim one."""
        with self._claiming:
            if finished:
                self._held.remove(finished)
            if self._stopped:
                if lease:
                    self._client.hand_back(lease)
                return None
            if lease is None and len(self._held) < self.count:
                lease = self._client.claim(self._wish())
            if lease is None:
                return None
            sandbox = JobSandbox(unavailable=None)
            self._held.append(job := HeldJob(self._client, lease, sandbox.abandon))
            return job, sandbox

    def _wish(self, ending: HeldJob | None = None) -> Claim:
        """The last slot takes no build if it could measure, and quick jobs if none other does."""
        held = [job.lease.order for job in self._held.copy() if job is not ending]
        others = [queue for queue in self.queues if queue != BUILD_QUEUE]
        building = sum(isinstance(order, BuildOrder) for order in held)
        slow = sum(isinstance(order, MeasureOrder) and order.slow for order in held)
        allowed = min(MAX_BUILDS, max(self.count - bool(others), 1))
        return Claim(
            worker=self._worker,
            queues=list(self.queues) if building < allowed else others,
            quick_first=slow > 0 and slow + building == self.count - 1,
        )

    def _work(self, job: HeldJob, sandbox: JobSandbox) -> Lease | None:
        lease, order = job.lease, job.lease.order
        if isinstance(order, BuildOrder):
            BuildJob(self._client, lease, sandbox).run(order)
            self._client.end(lease, JobEnd(outcome="built"))
            return None
        runner = Simulator(find_target(order.target), sandbox)
        image = ordered_image(order)
        measurement = measure(image, runner)
        listing = list_instructions(image, measurement, sandbox)
        job.raise_if_abandoned()
        result = PostedResult(measurement=measurement, fingerprint=measurer_fingerprint(runner))
        result.listing = listing
        result.then_claim = self._wish(ending=job)
        return self._client.post_result(lease, result)
