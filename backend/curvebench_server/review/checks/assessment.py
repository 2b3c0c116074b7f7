"""From a check's runs to its verdict."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from curvebench_common.comparison import Acceptance, Change, Comparison, Objection, Side, compare
from curvebench_common.report import Verdict
from curvebench_common.results.measurements import Thresholds
from curvebench_server.results.runs import OPEN_STATES, Run
from curvebench_server.review.checks.evidence import (
    add_boards,
    add_thorough_findings,
    simulated_side,
)
from curvebench_server.review.checks.gate import Gate
from curvebench_server.review.checks.models import RUN_FIELDS, Check
from curvebench_server.review.comparisons.sides import acceptances, shortfall

_NO_BASELINE = ("", "", "", "no baseline")


class Assessment(NamedTuple):
    verdict: Verdict
    comparison: Comparison
    thresholds: Thresholds
    boards_at_work: bool = False
    stale: bool = False
    """Whether it may rest on the tools or the troubles of the day when one side was measured."""


def runs_of(db: Session, check: Check) -> list[Run | None]:
    return [db.get(Run, run) if (run := getattr(check, f)) else None for f in RUN_FIELDS]


def assess(db: Session, check: Check) -> Assessment:
    head_run, base_run, head_boards, base_boards = runs_of(db, check)
    gate = Gate.model_validate(check.gate) if check.gate else None
    waiting = Assessment(check.verdict, Comparison([]), gate.thresholds if gate else Thresholds())
    if check.verdict == "cancelled" or head_run is None:
        return waiting
    if not head_run.refused and _any_open(head_run, base_run):
        return waiting._replace(verdict="pending")

    if at_work := _any_open(head_boards, base_boards):
        head_boards = base_boards = None
    accepted = acceptances(db, check.base_id, check.head_id)
    base = simulated_side(db, check, base_run, base_boards)
    unmeasured = None
    if base_run and base_run.state == "failed" and head_run.state == "finished":
        unmeasured = _failed_baseline(base, base_run, accepted)
    head = simulated_side(db, check, head_run, head_boards)
    thresholds = gate.thresholds if gate else base.thresholds
    add_thorough_findings(db, check, base, head)
    add_boards(db, check, base, head, at_work, thresholds)

    budgets = gate.budgets_for(base.figures, head.figures) if gate else None
    comparison = compare(base, head, thresholds, budgets)
    if unmeasured:
        others = (doubt for doubt in comparison.doubts if doubt.topic != "nothing in common")
        comparison = replace(comparison, doubts=[*others, unmeasured])
    comparison = comparison.accepting(*accepted)
    if check.accepting:  # given in advance, so it must not cover a failure of the bench
        changes = [subject for subject in comparison.acceptable if subject != _NO_BASELINE]
        comparison = comparison.accepting(Acceptance(check.accepting, changes))
    verdict: Verdict = comparison.outcome
    if at_work and verdict != "fail":
        verdict = "pending"
    stale = None in (base.yardstick, head.yardstick) or any(map(_is_stale, comparison.changes))
    return Assessment(verdict, comparison, thresholds, at_work, stale)


def _failed_baseline(base: Side, run: Run, accepted: list[Acceptance]) -> Objection | None:
    """Let a maintainer do without a baseline that the bench has failed to measure.

    The cause may lie in the base, such as a generator that never ends, and then no retry helps.
    Once that is accepted, each benchmark that the base lacks is judged as a new one.
    """
    if run.refused:
        return None
    if any(_NO_BASELINE in each.subjects for each in accepted):
        base.shortfalls.remove(shortfall(run))
        left_out = base.left_out
        base.left_out = lambda key: bool(key.source) and left_out(key)
    text = "the baseline could not be measured, so what it lacks can only be judged as new"
    return Objection(_NO_BASELINE[-1], text)


def _any_open(*runs: Run | None) -> bool:
    return any(run.state in OPEN_STATES for run in runs if run)


def _is_stale(change: Change) -> bool:
    if change.key.source or not change.is_news:
        return False
    unbuilt = any(not side.ran for side in (change.base, change.head) if side)
    return change.retooled or unbuilt or bool(change.head and change.head.partial)
