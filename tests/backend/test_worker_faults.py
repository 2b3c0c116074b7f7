"""A real worker's failures end a run as `failed`, blame no commit, and a retry judges it."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from curvebench_common.files.checked_file import digest_of
from curvebench_server.admin.retention import named_files
from curvebench_server.results.runs import Run
from curvebench_worker.build import toolchains
from curvebench_worker.service import client
from curvebench_worker.service.building import BuildJob
from curvebench_worker.service.slots import Slots
from tests.support.commands import TINY_MANIFEST, tiny_repository
from tests.support.toolchains import path_without

DATABASES = ["sqlite"]

pytestmark = pytest.mark.filterwarnings("ignore:You should not use the 'timeout' argument")


@pytest.fixture
def repository(tmp_path):
    repository = tiny_repository(tmp_path / "repository")
    repository.commit({"curvebench.toml": TINY_MANIFEST.replace('328p"', '328p", "stm32f407"')})
    return repository


@pytest.fixture
def outcome(api, let_pass, monkeypatch):
    """Return a function that works off a run, and gives it with the statuses by target."""
    http = api.client("worker")
    http.headers["Content-Type"] = "application/json"
    monkeypatch.setattr(client, "connect", lambda *_: http)
    monkeypatch.setattr(client, "_PAUSES", ())
    monkeypatch.setattr(toolchains, "_found", {})
    slots = Slots(client.ServerClient("", ""), "worker", ["builds", "simulators"], 1)

    def outcome(run_id):
        for _ in range(api.server.settings.max_attempts):
            slots.drain(lambda _: None)
            let_pass(api.server.settings.sweep_seconds + 1)
        with api.server.database.reading() as db:
            refused = db.get_one(Run, run_id).refused
        run, rows = api.get(f"runs/{run_id}"), api.get("results", run=run_id)
        state = "refused" if refused else run["state"]
        return state, run["message"], {row["target"]: row["status"] for row in rows}

    return outcome


PASSED = ("finished", "", {"atmega328p": "pass", "stm32f407": "pass"})


def retry(api, run):
    return api.admin.post(f"runs/{run}/retry").raise_for_status().json()["id"]


def test_a_missing_compiler_fails_the_run_and_the_rest_is_measured(api, outcome, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", path_without(tmp_path, "avr-gcc"))
        state, message, statuses = outcome(run := api.start())
    assert (state, statuses) == ("failed", {"stm32f407": "pass"})
    assert "1 image could not be built on this worker: avr-gcc is not installed" in message
    assert outcome(retry(api, run)) == PASSED


def cut(artifacts, *digests):
    for path in map(artifacts.path, digests):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_damaged_files_on_the_server_are_made_again(api, outcome):
    def whole_entries():
        rows = api.get("results")
        assert all(api.visitor.get(f"entries/{row['entry']}/elf").is_success for row in rows)
        entries = [api.get(f"entries/{row['entry']}") for row in rows]
        return [[entry[part] for part in ("profile", "symbols", "vectors")] for entry in entries]

    artifacts = api.server.artifacts
    assert outcome(api.start()) == PASSED
    before, digests = whole_entries(), artifacts.digests()
    assert all(map(all, before))
    assert set(digests) == named_files(api.server), "or retention would take them for strays"
    cut(artifacts, *digests)
    assert outcome(api.start()) == PASSED
    assert all(digest_of(artifacts.path(digest)) == digest for digest in digests)
    assert whole_entries() == before


def test_a_run_finishes_though_its_files_are_damaged_after_the_build(api, outcome, monkeypatch):
    def build_then_damage(job, order):
        monkeypatch.setattr(BuildJob, "run", build)
        build(job, order)
        cut(api.server.artifacts, *api.server.artifacts.digests())

    build = BuildJob.run
    monkeypatch.setattr(BuildJob, "run", build_then_damage)
    assert outcome(api.start()) == PASSED


def test_what_keeps_the_tree_from_a_worker_is_no_refusal(api, outcome, repository, monkeypatch):
    def fails_with(cause, run):
        state, message, statuses = outcome(run)
        assert (state, statuses) == ("failed", {}) and cause in message

    run = api.start()
    shutil.rmtree(api.server.mirrors)
    away = repository.folder.rename(repository.folder.with_name("away"))
    fails_with("Can't fetch", run)
    away.rename(repository.folder)

    def unreadable(*_, **__):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "chmod", unreadable)
        fails_with("Input/output error", retry(api, run))
    with monkeypatch.context() as patch:
        patch.setattr("curvebench_server.scheduling.jobs.routes._chunks", lambda _: [b"cut"])
        fails_with("damaged on their way", retry(api, run))


def test_a_broken_manifest_is_still_refused(api, outcome, repository):
    repository.commit({"curvebench.toml": "[[strategy"})
    assert outcome(api.start())[0] == "refused"
