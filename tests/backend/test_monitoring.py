import logging
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from curvebench_server.results.runs import Run
from tests.support.api import Api, ScriptedBoard, build
from tests.support.services import Postgres, Redis

DATABASES = ["sqlite"]


def scrape(api):
    families = text_string_to_metric_families(api.visitor.get("metrics").raise_for_status().text)
    samples = [sample for family in families for sample in family.samples]

    def value(name, **labels):
        named = (sample for sample in samples if sample.name == f"curvebench_{name}")
        (found,) = (sample for sample in named if labels.items() <= sample.labels.items())
        return found.value

    return value


def test_metrics_follow_queues_jobs_and_boards(api):
    board = ScriptedBoard(api, "mega-1").test()
    api.start(boards=["atmega2560"])
    api.worker.build(build(), build("x25519"), build("x448.base"))
    api.worker.claim("simulators").post_result()
    api.worker.claim("simulators")
    value = scrape(api)
    assert value("queue_jobs", queue="simulators", state="queued") == 1
    assert value("queue_jobs", queue="simulators", state="running") == 1
    assert value("queue_jobs", queue="boards.atmega2560", state="queued") == 3
    assert value("queue_wait_seconds", queue="simulators") > 0
    assert value("queue_wait_seconds", queue="builds") == 0
    assert value("job_seconds_count", queue="simulators", state="done") == 1
    assert value("job_seconds_sum", queue="builds", state="done") > 0
    assert value("board_state", board="mega-1", state="in-service") == 1
    assert value("queue_runners", queue="boards.atmega2560") == 1
    assert value("data_free_bytes") > 0

    board.claim().end("fault", "It is unplugged.")
    board.test(passed=False)
    value = scrape(api)
    assert value("board_state", board="mega-1", state="in-service") == 0
    assert value("board_state", board="mega-1", state="failed") == 1
    assert value("board_faults_total", board="mega-1") == 1
    assert value("queue_runners", queue="boards.atmega2560") == 0
    assert value("job_seconds_count", queue="boards.atmega2560", state="queued") == 1


def test_committed_changes_are_logged_with_their_ids(api, caplog):
    caplog.set_level(logging.INFO, "curvebench_server")
    run = api.start()
    with pytest.raises(KeyError), api.server.database.writing() as db:
        db.get_one(Run, run).state = "failed"
        db.flush()
        raise KeyError
    api.worker.build(build())
    api.worker.claim("simulators").end("returned")
    api.worker.claim("simulators").post_result()
    jobs = {}
    for record in caplog.records:
        assert record.run == run
        jobs.setdefault(getattr(record, "job", None), []).append(record.message)
    assert jobs == {
        None: ["Run queued", "Run running", "Run finished"],
        1: ["Job running", "Job done"],
        2: ["Job running", "Job queued", "Job running", "Job done"],
    }


def test_readiness_on_one_machine(api):
    assert api.get("ready") == {"database": "ok", "broker": "ok"}
    api.server.settings.broker_file.write_text("Not a database at all.")
    assert "broker" in api.visitor.get("ready").json()["detail"]


def test_readiness_names_what_is_down_and_an_outage_loses_nothing(tmp_path, repository):
    with Postgres() as postgres, Redis() as redis:
        api = Api(tmp_path / "data", postgres.url())
        api.add_project(repository)
        run = api.start()
        api.worker.build(build())
        job = api.worker.claim("simulators")
        api.server.settings.broker_url, api.server.settings.private = redis.url, True
        assert api.get("ready") == {"database": "ok", "broker": "ok"}
        assert api.visitor.get("metrics").status_code == 401

        def unready():
            reply = api.visitor.get("ready")
            assert reply.status_code == 503
            return reply.json()["detail"]

        redis.stop()
        assert unready().startswith("No answer from the broker.")
        redis.start()
        postgres.stop()
        assert unready().startswith("No answer from the database.")
        refused = job.post_result()
        assert refused.status_code == 503 and "database is unreachable" in refused.text
        postgres.start()

        job.post_result().raise_for_status()
        assert api.admin.get(f"runs/{run}").json()["progress"]["passed"] == 1
        assert api.get("ready")


def test_a_full_disk_gives_clear_errors_and_corrupts_nothing(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", disk]
    done = subprocess.run(
        [*small_disk, sys.executable, "-m", "tests.backend.full_disk", disk],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
