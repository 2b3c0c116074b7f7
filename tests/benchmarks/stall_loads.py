"""The loads of `stalls`. Each checks the answers that it gets, and returns a line about them."""

import http.client
import json
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import update

from curvebench_server.projects.models import Project
from tests.benchmarks.storage_data import PROJECT, figures
from tests.support.commands import TINY_MANIFEST, tiny_repository
from tests.support.hanging_host import HangingHost
from tests.support.lab import cpu_seconds
from tests.support.services import wait_until

MIB = 1 << 20


class Scene:
    def __init__(self, server, options):
        self.server, self.api, self.options = server, server.api, options
        self.open_run = self.worker = None

    def project(self, name):
        repository = tiny_repository(self.server.folder / name)
        body = {"name": name, "url": str(repository.folder)}
        self.api.post("projects", json=body).raise_for_status()
        return repository

    def start(self, project):
        return self.api.post("runs", json={"project": project}).raise_for_status().json()["id"]

    def ended(self, number):
        def run_if_ended():
            run = self.api.get(f"runs/{number}").raise_for_status().json()
            return run["finished_at"] and run

        return wait_until(run_if_ended, f"run {number} to end")

    def all_at_once(self, count, method, path, body=None, meanwhile=lambda: None, **headers):
        """Read each reply for as long as a load lasts, and count them by status."""
        deadline = time.monotonic() + self.options.seconds
        headers = {name.replace("_", "-"): value for name, value in headers.items()}

        def ask(_):
            port = self.api.base_url.port
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
                connection.request(method, f"/api/v1/{path}", body, headers)
                socket, reply = connection.sock, connection.getresponse()
                if reply.status == 503:
                    assert reply.headers["Retry-After"] and b"limit" in reply.read()
                with suppress(TimeoutError):
                    while not reply.isclosed() and (left := deadline - time.monotonic()) > 0:
                        socket.settimeout(left)
                        if not reply.read1(MIB):
                            break
                return reply.status

        with ThreadPoolExecutor(count) as pool:
            statuses = pool.map(ask, range(count))
            meanwhile()
            return Counter(statuses)


def _counted(statuses, *allowed):
    assert set(statuses) <= set(allowed) and statuses[allowed[0]], statuses
    return ", ".join(f"{count} got {status}" for status, count in sorted(statuses.items()))


def nothing(scene):
    time.sleep(scene.options.seconds / 2)
    return ""


def git(scene):
    """40 requests for runs, of a project whose host never answers and at last hangs up."""

    def hang():
        host.await_caller()
        time.sleep(scene.options.seconds)
        host.hang_up()

    scene.project("hanging")
    with HangingHost() as host:
        with scene.server.database.writing() as db:
            db.execute(update(Project).filter_by(name="hanging").values(url=host.url))
        headers = {"Authorization": scene.api.headers["Authorization"]}
        body, headers["Content-Type"] = '{"project": "hanging"}', "application/json"
        return _counted(scene.all_at_once(40, "POST", "runs", body, hang, **headers), 422, 503)


def csv(scene):
    return _counted(scene.all_at_once(100, "GET", f"results.csv?project={PROJECT}"), 200, 503)


def streams(scene):
    def watch_the_second_half():
        time.sleep(half)
        used = cpu_seconds(pid)
        time.sleep(half)
        cores.append((cpu_seconds(pid) - used) / half)

    half, pid, cores = scene.options.seconds / 2, scene.server.pids[0], []
    path = f"runs/{scene.open_run}/events"
    statuses = scene.all_at_once(300, "GET", path, meanwhile=watch_the_second_half)
    return f"{_counted(statuses, 200)}; {cores[0]:.2f} cores in the second half"


def webhooks(scene):
    body, forged = bytes(24 * MIB), {"X-Hub-Signature-256": "sha256=" + "0" * 64}
    return _counted(scene.all_at_once(20, "POST", "github/webhook", body, **forged), 401, 503)


def imports(scene):
    """Into a new project. No two rows have the same figures, which is the most work."""

    def body():
        yield b'{"project": "imported", "file": "large.csv", "commits": ['
        for commit in range(commits):
            entries = [
                {"target": "chip", "operation": f"o{n}", "strategy": "s", "source": "elsewhere"}
                | figures(n, commit)
                for n in range(series)
            ]
            yield (
                b"," * bool(commit)
                + json.dumps({"name": f"v{commit}", "entries": entries}).encode()
            )
        yield b"]}"

    commits = scene.options.import_commits
    series = scene.options.import_rows // commits
    added = (
        scene.api.post("imports", content=body(), timeout=900).raise_for_status().json()["added"]
    )
    assert added == commits * series
    return f"{added:,} rows added"


def manifests(scene):
    """Links that loop, a key of 41 KB, and one that is slow to read and is cancelled."""

    def readers():
        tasks = Path(f"/proc/{scene.worker.process.pid}/task").glob("*/children")
        found = set()
        for task in tasks:
            with suppress(OSError):
                for child in task.read_text().split():
                    if b"survey" in Path(f"/proc/{child}/cmdline").read_bytes():
                        found.add(child)
        return found

    def run_of(manifest):
        repository.commit({"curvebench.toml": manifest})
        return scene.start("manifests")

    repository = scene.project("manifests")
    for name in ("here", "there"):
        (repository.folder / name).symlink_to(".")
    looping = scene.ended(run_of(TINY_MANIFEST.replace('"xor.c"', '"**/*.c"')))
    assert looping["progress"]["passed"] == 1, looping
    long_key = scene.ended(run_of("a." * 20_500 + "a = 1"))
    assert "a key has over" in long_key["message"], long_key

    patterns, values = json.dumps(["*328p"] * 9_000), list(range(40_000))
    slow = TINY_MANIFEST.replace('["atmega328p"]', f"{patterns}\nmatrix = {{ n = {values} }}")
    run, seen = run_of(slow.replace('"plain"', '"s{n}"')), Counter()

    def lasting_reader():  # and no bystander's
        seen.update(readers())
        return next((pid for pid, looks in seen.items() if looks > 15 and pid in readers()), None)

    reader = wait_until(lasting_reader, "the reading")
    scene.api.post(f"runs/{run}/cancel").raise_for_status()
    began = time.monotonic()
    wait_until(lambda: reader not in readers(), "the cancel to end the reading", 15)
    return f"a cancel ended the reading after {time.monotonic() - began:.0f} s"


def files(scene):
    """Five commits with one file of 20 MiB, and then one with 200 MiB. Neither can be packed."""

    def stored_bytes():
        sizes = []
        for path in (scene.server.folder / "data/artifacts").glob("??/*"):
            with suppress(FileNotFoundError):  # a draft
                sizes.append(path.stat().st_size)
        return sum(sizes)

    def measure(subject):
        repository.commit({"README": subject})
        assert scene.ended(scene.start("files"))["progress"]["passed"] == 1

    repository, before = scene.project("files"), stored_bytes()
    repository.git("config", "core.compression", "0")
    (repository.folder / "large").write_bytes(os.urandom(20 * MIB))
    for number in range(5):
        measure(f"Commit {number}")
    grown = stored_bytes() - before
    assert 20 * MIB < grown < 25 * MIB
    (repository.folder / "large").write_bytes(os.urandom(200 * MIB))
    measure("A larger file")
    return f"five commits took {grown / 1e6:.0f} MB"


LOADS = (nothing, git, csv, streams, webhooks, imports, manifests, files)
