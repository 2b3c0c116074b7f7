from concurrent.futures import ThreadPoolExecutor

from curvebench_server.results.runs import Priority, Run
from curvebench_server.scheduling.runs.lifecycle import set_priority
from tests.support.api import HeldJob, ScriptedWorker, build, measurement


def test_each_job_goes_to_one_of_many_claimers(api):
    api.start()
    api.worker.build(*(build(f"int{8 * n}.mul") for n in range(1, 13)))
    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: api.worker.claim("simulators"), range(16)))
    claimed = [job.lease["job_id"] for job in jobs if job]
    assert len(claimed) == len(set(claimed)) == 12


def test_jobs_go_by_priority_and_a_shared_one_has_the_highest_of_its_runs(api):
    api.start()
    api.worker.build(*(build(code=code, strategy=code) for code in "abcd"))
    urgent = api.start()
    with api.server.database.writing() as db:
        set_priority(db, db.get_one(Run, urgent), Priority.PULL_REQUEST)
    api.worker.build(build(code="c", strategy="c"), build(code="d", strategy="d"))

    def next_position():
        return api.worker.claim("simulators").lease["job_id"] - 2

    assert next_position() == 2
    api.admin.post(f"runs/{urgent}/cancel")
    assert [next_position() for _ in range(3)] == [0, 1, 3]


def test_only_the_holder_of_a_live_lease_can_post(api, let_pass):
    run = api.start()
    api.worker.build(build())
    job = api.worker.claim("simulators")
    for intruder in (
        HeldJob(ScriptedWorker(api.client("worker")), job.lease),
        HeldJob(api.worker, job.lease | {"id": "guessed"}),
    ):
        assert intruder.post_result().status_code == 409
        assert intruder.end("refused").status_code == 409
    assert job.request("tree", method="GET").status_code == 422
    assert job.post_result(measurement(method="board")).status_code == 422
    assert job.post_result(measurement(cycles=2**63)).status_code == 422

    let_pass(20)
    job.request("heartbeat").raise_for_status()
    let_pass(20)
    assert api.worker.claim("simulators", name="second") is None
    let_pass(20)
    successor = api.worker.claim("simulators", name="second")
    assert job.post_result(measurement(cycles=1)).status_code == 409
    successor.post_result(measurement(cycles=2)).raise_for_status()
    successor.post_result(measurement(cycles=3)).raise_for_status()
    assert [row["cycles"] for row in api.get("results", run=run)] == [2]


def test_a_bench_fault_is_tried_three_times_and_never_becomes_an_entry(api, let_pass):
    run = api.start()
    api.worker.build(build("x448"), build("fp448.mul"))
    for _ in range(4):
        api.worker.claim("simulators").end("returned").raise_for_status()
    first = api.worker.claim("simulators")
    for _ in range(2):
        first.end("fault", "the simulator ended").raise_for_status()
    other = api.worker.claim("simulators")
    assert other.lease["job_id"] != first.lease["job_id"]
    other.post_result().raise_for_status()
    assert api.worker.claim("simulators", name="second").lease["job_id"] == first.lease["job_id"]
    let_pass(31)
    api.worker.claim("simulators").end("fault", "the simulator ended").raise_for_status()

    found = api.get(f"runs/{run}")
    assert (found["state"], found["progress"]["unmeasured"]) == ("failed", 1)
    assert found["message"] == (
        "x448 (portable) on atmega2560 was not measured. "
        "Given up after 3 attempts: the simulator ended"
    )
    assert [row["operation"] for row in api.get("results")] == ["fp448.mul"]
    assert [image["state"] for image in api.get(f"runs/{run}/pending")] == ["failed"]


def test_a_build_job_that_is_taken_up_again_knows_what_is_posted(api, let_pass):
    api.start()
    broken = build("fp448.add", failure="too-big")
    api.worker.claim("builds").post_builds(build("x448"), broken, total=3).raise_for_status()
    let_pass(31)
    assert api.worker.claim("builds").order["already_built"] == [
        ["atmega2560", "fp448.add", "portable"],
        ["atmega2560", "x448", "portable"],
    ]


def test_results_bring_the_next_quick_jobs_but_only_once(api):
    def post(*leases):
        result = {"measurement": measurement().model_dump(), "fingerprint": "1"}
        results = [result | {"job_id": one["job_id"], "lease": one["id"]} for one in leases]
        wish = {"then_claim": {"worker": "w", "queues": ["simulators"]}, "at_most": 16}
        reply = api.worker.client.post("jobs/results", json={"results": results, **wish})
        return reply.raise_for_status().json()

    slow, elf = build("x448")
    run = api.start()
    quick = [build(f"int{bits}.mul") for bits in range(12)]
    api.worker.build(*quick, (slow.model_copy(update={"slow": True}), elf), build("fp448.mul"))
    first = api.worker.claim("simulators").lease
    leases = post(first)
    assert (len(leases), post(first)) == (6, []), "it leaves half of the others"

    lost, *kept = leases
    HeldJob(api.worker, lost).end("returned").raise_for_status()
    sizes, leases = [], post(lost, *kept)
    assert leases[0]["job_id"] == lost["job_id"]
    while leases:
        sizes.append(len(leases))
        leases = post(*leases)
    assert sizes == [4, 2, 1, 1], "the slow one comes alone"
    assert api.get(f"runs/{run}")["state"] == "finished"
    assert len(api.get("results")) == api.get(f"runs/{run}")["progress"]["passed"] == 14


def test_a_job_whose_files_never_come_back_is_given_up(api):
    run = api.start()
    api.worker.build(build("x448"), build("x25519"))
    api.server.artifacts.path(build("x448")[0].image.elf).write_bytes(b"cut")
    api.worker.claim("simulators").post_result().raise_for_status()
    for _ in range(api.server.settings.max_attempts):
        job = api.worker.claim("builds")
        assert job.order["already_built"] == [["atmega2560", "x25519", "portable"]]
        job.post_builds(build("x448", code="of another compiler"), total=2).raise_for_status()
        job.end("built").raise_for_status()
        assert api.worker.claim("simulators") is None
    ended = api.get(f"runs/{run}")
    assert (ended["state"], ended["progress"]["passed"]) == ("failed", 1)
    assert "building didn't bring them back" in ended["message"]


def test_a_worker_may_pass_over_slow_jobs_but_never_over_more_urgent_ones(api):
    def slow(operation):
        posted, elf = build(operation)
        return posted.model_copy(update={"slow": True}), elf

    def claimed(**wish):
        body = {"worker": "w", "queues": ["simulators"], **wish}
        return api.worker.client.post("jobs/claim", json=body).json()["order"]["slow"]

    api.start(priority="backfill")
    api.worker.build(slow("x448"), slow("x25519"), build("fp448.mul"), build("fp448.add"))
    assert (claimed(), claimed(quick_first=True)) == (True, False)
    api.start(priority="pull-request")
    api.worker.build(slow("ed448.sign"))
    assert [claimed(quick_first=True) for _ in range(3)] == [True, False, True]
