"""What a quick measurement of a slow image leaves out, and how it says so."""

from dataclasses import replace

import pytest

from curvebench_common.chips.targets import TARGETS
from curvebench_worker.measuring import measure as measuring
from curvebench_worker.measuring.measure import measure
from curvebench_worker.sandbox.bubblewrap import Sandbox
from curvebench_worker.simulators.runner import Simulator
from tests.support.firmware import build_bundled


@pytest.fixture
def measured(monkeypatch):
    """Return a function that measures a kernel as if it were slow, after a change to each case."""
    image = build_bundled("atmega2560", "fp448.add", "portable").image
    simulator = Simulator(TARGETS["atmega2560"], Sandbox.open(required=True))
    monkeypatch.setattr(measuring, "SLOW_CYCLES", 0)

    def measured(change=lambda case: case, **options):
        plan = image.plan.model_copy(update={"cases": tuple(map(change, image.plan.cases))})
        return measure(replace(image, plan=plan), simulator, **options), plan.cases

    return measured


def test_only_a_quick_one_leaves_out_vectors_and_a_boards_keeps_the_timed_ones(measured):
    full, cases = measured()
    assert (full.vectors_passed, full.vectors_skipped, full.coverage) == (len(cases), 0, "full")
    for options, kept in [
        ({}, [case.label for case in cases if case.essential]),
        ({"every_timed": True}, [case.label for case in cases if case.essential or case.timed]),
    ]:
        quick, _ = measured(quick=True, **options)
        assert [vector.label for vector in quick.vectors] == kept
        assert (quick.vectors_skipped, quick.coverage) == (len(cases) - len(kept), "partial")


def test_with_no_vector_to_spare_it_runs_the_other_inputs_too(measured, monkeypatch):
    tried = []
    monkeypatch.setattr(measuring, "add_verdict", lambda result, trials, *_: tried.extend(trials))
    result, cases = measured(lambda c: c.model_copy(update={"checked": c.essential}), quick=True)
    assert (result.coverage, len(tried)) == ("full", len(cases))
    assert result.vectors_total < len(cases)
