"""How soon the first `curvebench up` in a repository has steps on its charts, with an empty cache.

    python -m tests.benchmarks.first_history [--repository DIR] [--minutes N] [UP'S FILTERS]

By default it takes this repository and 10 minutes. It prints each past commit as its run ends, and
then the series that have a history. It exits 1 unless each chip's best series of the first
headline operation has an earlier point, and one of them has a step in its cycles.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.commands import Command


def steps_of(history):
    """Return the changes in cycles that no change of tools explains, each with its point."""
    points = history["points"]
    pairs = [(points[p["previous"]], p) for p in points if p["previous"] is not None]
    return [
        (after["cycles"] / before["cycles"] - 1, after)
        for before, after in pairs
        if before["status"] == after["status"] == "pass" and not after["retooled"]
        if before["cycles"] != after["cycles"]
    ]


def follow(api, started, seconds):
    seen, first_step = set(), None
    while (now := time.monotonic() - started) < seconds:
        runs = api.get("runs", params={"limit": 100}).json()
        for run in reversed(runs):
            if run["finished_at"] and run["id"] not in seen:
                seen.add(run["id"])
                counts = "{passed} pass, {failed} fail".format(**run["progress"])
                told = f"{run['commit']['sha'][:8]} {run['state']}: {counts}. {run['message']}"
                print(f"{now:5.0f} s  run {run['id']} of {told[:160]}", flush=True)
                if first_step is None and any(steps_of(each) for _, each in headlines(api)):
                    first_step = now
        time.sleep(3)
    return first_step


def headlines(api):
    """Yield each headline of the overview, with the history of its series."""
    for headline in api.get("overview").json()["headlines"]:
        query = {"series": headline["best"]["series"]}
        yield headline, api.get("history", params=query).json()["series"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, default=Path(__file__).parents[2])
    parser.add_argument("--minutes", type=float, default=10)
    options, filters = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder, started, load = Path(name), time.monotonic(), os.getloadavg()[0]
        places = {"cwd": options.repository, "logs": folder, "CURVEBENCH_CACHE": f"{name}/cache"}
        with Command("up", "--port", 0, "--data", folder / "data", *filters, **places) as up:
            api = up.api(folder / "data/admin-token")
            first_step = follow(api, started, 60 * options.minutes)
            found, head = list(headlines(api)), api.get("runs/1").json()["progress"]
    for _, history in found:
        if len(history["points"]) > 1:
            steps = steps_of(history)
            pinned = sum(not point["after_gap"] for _, point in steps)
            print(
                "{operation} ({strategy}) on {target}:".format(**history),
                f"{len(history['points'])} points, {len(steps)} steps, {pinned} of them pinned",
                f"to their commit: {' '.join(f'{change:+.1%}' for change, _ in steps)}",
            )
    print(f"The head has {head['passed'] + head['failed']:,} of {head['images']} results.")
    print("No step." if first_step is None else f"The first step showed after {first_step:.0f} s.")
    print(f"Load {load:.1f} at the start, on {os.cpu_count()} cores")
    first = [each for _, each in found if each["operation"] == found[0][1]["operation"]]
    return int(not (all(len(each["points"]) > 1 for each in first) and any(map(steps_of, first))))


if __name__ == "__main__":
    sys.exit(main())
