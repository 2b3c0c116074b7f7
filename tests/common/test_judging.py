import pytest

from curvebench_common.comparison import Acceptance, Figures, SeriesKey, Side, compare
from curvebench_common.report import Breakdown, Format, Report, render
from curvebench_common.results.judging import Exposure
from curvebench_common.results.leaks import Declaration, Place
from curvebench_common.results.measurements import Budget

KEY = SeriesKey("stm32f407", "p256.sign", "theirs", "modelled")
CLEAN = Figures(
    "pass",
    timing="constant",
    expect_timing="constant",
    cycles=1000,
    stack_bytes=64,
    secret_stack_bytes=0,
    secret_register_bytes=0,
)
RANGE_CHECK = Place(
    kind="branch", address=0x100, function="in_range", sources=["secret"], timing="leaks"
)
EARLY_EXIT = RANGE_CHECK.model_copy(update={"function": "multiply", "address": 0x200})
REVEALED = Declaration(origin="source", function="sign", what="32 bytes")


def leaking(*places, **more):
    exposure = Exposure(places=list(places), **more)
    return CLEAN._replace(timing="leaks", expect_timing="leaks", exposure=exposure)


def compared(base, head):
    return compare(Side({KEY: base}), Side({KEY: head}))


@pytest.mark.parametrize(
    ("fields", "fails_on", "text"),
    [
        ({}, None, ""),
        ({"status": None}, None, ""),
        ({"status": "wrong", "detail": "off by one"}, "status", "wrong: off by one"),
        (
            {"timing": "leaks", "timing_detail": "in f"},
            "timing",
            "timing is leaks, not constant: in f",
        ),
        (
            {"timing": "leaks", "expect_timing": None},
            "timing",
            "timing is leaks, not constant-cycles",
        ),
        ({"timing": "constant-cycles", "stack_bytes": None}, None, ""),
        ({"secret_stack_bytes": 8}, None, ""),
        ({"secret_stack_bytes": 8, "expect_wiped": ["registers"]}, None, ""),
        (
            {"secret_stack_bytes": 8, "expect_wiped": ["stack"], "budget": Budget(cycles=999)},
            "residue",
            "it leaves 8 secret bytes on the stack; cycles is 1,000, over its budget of 999",
        ),
        ({"budget": Budget(cycles=1000)}, None, ""),
        ({"budget": Budget(stack_bytes=63)}, "budget", "stack_bytes is 64, over its budget of 63"),
    ],
)
def test_the_findings_of_one_result(fields, fails_on, text):
    assert CLEAN._replace(**fields).summary == (fails_on, text)


@pytest.mark.parametrize(
    ("base", "head", "failure"),
    [
        (leaking(RANGE_CHECK), leaking(RANGE_CHECK, EARLY_EXIT), "in multiply, a branch"),
        (leaking(RANGE_CHECK), leaking(EARLY_EXIT)._replace(cycles=500), "in multiply, a branch"),
        (leaking(RANGE_CHECK), leaking(RANGE_CHECK, RANGE_CHECK), "a new place"),
        (leaking(RANGE_CHECK), leaking(RANGE_CHECK, places_omitted=2), "2 new places"),
        (CLEAN, CLEAN._replace(timing=None), "was constant, and now has no verdict"),
        (CLEAN, CLEAN._replace(secret_stack_bytes=4), "on the stack rose from 0 to 4"),
        (CLEAN, CLEAN._replace(secret_register_bytes=4), "in registers rose from 0 to 4"),
        (
            CLEAN._replace(secret_stack_bytes=4),
            CLEAN._replace(secret_stack_bytes=4, expect_wiped=["stack"]),
            "it leaves 4 secret bytes",
        ),
        (CLEAN._replace(expect_wiped=["stack"]), CLEAN, "expect_wiped no longer has stack"),
        (
            leaking(RANGE_CHECK),
            CLEAN._replace(exposure=Exposure(declarations=[REVEALED])),
            "it now says that sign reveals 32 bytes",
        ),
    ],
)
def test_the_gate_fails_when_more_of_a_secret_shows_until_that_is_accepted(base, head, failure):
    comparison = compared(base, head)
    [change] = comparison.changes
    assert [failure in text for text in change.failures] == [True]
    assert comparison.outcome == "fail"
    if not head.broken:
        assert comparison.accepting(Acceptance("ada", comparison.acceptable)).outcome == "pass"


def test_a_place_that_only_moved_is_not_new_and_one_fewer_is_better():
    moved = RANGE_CHECK.model_copy(update={"address": 0x900, "function": "in_range.isra.0"})
    for base, kind in (
        (leaking(RANGE_CHECK), "unchanged"),
        (leaking(RANGE_CHECK, EARLY_EXIT), "better"),
    ):
        comparison = compared(base, leaking(moved))
        assert (comparison.outcome, comparison.changes[0].kind) == ("pass", kind)


def test_what_only_tracking_shows_is_not_the_commits_doing_and_is_no_pass():
    sampled = CLEAN._replace(secret_stack_bytes=None, secret_register_bytes=None)
    comparison = compared(sampled, leaking(RANGE_CHECK)._replace(expect_timing="constant"))
    assert (comparison.outcome, comparison.changes[0].kind) == ("incomplete", "retooled")


def test_a_new_benchmark_brings_new_places_but_the_first_commit_does_not():
    head = Side({KEY: leaking(RANGE_CHECK, declarations=[REVEALED])})
    assert compare(Side(absent=True), head).outcome == "pass"
    old = {KEY._replace(operation="x25519"): CLEAN}
    comparison = compare(Side(old), Side(old | head.figures))
    assert [subject[-1] for subject in comparison.acceptable] == ["declaration", "new place"]


def test_the_report_names_a_new_places_line_and_lists_the_declarations():
    base = leaking(RANGE_CHECK, declarations=[REVEALED])._replace(entry=0)
    head = leaking(RANGE_CHECK, EARLY_EXIT, declarations=[REVEALED])._replace(entry=1)
    breakdown = Breakdown(source_line={0x200: "ladder.c:41"}.get)
    report = Report("fail", "b" * 40, "a" * 40, compared(base, head), lambda entry: breakdown)
    text = render(report, Format.TABLE)
    assert "multiply (ladder.c:41) has a secret-dependent branch" in text
    assert "sign reveals 32 bytes (declared in the source)" in text
