import pytest

from curvebench_common.comparison import Acceptance, Figures, SeriesKey, Side, compare, judge
from curvebench_common.report import Format, Report, render
from curvebench_common.results.measurements import Budget, Thresholds
from curvebench_common.results.scope import Scope, TimedLength
from curvebench_common.results.yardstick import OwnVectors, Yardstick

KEY = SeriesKey("stm32f407", "x448", "fast", "modelled")
BASE = Figures(
    "pass", "", "constant", "constant", cycles=10_000, flash_bytes=1000, stack_bytes=0, ram_bytes=0
)
WRONG = {"status": "wrong", "detail": "wrong answer", "cycles": None, "timing": None}


@pytest.mark.parametrize(
    ("base", "head", "kind", "failure"),
    [
        ({}, {}, "unchanged", None),
        ({}, {"cycles": 9_999}, "better", None),
        ({}, {"cycles": 10_010}, "worse", None),
        ({}, {"cycles": 10_011}, "worse", "cycles rose from 10,000 to 10,011, by more than 0.1%"),
        ({}, {"cycles": 5_000, "flash_bytes": 1011}, "worse", "flash_bytes rose"),
        ({}, {"stack_bytes": 2}, "worse", "stack_bytes rose from 0 to 2"),
        ({}, WRONG, "broken", "wrong: wrong answer"),
        (WRONG, WRONG, "still-broken", None),
        ({"status": "build-error"}, WRONG, "broken", "wrong: wrong answer"),
        ({"status": "timeout"}, WRONG, "broken", "wrong: wrong answer"),
        (WRONG, {"status": "build-error"}, "broken", "build-error"),
        ({"timing": "leaks"}, {"timing": "leaks"}, "still-broken", None),
        ({}, {"ram_bytes": 60_000}, "worse", "ram_bytes rose from 0 to 60,000"),
        ({"heap_bytes": 100}, {"heap_bytes": 101}, "worse", None),
        ({"heap_bytes": 100}, {"heap_bytes": 102}, "worse", "heap_bytes rose"),
        ({}, {"partial": True}, "unjudged", None),
        (WRONG, {}, "fixed", None),
        (WRONG, {"timing": "leaks", "expect_timing": "leaks"}, "fixed", "timing is leaks"),
        ({}, {"timing": "constant-cycles", "expect_timing": "leaks"}, "worse", "timing went from"),
        ({"timing": "leaks"}, {}, "better", None),
        ({}, {"timing": "public"}, "unchanged", "now no input is secret"),
        ({}, {"cycles": 20_000, "toolchain": "newer"}, "retooled", None),
        ({}, {"cycles": 20_000, "measurer": "newer"}, "retooled", None),
        ({}, {"toolchain": "newer"}, "unchanged", None),
        ({}, {"cycles": 20_000, "toolchain": "clang 14, libraries of GNU 12"}, "worse", "cycles"),
        (
            {"toolchain": "gcc 12"},
            {"cycles": 20_000, "toolchain": "gcc 12, prebuilt objects"},
            "worse",
            "cycles",
        ),
        ({"spread": 50}, {"cycles": 10_050}, "unchanged", None),
        ({"spread": 50}, {"cycles": 10_051}, "worse", "cycles rose"),
        (
            {"budget": Budget(cycles=10_000)},
            {"cycles": 10_001, "budget": Budget(cycles=99_999)},
            "worse",
            "over its budget of 10,000",
        ),
        ({}, None, "removed", "it was removed"),
        (None, {}, "added", None),
        (None, WRONG, "added", "wrong answer"),
        (None, {"timing": "leaks"}, "added", "timing is leaks, not constant"),
        (None, {"timing": "constant-cycles", "stack_bytes": None}, "added", None),
    ],
)
def test_what_fails_the_verdict(base, head, kind, failure):
    sides = (None if side is None else BASE._replace(**side) for side in (base, head))
    change = judge(KEY, *sides, Thresholds(), (base or {}).get("budget"))
    assert change.kind == kind
    assert [failure in text for text in change.failures] == [True] * bool(failure)


