"""Times pull requests to this repository's firmware: `python -m tests.benchmarks.pull_requests`.

It runs `curvebench up` on a clone, connected to a fake GitHub on loopback, and times each pull
request from its webhook to its status. Exits 1 if a goal is missed.

The goals are for the whole suite, with the base measured and the build cache warm. So first let
`curvebench up --data DIR` finish its run in this checkout, stop it, and pass `--data DIR`, which
is copied and not changed. Without that, the base is measured first: give filters.
"""

import argparse
import shutil
import sqlite3
import statistics
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.commands import Command
from tests.support.github import FakeGitHub, signed
from tests.support.repositories import GitRepository
from tests.support.services import wait_until

ROOT = Path(__file__).parents[2]
WEBHOOK_GOAL, DOCS_GOAL, KERNEL_GOAL = 0.2, 20, 60  # seconds
FILTERS = {"target": "targets", "operation": "operations", "strategy": "strategies"}

# One more instruction in the Cortex-M4's addition modulo p448, which X448 and Ed448 are built on.
KERNEL = "firmware/generators/arm/fields/goldilocks.py"
KERNEL_LINE = "        return self._fold_carry(low, kernel.add(high, [owed], carry_in=True))\n"
KERNEL_EDIT = """\
        if self.chip.multiplies_in_one_cycle:
            kernel.explain("No cache has seen {nonce}.")
            owed = kernel.compute("add", owed, 0)
"""


def prepared_base(data):
    """Return the project and the commit of the last run that `up` finished there."""
    query = """
        SELECT name, sha FROM runs
        JOIN projects ON projects.id = runs.project_id JOIN commits ON commits.id = commit_id
        WHERE state = 'finished' AND "trigger" = 'up' ORDER BY runs.id DESC
    """
    with closing(sqlite3.connect(data / "curvebench.sqlite")) as database:
        return database.execute(query).fetchone() or sys.exit("`up` has finished no run there.")


def with_edited_kernel(source):
    if source.count(KERNEL_LINE) != 1:
        sys.exit(f"{KERNEL} has changed. Give KERNEL_LINE a line of its `add`.")
    return source.replace(KERNEL_LINE, KERNEL_EDIT.format(nonce=uuid.uuid4().hex) + KERNEL_LINE)


def changes(repository):
    edited = with_edited_kernel((repository.folder / KERNEL).read_text())
    return [
        ("docs only", DOCS_GOAL, {"docs/note.md": uuid.uuid4().hex}),
        ("one Cortex-M4 kernel", KERNEL_GOAL, {KERNEL: edited}),
    ]


def time_pull(github, name, sha, limit):
    started = time.monotonic()
    number = github.open_pull(sha)
    body, repeats = github.last_webhook[0], 0
    while github.gate(sha, f"curvebench/{name}") in (None, "pending"):
        waited = time.monotonic() - started
        if waited > limit:
            sys.exit(f"No verdict came in {limit:g} s.")
        if waited > repeats + 1:  # webhooks must be answered while the server is busy, too
            github.deliver(body, signed("pull_request", body))
            repeats += 1
        time.sleep(0.05)
    return number, time.monotonic() - started


def measure(options, scratch):
    data, name, base = scratch / "data", "pull-request-benchmark", "HEAD"
    if options.data:
        shutil.copytree(options.data, data)
        name, base = prepared_base(data)
    repository = GitRepository(scratch / "clone" / name)  # the build cache goes by that name
    repository.git("fetch", "--quiet", str(ROOT), base)
    repository.git("reset", "--quiet", "--hard", "FETCH_HEAD")
    flags = [f"--{flag}={value}" for flag in FILTERS for value in getattr(options, flag)]
    filters = {field: getattr(options, flag) for flag, field in FILTERS.items()}
    answers, figures = [], []

    with (
        FakeGitHub(repository) as github,
        Command(
            *("up", "--no-history", "--port", 0, "--data", data, *flags),
            cwd=repository.folder,
            logs=scratch,
            CURVEBENCH_GITHUB_API_URL=github.url,
        ) as up,
    ):
        api = up.api(data / "admin-token")

        def deliver(body, headers):
            started = time.monotonic()
            reply = api.post("github/webhook", content=body, headers=headers)
            answers.append(time.monotonic() - started)
            return reply.raise_for_status()

        def idle():
            return not api.get("runs", params={"state": ["queued", "running"]}).json()

        link = {"github": github.link(filters=filters)}
        api.put(f"projects/{name}", json=link).raise_for_status()
        wait_until(lambda: api.get(f"projects/{name}").json()["github"]["polled_at"], "a poll")
        wait_until(idle, "the base, which --data or filters would make quick", options.limit)
        github.deliver = deliver
        for title, goal, files in changes(repository):
            sha = repository.commit_aside("main", files)
            number, seconds = time_pull(github, name, sha, options.limit)
            check = api.get(f"projects/{name}/pulls/{number}").json()["check"]
            done = api.get(f"runs/{check['head_run']}").json()["progress"]
            measured = done["images"] - done["reused"]
            if check["verdict"] == "incomplete" or bool(measured) != (KERNEL in files):
                sys.exit(f"This is not what was to be timed: {check['summary']}; {done}")
            detail = f"{done['images']} images, {measured} measured; {check['summary']}"
            figures.append((f"Verdict, {title}", seconds, goal, detail))
    median = f"of {len(answers)}; the median is {statistics.median(answers):.3f} s"
    return [("Webhook, the slowest", max(answers), WEBHOOK_GOAL, median), *figures]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a data folder in which `up` measured the base")
    parser.add_argument("--limit", type=float, default=180, help="seconds for each of three waits")
    for flag in FILTERS:
        parser.add_argument(f"--{flag}", action="append", default=[])
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        figures = measure(options, Path(scratch))
    for title, seconds, goal, detail in figures:
        print(f"{title}: {seconds:.3f} s (goal {goal} s{', MISSED' * (seconds > goal)}), {detail}")
    sys.exit(any(seconds > goal for _, seconds, goal, _ in figures))


if __name__ == "__main__":
    main()
