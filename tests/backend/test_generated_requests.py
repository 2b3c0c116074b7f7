"""Schemathesis makes valid and invalid requests for every route, and none may be a server error.

Each goes to a server on SQLite and one on PostgreSQL. Most get real names and ids in place of the
generated ones, or they would end at the first look-up. No request can lead to another host: every
git URL is replaced by a local path, and GitHub by a stand-in that knows nothing.

For a longer search, set CURVEBENCH_TEST_EXAMPLES.
"""

import json
import os
from urllib.parse import quote

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.core import NOT_SET

from curvebench_common.wire import LEASE_HEADER, file_digest
from curvebench_server.application.app import create_app
from curvebench_server.application.assembly import new_server
from curvebench_server.settings import Settings
from tests.support.api import PLAN, Api, ScriptedWorker, build, measurement
from tests.support.repositories import GitRepository

EXAMPLES = int(os.environ.get("CURVEBENCH_TEST_EXAMPLES", "6"))

SCHEMA = schemathesis.openapi.from_dict(create_app(new_server(Settings())).openapi())
OPERATIONS = sorted(
    (result.ok() for result in SCHEMA.get_all_operations()),
    key=lambda operation: (
        ["get", "post", "put", "patch", "delete"].index(operation.method.lower()),
        operation.path.endswith("/leave"),
    ),
)

KNOWN = {
    "project": "demo",
    **dict.fromkeys(("ref", "branch", "head", "bad", "until"), "main"),
    **dict.fromkeys(("base", "good", "after"), "old"),
    **dict.fromkeys(("base_strategy", "head_strategy"), "portable"),
    **dict.fromkeys(("run", "run_id", "entry_id", "check_id", "bisection_id", "board_id"), 1),
    **dict.fromkeys(("session", "board"), "bench"),
    **dict.fromkeys(("elf", "plan"), file_digest(PLAN)),
    "into": None,
    "commit": "main",
    "series": 1,
    "target": "atmega2560",
    "targets": "atmega2560",
    "boards": "atmega2560",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    repository = GitRepository(tmp_path_factory.mktemp("generated") / "repository")
    repository.git("branch", "old", repository.commit({"README": "one"}))
    repository.commit()
    repository.commit()
    return repository


@pytest.fixture(scope="module")
def servers(postgres, repository):
    servers = []
    for name, url in (("sqlite", None), ("postgresql", postgres.new_database())):
        api = Api(repository.folder.parent / name, url, github_api_url="http://127.0.0.1")
        unknown = httpx.MockTransport(lambda _: httpx.Response(404, json={"message": "Not Found"}))
        api.server.github.http = httpx.Client(transport=unknown)
        api.add_project(repository)
        for ref, cycles in (("old", 1000), ("main", 2000)):
            api.measured(build(code=ref), result=measurement(cycles=cycles), ref=ref)
        api.admin.post("checks", json={"base": "old", "ref": "main"}).raise_for_status()
        bisection = {"series": 1, "good": "old", "bad": "main"}
        api.admin.post("bisections", json=bisection).raise_for_status()
        api.server.stopping.set()  # or the events of an open run would never end
        servers.append(api)
    yield servers
    for api in servers:
        api.server.database.engine.dispose()


def prepared(api, operation):
    """Return the id and the lease of a job, if the route needs one. Keep a board in service."""
    needs_board = "board" in operation.path or "/workers/" in operation.path
    if needs_board and operation.method.lower() != "delete":  # only one that has left can go
        board = {"name": "bench", "target": "atmega2560", "method": "board", "fingerprint": "1"}
        worker = dict.fromkeys(("session", "name", "host"), "bench") | {"queues": [], "slots": 0}
        api.admin.post("workers/check-in", json=worker | {"boards": [board]}).raise_for_status()
    if "{job_id}" not in operation.path:
        return {}
    api.worker = ScriptedWorker(api.admin)  # a lease belongs to its token
    api.start(project="demo")
    job = api.worker.claim("builds")
    if operation.path.endswith("/result"):
        job.post_builds(build(code=job.lease["id"])).raise_for_status()
        job = api.worker.claim("simulators")
    return {"job_id": job.lease["job_id"], LEASE_HEADER: job.lease["id"]}


def replaced(value, known):
    """Put these values wherever their names occur, keeping a list a list."""
    if isinstance(value, list):
        return [replaced(item, known) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: replaced(old, known) if name not in known else like(old, known[name])
        for name, old in value.items()
    }


def like(old, new):
    return [new] if isinstance(old, list) else new


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_server_error(operation, servers, repository):
    modes = (GenerationMode.POSITIVE, GenerationMode.NEGATIVE)
    jobs = [prepared(api, operation) for api in servers]

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        case=st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes),
        generated=st.sets(st.sampled_from(list(KNOWN)), max_size=4),
    )
    def send(case, generated):
        for api, job in zip(servers, jobs, strict=True):
            known = {name: value for name, value in KNOWN.items() if name not in generated}
            known |= job | {"url": str(repository.folder)}
            if operation.path.endswith("/{token_id}"):
                api.admin = api.client("admin")  # the last request may have revoked it
            ids = replaced(dict(case.path_parameters or {}), known)
            headers = replaced(dict(case.headers or {}), known)
            headers.pop("Authorization", None)
            reply = api.admin.request(
                case.method,
                "http://testserver"
                + operation.path.format(**{k: quote(str(v), "%") for k, v in ids.items()}),
                params=replaced(dict(case.query or {}), known),
                headers={
                    name: str(value).encode(errors="replace") for name, value in headers.items()
                }
                | {"Content-Type": "application/json"},
                content=None
                if case.body is NOT_SET
                else json.dumps(replaced(case.body, known), default=repr),
            )
            assert reply.status_code < 500, reply.text
            if job and reply.is_success and operation.path.endswith(("/result", "/end")):
                job.update(prepared(api, operation))

    send()
