import os
import time
from datetime import timedelta

from curvebench_common.results.measurements import SymbolSize
from curvebench_common.wire import file_digest
from curvebench_server.admin import retention
from curvebench_server.admin.backup import restore_backup, write_backup
from curvebench_server.application import chores
from curvebench_server.application.assembly import new_server
from curvebench_server.settings import Settings
from curvebench_server.storage.base import now
from tests.support.api import Api, build
from tests.support.services import wait_until

DATABASES = ["postgresql"]


def let_age(api, days):
    then = time.time() - days * 86400
    for digest in api.server.artifacts.digests():
        os.utime(api.server.artifacts.path(digest), (then, then))


def prune(api):
    return retention.prune(api.server, now() - timedelta(days=30))


def measure_twice(api, repository):
    """Entry 1 is an earlier commit's, and entry 2 is at the branch's tip."""
    symbols = [SymbolSize(name="f", flash_bytes=2, ram_bytes=0)]
    api.start()
    job = api.worker.claim("builds")
    job.request("tree", method="GET").raise_for_status()
    job.post_builds(build(code="old", log="old log", symbols=symbols)).raise_for_status()
    job.end("built")
    api.worker.claim("simulators").post_result().raise_for_status()
    repository.commit()
    api.measured(build(code="new", log="new log"))


def test_old_images_logs_and_trees_go_and_results_stay(api, repository):
    measure_twice(api, repository)
    csv, old, tip = api.visitor.get("results.csv").text, api.get("entries/1"), api.get("entries/2")
    let_age(api, 29)
    assert prune(api) == 0
    let_age(api, 31)
    with api.server.artifacts.removal_lock():  # as a backup does
        assert prune(api) == 0
    assert prune(api) == 4

    assert api.visitor.get("results.csv").text == csv
    assert api.get("entries/1") == old | {"has_elf": False, "log": ""} != old
    assert api.get("entries/2") == tip
    assert "pruned" in api.visitor.get("entries/1/elf").json()["detail"]

    api.start(ref=old["commit"])
    job = api.worker.claim("builds")
    job.request("tree", method="GET").raise_for_status()
    job.post_builds(build(code="old")).raise_for_status()
    assert api.get("entries/1")["has_elf"]


def test_what_an_open_run_needs_stays(api, repository):
    measure_twice(api, repository)
    waiting = api.start(ref="main~1")
    api.worker.build(build(code="queued", log="its log"))
    api.start()
    building, elf = api.worker.claim("builds"), api.server.artifacts.put(b"told not to send")
    let_age(api, 31)
    assert building.request("missing-files", [elf]).json() == []
    assert not api.server.artifacts.remove_if_unused(elf, now() - timedelta(days=30))
    assert prune(api) == 0

    job = api.worker.claim("simulators")
    job.post_result().raise_for_status()
    assert api.get(f"runs/{waiting}")["state"] == "finished"
    assert api.get("entries/3")["log"] == "its log"
    assert prune(api) == 6


def test_a_server_prunes_by_itself_if_told_to(api, repository):
    measure_twice(api, repository)
    let_age(api, 8)
    api.server.settings.keep_days = 7
    with chores.running(api.server):
        elf = file_digest(build(code="old")[1])
        wait_until(lambda: not api.server.artifacts.has(elf), "the pruning")


def test_commits_share_a_file_until_the_last_of_them_is_pruned(api, repository, tmp_path):
    def tree(api, **run):
        api.start(**run)
        job = api.worker.claim("builds")
        packed = job.request("tree", method="GET").raise_for_status().content
        job.end("refused")
        return packed

    artifacts, large = api.server.artifacts, os.urandom(500_000).hex()
    for version in range(5):
        repository.commit({"large": large, "README": f"version {version}"})
        packed = tree(api)
    stored = sum(artifacts.path(digest).stat().st_size for digest in artifacts.digests())
    assert len(large) < stored < len(large) + 2_000

    let_age(api, 31)
    assert prune(api) == 8  # four trees, each with its README
    write_backup(api.server.database, artifacts, tmp_path / "backup.zip")
    restored = new_server(Settings(data=tmp_path / "restored", database_url=None))
    restored.settings.data.mkdir()
    restore_backup(tmp_path / "backup.zip", restored.database, restored.artifacts)
    moved = Api(restored.settings.data)
    moved.admin.post("runs/5/retry").raise_for_status()
    assert moved.worker.claim("builds").request("tree", method="GET").content == packed
    assert not restored.mirrors.exists()

    repository.commit({"large": "gone"})
    tree(api)
    artifacts.put(b"named by no row")
    let_age(api, 31)
    assert prune(api) == 3
    assert not artifacts.has(file_digest(large.encode()))
