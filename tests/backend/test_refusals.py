"""What a wrong request is told, and what the log says of it."""

import pytest

from tests.support.api import Api
from tests.support.repositories import GitRepository


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    repository = GitRepository(tmp_path_factory.mktemp("refusals") / "repository")
    repository.commit(subject="long " * 2000)
    api = Api(repository.folder.parent / "data")
    api.add_project(repository)
    yield api
    api.server.database.engine.dispose()


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("runs", {"thorough": "very"}, "'thorough' must be true or false."),
        ("runs", {"target": []}, "'target' is not a field of this request."),
        ("runs", {"ref": "x" * 201}, "'ref' may have 200 characters at most."),
        ("runs", [], "The request's body must be a JSON object."),
        ("runs/x/retry", {}, "'run_id' must be a whole number."),
        ("boards/1/reserve", {"minutes": 0}, "'minutes' must be more than 0."),
        ("tokens", {"name": ""}, "'name' is empty. 'role' is missing."),
        (
            "tokens",
            {"name": "two\nlines", "role": "viewer"},
            "'name' is not valid: write it on one line, without tabs.",
        ),
        (
            "projects",
            {"name": "a", "github": {"repository": "a", "token": "b"}},
            "'github.repository' is not valid: write it as OWNER/NAME.",
        ),
    ],
)
def test_a_malformed_request_is_told_so_in_plain_words(api, path, body, message):
    reply = api.admin.post(path, json=body)
    assert (reply.status_code, reply.json()) == (422, {"detail": message})


@pytest.mark.parametrize(("path", "limit"), [("runs", 1), ("github/webhook", 25)])
def test_a_body_that_is_too_large_is_told_the_limit(api, path, limit):
    body = b" " * ((limit << 20) + 1)
    for content in (body, iter([body])):  # with a stated length, and without
        reply = api.admin.post(path, content=content)
        assert reply.status_code == 413
        assert f"takes {limit} MiB at most" in reply.json()["detail"]


def test_an_overlong_parameter_is_not_taken_for_an_outage(api):
    long = "a" * 60_000
    for path in (f"results?commit={long}", f"projects/demo/commits/{long}"):
        reply = api.visitor.get(path)
        assert reply.status_code == 422 and "1,000 characters at most" in reply.text


def test_a_commits_subject_is_cut(api):
    subject = api.get(f"runs/{api.start()}")["commit"]["subject"]
    assert len(subject) == 200 and subject.endswith("…")


def test_a_failed_sign_in_is_logged_without_its_token(api, caplog):
    api.visitor.post("session", json={"token": "hunter2"})
    api.visitor.get("runs", headers={"Authorization": "Bearer hunter2"})
    failed = [vars(record) for record in caplog.records if record.msg == "Sign-in failed"]
    assert [each["path"] for each in failed] == ["/api/v1/session", "/api/v1/runs"]
    assert all(each["client"] == "testclient" for each in failed) and "hunter2" not in str(failed)