def test_failures_come_first_and_methods_never_mix():
    keys = [KEY._replace(strategy=name) for name in "abcd"]
    head = zip(keys, (BASE._replace(cycles=c) for c in (10_000, 9_000, 10_600, 5_000)), strict=True)
    board = (keys[0]._replace(method="board"), BASE._replace(cycles=99_999))
    base = Side(dict.fromkeys(keys, BASE), Thresholds(cycles_percent=5))
    result = compare(base, Side(dict([*head, board])))
    assert [(c.key.strategy, c.kind) for c in result.changes] == [
        ("c", "worse"),
        ("a", "added"),
        ("d", "better"),
        ("b", "better"),
        ("a", "unchanged"),
    ]
    assert result.outcome == "fail"


OTHER = KEY._replace(strategy="other")
OWN = KEY._replace(operation="mac")
LEAKY = {"timing": "leaks", "expect_timing": "leaks"}


def side(figures=None, **more):
    return Side({key: BASE._replace(**fields) for key, fields in (figures or {}).items()}, **more)


def own(rows="ab", secret=True, name="mac"):
    vectors = OwnVectors(rows=list(rows), secrets={0: "key"} if secret else {})
    return Yardstick(operations={name: vectors})


def reasons(comparison):
    whole = [each.text for each in (*comparison.objections, *comparison.doubts)]
    return " ".join([*whole, *(text for c in comparison.changes for text in (*c.failures, c.gap))])


def accepted(comparison):
    return comparison.accepting(Acceptance("ada", comparison.acceptable))


@pytest.mark.parametrize(
    ("base", "head", "reason"),
    [
        (side({KEY: {}}), side({KEY: {"cycles": 20_000, "toolchain": "2"}}), "different tools"),
        (side({KEY: {}}), side({KEY: {"partial": True}}), "not run all its vectors"),
        (side({KEY: {}}), side(left_out=bool), "the head has no result"),
        (side(left_out=bool), side({KEY: WRONG}), "the base has no result"),
        (side({KEY: {}}, shortfalls=["no compiler"]), side({KEY: {}}), "no compiler"),
        (side({KEY: {}}, yardstick=None), side({KEY: {}}), "an earlier release"),
        (side(), side(), "no benchmark in common"),
    ],
)
def test_what_was_not_judged_is_incomplete_and_no_acceptance_helps(base, head, reason):
    comparison = compare(base, head)
    assert reason in reasons(comparison)
    assert comparison.outcome == accepted(comparison).outcome == "incomplete"


def test_only_a_base_that_never_had_a_manifest_needs_nothing_in_common():
    assert compare(side(refusal="none", absent=True), side({KEY: {}})).outcome == "pass"
    for base in (side(refusal="a typo"), side()):
        comparison = compare(base, side({KEY: {}}))
        assert (comparison.outcome, accepted(comparison).outcome) == ("incomplete", "pass")


def test_a_head_of_which_nothing_passes_fails():
    comparison = compare(side({KEY: WRONG}), side({KEY: WRONG}))
    assert (accepted(comparison).outcome, reasons(comparison)) == ("fail", "no benchmark passes ")
    both = {KEY: WRONG, OTHER: {}}
    assert compare(side(both), side(both)).outcome == "pass"


@pytest.mark.parametrize(
    ("base", "head", "reason"),
    [
        (side({KEY: {}}), side({KEY: {"cycles": 20_000}}), "cycles rose"),
        (side({KEY: {}, OTHER: {}}), side({KEY: {}}), "it was removed"),
        (side({KEY: {}}), side({KEY: {"expect_timing": "leaks"}}), "from constant to leaks"),
        (side({KEY: {"budget": Budget(cycles=10**6)}}), side({KEY: {}}), "for cycles was removed"),
        (
            side({KEY: {}}),
            side({KEY: {}}, thresholds=Thresholds(ram_percent=5)),
            "ram_percent went from 1 to 5",
        ),
        (side({KEY: {}}), side({KEY: {}}, yardstick=Yardstick(setups=[KEY[:3]])), "new set-up"),
        (side({KEY: {}}), side({KEY: {}}, yardstick=own(name="x448")), "vectors were replaced"),
        *(
            (side({OWN: {}}, yardstick=own()), side({OWN: head}, yardstick=yardstick), reason)
            for head, yardstick, reason in [
                ({}, own("a"), "1 of its 2 vectors changed or went"),
                ({}, own("ac"), "1 of its 2 vectors changed or went"),
                ({"varies": True}, own("abc"), "new vectors move them"),
                ({}, own(secret=False), "'key' is no longer secret"),
            ]
        ),
    ],
)
def test_a_slowdown_or_a_changed_yardstick_fails_until_it_is_accepted(base, head, reason):
    comparison = compare(base, head)
    assert comparison.outcome == "fail" and reason in reasons(comparison)
    assert (accepted(comparison).outcome, accepted(comparison).accepted_by) == ("pass", ["ada"])


