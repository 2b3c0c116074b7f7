"""The farm's speed goals, on real PostgreSQL (with fsync) and Redis. It exits 1 if one is missed.

    python -m tests.benchmarks.farm_speed [pick-up] [throughput] [recovery]

Server, database and workers share this machine.
"""

import http.client
import json
import os
import random
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from curvebench_common.wire import (
    CheckIn,
    Claim,
    LeasedResult,
    PostedResults,
)
from tests.support.firmware import build_bundled, measure_bundled
from tests.support.lab import TARGET, cpu_seconds, lab
from tests.support.services import wait_until

PICK_UPS = 8
SIMULATED_WORKERS = 100
JOBS = 1500
LOAD_SECONDS = 20
"""The load ends with the jobs, or after this long."""
CHECK_IN_SECONDS = 7.5


def pick_up(farm):
    """From a job's creation to its claim, by a real worker that has been idle for a while."""
    boards = farm.folder / f"speed-{os.getpid()}"
    pauses = random.Random(1)
    with farm.start_worker("idle", "--queue", "simulators", "--boards", boards) as worker:
        worker.expect("is ready")
        farm.await_boards(1)
        for _ in range(PICK_UPS):
            time.sleep(pauses.uniform(0.2, 1.5))
            run = farm.queue(1, boards=[TARGET])
            wait_until(lambda run=run: farm.api.get(f"runs/{run}").json()["finished_at"], "its end")
    waits = """SELECT extract(epoch FROM started_at - created_at) FROM jobs
               WHERE image_id IS NOT NULL AND state = 'done' AND worker = 'idle'"""
    seconds = [float(wait) for (wait,) in farm.sql(waits)]
    assert len(seconds) == 2 * PICK_UPS
    figures = f"median {median(seconds):.3f} s, longest {max(seconds):.3f} s of {len(seconds)}"
    return max(seconds) <= 1, f"{figures}, half on a board (goal: 1 s)"


def throughput(farm):
    """Each worker posts a result as soon as it has a job. Image and result are a real kernel's."""
    kernel = ("atmega2560", "fp448.mul", "portable")
    measured = measure_bundled(*kernel)[1]
    run = farm.queue(JOBS, build=build_bundled(*kernel))
    measured.vectors[0].label = "NUMBER"  # so that each result has a file of its own
    server, start = farm.server.process.pid, {}
    together = threading.Barrier(
        SIMULATED_WORKERS, lambda: start.update(time=time.monotonic(), cpu=cpu_seconds(server))
    )

    def work(number):
        connection = http.client.HTTPConnection("127.0.0.1", farm.api.base_url.port, timeout=60)
        headers = {"Authorization": f"Bearer {farm.token}", "Content-Type": "application/json"}

        def post(path, body):
            connection.request("POST", f"/api/v1/{path}", body.encode(), headers)
            reply = connection.getresponse()
            text = reply.read()
            assert reply.status == 200, text
            return json.loads(text)

        wish = Claim(worker=f"w{number}", queues=["simulators"])
        own = CheckIn(session=wish.worker, name=wish.worker, host="h", queues=wish.queues, slots=1)
        result = LeasedResult(job_id=1, lease="NUMBER", measurement=measured, fingerprint="1")
        result = PostedResults(results=[result], then_claim=wish).model_dump_json()
        together.wait()
        check_in_at, lease = 0, post("jobs/claim", wish.model_dump_json())
        while lease and time.monotonic() < start["time"] + LOAD_SECONDS:
            if time.monotonic() > check_in_at:
                post("workers/check-in", own.model_dump_json())
                check_in_at = time.monotonic() + CHECK_IN_SECONDS
            body = result.replace("NUMBER", lease["id"])
            body = body.replace('"job_id":1,', f'"job_id":{lease["job_id"]},')
            lease = next(iter(post("jobs/results", body)), None)

    with ThreadPoolExecutor(SIMULATED_WORKERS) as pool:
        list(pool.map(work, range(SIMULATED_WORKERS)))
    seconds, cpu = time.monotonic() - start["time"], cpu_seconds(server) - start["cpu"]
    done = farm.api.get(f"runs/{run}").json()["progress"]["passed"]
    return done / seconds >= 50, (
        f"{done / seconds:.0f} jobs a second from {SIMULATED_WORKERS} workers ({done} in "
        f"{seconds:.0f} s), {1000 * cpu / max(done, 1):.1f} ms of the server's CPU each (goal: 50)"
    )


def recovery(farm):
    """The worst case: a worker dies just after its claim, while its lease is whole."""
    names = [f"{name}-{os.getpid()}" for name in ("one", "two")]
    workers = {name: farm.start_worker(name, "--boards", farm.folder / name) for name in names}
    farm.await_boards(2)
    (farm.folder / "next.slow").touch()
    run = farm.queue(1, boards=[TARGET], simulators=False)
    (job,) = wait_until(lambda: farm.api.get(f"runs/{run}").json()["measuring"], "the job")
    killed = time.time()
    workers[job["worker"]].stop(signal.SIGKILL)
    again = "SELECT started_at FROM jobs WHERE run_id = %s AND attempts = 2"
    ((started,),) = wait_until(lambda: farm.sql(again, run), "the job to run again")
    seconds = started.timestamp() - killed
    return seconds <= 60, f"a killed worker's job ran again after {seconds:.1f} s (goal: 60 s)"


def main():
    parts = {"pick-up": pick_up, "throughput": throughput, "recovery": recovery}
    all_met = True
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, lab(Path(folder), fsync="on") as farm:
            met, figures = parts[name](farm)
        load = f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
        print(f"{name}: {'met' if met else 'MISSED'}: {figures}; {load}", flush=True)
        all_met &= met
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
