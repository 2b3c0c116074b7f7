"""The whole fault test: 10,000 jobs on four workers, with the server's default settings.

    python -m tests.benchmarks.farm_faults [--jobs N]

It fails unless every job ends with exactly one result, no board is ever held twice, and at the end
all are in service and all files are whole.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from tests.support.lab import lab
from tests.support.sabotage import EACH_FAULT, Sabotage

FAULTS = [
    *EACH_FAULT,
    Sabotage.damage_the_simulators,
    Sabotage.kill_a_worker,
    Sabotage.damage_the_mirror_and_every_artifact,
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10_000)
    images_per_wave = parser.parse_args().jobs // len(FAULTS) // 2
    started = time.monotonic()

    def report(line):
        print(f"{time.monotonic() - started:4.0f} s  {line}", flush=True)

    with tempfile.TemporaryDirectory() as folder, lab(Path(folder), fsync="on") as farm:
        workers = {"CURVEBENCH_CACHE": f"{folder}/worker-cache", "STAND_IN_SECONDS": "0.02"}
        seen = Sabotage(farm, images_per_wave, **workers).run(FAULTS, report)
    report(f"passed, at a load of {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")
    for what, count in seen.items():
        print(f"{count:6,}  {what.replace('_', ' ')}")


if __name__ == "__main__":
    main()
