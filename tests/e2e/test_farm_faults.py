from tests.support.lab import lab
from tests.support.sabotage import EACH_FAULT, Sabotage


def test_no_job_is_lost_and_no_board_held_twice_whatever_breaks(tmp_path):
    """The short form of tests/benchmarks/farm_faults.py. On a busy host, short leases lapse."""
    with lab(tmp_path, CURVEBENCH_LEASE_SECONDS="6", CURVEBENCH_MAX_ATTEMPTS="6") as farm:
        sabotage = Sabotage(farm, images_per_wave=8)
        assert sabotage.run(EACH_FAULT)["jobs"] == 112

        (token,) = (one for one in farm.api.get("tokens").json() if one["role"] == "worker")
        farm.api.delete(f"tokens/{token['id']}").raise_for_status()
        for worker in sabotage.workers.values():
            assert worker.process.wait(120) == 2
            assert "This token is unknown or revoked" in worker.output
