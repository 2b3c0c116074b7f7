import json

from tests.support.api import ScriptedWorker, build, measurement


def progress(api, run):
    """Return the run's state, and its counts that aren't zero."""
    found = api.get(f"runs/{run}")
    return found["state"], {name: count for name, count in found["progress"].items() if count}


def test_a_run_is_measured_while_it_is_still_being_built(api, repository):
    run = api.start()
    started = api.get(f"runs/{run}")
    assert started["commit"]["sha"] == repository.git("rev-parse", "HEAD")
    assert (started["branch"], started["started_by"]) == ("main", "a admin")
    assert progress(api, run) == ("queued", {})

    building = api.worker.claim("builds")
    for _ in range(2):
        building.post_builds(build("x448"), total=3).raise_for_status()
    assert building.end("built").status_code == 409
    job = api.worker.claim("simulators")
    assert [image["operation"] for image in api.get(f"runs/{run}")["measuring"]] == ["x448"]
    for _ in range(2):
        job.post_result().raise_for_status()
    assert progress(api, run) == ("running", {"images": 3, "built": 1, "passed": 1})

    broken = build("fp448.add", failure="build-error", detail="a.c:1: no")
    building.post_builds(broken, build("fp448.mul"), total=3).raise_for_status()
    for _ in range(2):
        building.end("built").raise_for_status()
    assert progress(api, run)[0] == "running"
    api.worker.claim("simulators").post_result(measurement(timing="leaks")).raise_for_status()
    assert progress(api, run) == ("finished", {"images": 3, "built": 3, "passed": 1, "failed": 2})
    assert [(row["operation"], row["status"], row["detail"]) for row in api.get("results")] == [
        ("fp448.add", "build-error", "a.c:1: no"),
        ("fp448.mul", "pass", ""),
        ("x448", "pass", ""),
    ]

    events = api.visitor.get(f"runs/{run}/events")
    assert events.headers["content-type"].startswith("text/event-stream")
    assert json.loads(events.text.removeprefix("data: ")) == api.get(f"runs/{run}")
    assert api.visitor.get("runs/99/events").status_code == 404


def test_a_result_is_reused_only_for_the_same_image_measurer_thoroughness_and_project(
    api, repository
):
    api.measured(build())
    repository.commit()

    def reused(*builds, **body):
        return api.get(f"runs/{api.measured(*builds, **body)}")["progress"]["reused"]

    assert reused(build(log="another comment")) == 1
    assert reused(build(code="changed")) == 0
    assert reused(build(), thorough=True) == 0
    api.add_project(repository, "other")
    assert reused(build(), project="other") == 0
    api.worker = ScriptedWorker(api.client("worker"), fingerprint="release 2")
    assert reused(build(), project="demo") == 0


def test_runs_share_a_job_which_is_cancelled_only_when_none_wants_it(api):
    first = api.start()
    api.worker.build(build("x448"), build("fp448.mul"))
    second = api.start()
    api.worker.build(build("x448"), build("x448", strategy="same-code"))
    shared, own = api.worker.claim("simulators"), api.worker.claim("simulators")
    assert api.worker.claim("simulators") is None

    api.admin.post(f"runs/{first}/cancel").raise_for_status()
    assert own.request("heartbeat").status_code == 409
    assert own.post_result().status_code == 409
    shared.post_result().raise_for_status()
    assert progress(api, first) == ("cancelled", {"images": 2, "built": 2})
    assert progress(api, second) == ("finished", {"images": 2, "built": 2, "passed": 2})
    assert api.get("results", run=first) == []
    assert api.admin.post(f"runs/{second}/cancel").status_code == 409


def test_a_retry_is_a_new_run_that_measures_only_what_is_missing(api):
    run = api.start(operations=["*448*"])
    building = api.worker.claim("builds")
    building.post_builds(build("x448"), total=2)
    api.worker.claim("simulators").post_result()
    assert api.admin.post(f"runs/{run}/retry").status_code == 409
    api.admin.post(f"runs/{run}/cancel")
    assert building.post_builds(build("fp448.mul"), total=2).status_code == 409

    again = api.admin.post(f"runs/{run}/retry").json()
    assert (again["retry_of"], again["filters"]["operations"]) == (run, ["*448*"])
    api.worker.build(build("x448"), build("fp448.mul"))
    counts = {"images": 2, "built": 2, "passed": 1, "reused": 1, "pending": 1}
    assert progress(api, again["id"]) == ("running", counts)
    assert [found["id"] for found in api.get("runs", state="cancelled")] == [run]
    assert [found["id"] for found in api.get("runs", commit="main")] == [again["id"], run]


def test_a_broken_manifest_is_the_message_of_the_run(api):
    run = api.start()
    api.worker.claim("builds").end("refused", "curvebench.toml, line 3: no").raise_for_status()
    found = api.get(f"runs/{run}")
    assert (found["state"], found["message"]) == ("failed", "curvebench.toml, line 3: no")


def test_a_wrong_request_gets_one_message_and_starts_nothing(api):
    for body, status, message in [
        ({"targets": ["atmega256"]}, 422, "Did you mean 'atmega2560'?"),
        ({"ref": "mian"}, 422, "Did you mean 'main'?"),
        ({"ref": "--output=x"}, 422, "no branch, tag or commit"),
        ({"ref": "^main"}, 422, "no branch, tag or commit"),
        ({"ref": "a\0b"}, 422, "no branch, tag or commit"),
        ({"project": "deno"}, 404, "Did you mean 'demo'?"),
        ({"target": ["atmega128"]}, 422, "'target' is not a field"),
    ]:
        reply = api.admin.post("runs", json=body)
        assert reply.status_code == status
        assert message in reply.json()["detail"]
    assert api.get("runs") == []


def test_a_repeated_request_starts_one_run_and_one_retry(api):
    def post(path, key):
        reply = api.admin.post(path, json={}, headers={"Idempotency-Key": key})
        return reply.raise_for_status().json()["id"]

    assert [post("runs", key) for key in "aab"] == [1, 1, 2]
    post("runs/1/cancel", "")
    assert [post("runs/1/retry", key) for key in "cd"] == [3, 3]