def test_a_set_up_that_sees_more_changes_the_yardstick():
    base, head = (side({OWN: {}}, yardstick=own()) for _ in "ab")
    base.yardstick.setups = head.yardstick.setups = [OWN[:3]]
    head.yardstick.operations["mac"].set_up = {1: "message"}
    assert "now sees 'message'" in reasons(compare(base, head))
    assert compare(head, base).outcome == "pass"


def test_a_stricter_yardstick_passes():
    base = side({OWN: {"expect_timing": "leaks"}}, yardstick=own(secret=False))
    stricter = {"thresholds": Thresholds(cycles_percent=0), "yardstick": own("bca")}
    head = side({OWN: {"budget": Budget(cycles=10_000)}}, **stricter)
    assert compare(base, head).outcome == "pass"


@pytest.mark.parametrize("renamed", [OWN._replace(strategy="new"), OWN._replace(operation="new")])
def test_a_rename_hides_neither_a_slowdown_nor_a_leak(renamed):
    head = side({renamed: {"cycles": 20_000, **LEAKY}}, yardstick=own(name=renamed.operation))
    found = reasons(compare(side({OWN: {}}, yardstick=own()), head))
    assert "against the removed mac (fast) on stm32f407, cycles rose from 10,000 to 20,000" in found
    assert "timing went from constant to leaks" in found


def test_an_acceptance_covers_what_was_shown_and_never_a_wrong_answer():
    base = side({KEY: {}, OTHER: {}})
    slower = compare(base, side({KEY: {"cycles": 20_000}, OTHER: {}}))
    word = Acceptance("ada", slower.acceptable)
    for head in ({KEY: {"timing": "leaks"}, OTHER: {}}, {KEY: {}, OTHER: {"cycles": 20_000}}):
        assert compare(base, side(head)).accepting(word).outcome == "fail"
    assert accepted(compare(base, side({KEY: WRONG, OTHER: {}}))).outcome == "fail"


@pytest.mark.parametrize(
    ("toolchain", "budget", "outcome"),
    [
        ("gcc 12, prebuilt objects", None, "fail"),
        ("clang 14, libraries of GNU 12", None, "fail"),
        ("gcc 13", Budget(cycles=10**7), "fail"),
        ("gcc 13", None, "pass"),
    ],
)
def test_only_an_upgraded_compiler_ends_a_budget_unnoticed(toolchain, budget, outcome):
    base = side({KEY: {"toolchain": "gcc 12", "budget": Budget(cycles=10**6)}})
    assert compare(base, side({KEY: {"toolchain": toolchain, "budget": budget}})).outcome == outcome


def test_every_timed_length_is_gated_and_a_new_waiver_changes_the_yardstick():
    def side(short, size=10, **waivers):
        lengths = [
            TimedLength(name="long", bytes=100, cycles=BASE.cycles),
            TimedLength(name="short", bytes=size, cycles=short),
        ]
        figures = BASE._replace(scope=Scope(lengths=lengths, waivers=waivers))
        return Side({KEY: figures}, yardstick=Yardstick())

    def found(base, head):
        (change,) = compare(base, head).changes
        return change.kind, change.failures

    assert found(side(2000), side(1999)) == ("better", [])
    assert found(side(2000), side(2002)) == ("worse", [])
    slower = "cycles at the length 'short' rose from 2,000 to 2,003, by more than 0.1%"
    assert found(side(2000), side(2003)) == ("worse", [slower])
    assert found(side(2000), side(2003, size=11)) == ("worse", [slower])
    assert found(side(1), side(1, zero="why"))[1] == ["it now waives the vector 'zero': why"]
    standing = compare(side(1, zero="why"), side(1, zero="because"))
    assert standing.outcome == "pass"
    assert "'zero' is waived: because" in render(Report("pass", "b", "a", standing), Format.TABLE)
