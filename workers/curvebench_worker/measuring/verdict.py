"""The timing verdict: from tracking the secrets, with the comparison of runs as a cross-check.

The tracker takes no input's value for granted, whether public or secret. So one tracked call speaks
for all calls with the same arguments and the same trace, and only one of those is tracked.
"""

from collections import deque
from collections.abc import Sequence

from curvebench_common.images.image import Image
from curvebench_common.results.leaks import source_name
from curvebench_common.results.measurements import Divergence, Measurement, timing_is_worse
from curvebench_worker.measuring.places import declarations_of, in_manifest, places_of, verdict_of
from curvebench_worker.measuring.residue import residue_of
from curvebench_worker.measuring.timing import (
    Pair,
    Trial,
    secret_pairs,
    secret_spread,
    stack_is_wiped,
    timing_verdict,
)
from curvebench_worker.runners.findings import Tracked
from curvebench_worker.runners.interface import Session, Tracker

MAX_PLACES = 200


def add_verdict(
    result: Measurement, trials: Sequence[Trial], session: Session, image: Image
) -> None:
    pairs = secret_pairs(trials)
    result.secret_spread = secret_spread(pairs)
    tracker = session.tracker(image.plan.declassify) if _may_have_secrets(image, trials) else None
    if tracker is None:
        _add_sampled(result, pairs, session, image)
        return
    tracking = _Tracking(tracker)
    calls = tracking.of_each_path(trials)
    if not any(call.sources for call in calls):
        result.timing = "public"
        return
    findings = tracker.findings()
    places = places_of(findings, image)
    for place in places:
        went_several_ways = place.kind == "branch" and place.both_ways is not False
        if went_several_ways and place.timing == "leaks" and not place.declared:
            place.spread = place.spread or result.secret_spread or None
    result.timing, result.timing_basis = verdict_of(places), "tracked"
    result.places, result.places_omitted = places[:MAX_PLACES], len(places[MAX_PLACES:])
    result.declarations = declarations_of(findings, places, image)
    result.residue = residue_of(calls)
    result.stack_wiped = not result.residue.stack_bytes
    if result.timing == "leaks":
        return
    if any(declaration.used for declaration in result.declarations):
        pairs = tracking.revealing_the_same(pairs)
    elif stack_is_wiped(pairs) is False:
        result.stack_wiped = False
    sampled, witness = timing_verdict(pairs)
    if timing_is_worse(sampled, result.timing):
        result.timing, result.divergence = sampled, _divergence(witness, session, image)


def _may_have_secrets(image: Image, trials: Sequence[Trial]) -> bool:
    makes_its_own = image.program.uses_random_bytes or "cb_secret" in image.program.addresses
    return makes_its_own or any(trial.call.secrets for trial in trials)


def _add_sampled(result: Measurement, pairs: list[Pair], session: Session, image: Image) -> None:
    result.timing, witness = timing_verdict(pairs)
    result.stack_wiped = stack_is_wiped(pairs)
    result.divergence = _divergence(witness, session, image)
    linked = {source_name(each.name) for each in image.program.functions} | {
        *image.program.addresses
    }
    result.declarations = [in_manifest(d) for d in image.plan.declassify if d.function in linked]
    declares = result.declarations or "cb_declassify" in linked
    if declares and result.timing == "leaks":
        result.timing = None
        result.detail = result.detail or (
            "its cycles differ between secrets, and only a simulator can tell whether what it "
            "declares public accounts for that"
        )


def _divergence(witness: Pair | None, session: Session, image: Image) -> Divergence | None:
    found = witness and session.first_difference(witness[0].call, witness[1].call)
    if not (witness and found):
        return None
    kind, address = found
    return Divergence(
        kind=kind,
        address=address,
        function=image.program.function_at(address),
        cases=(witness[0].case.label, witness[1].case.label),
    )


class _Tracking:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._done: dict[int, Tracked] = {}  # by the trial's identity

    def of_each_path(self, trials: Sequence[Trial]) -> list[Tracked]:
        """Calls that came before the tracker learned that a branch is balanced are tracked again.

        Only then can it mark what tells which way the branch went.
        """
        paths: dict[object, Trial] = {}
        for trial in trials:
            paths.setdefault((trial.outcome.trace, trial.call.arguments, trial.call.secrets), trial)
        waiting, up_to_date = deque(paths.values()), []
        while waiting:
            up_to_date.append(waiting.popleft())
            if self._track(up_to_date[-1]).learned:
                waiting += up_to_date
                up_to_date = []
        return list(self._done.values())

    def revealing_the_same(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Two calls may rightly differ if their declarations revealed different values."""
        differing = {(a.outcome.trace, b.outcome.trace): (a, b) for a, b in reversed(pairs)}
        return [
            (first, other)
            for (one, another), (first, other) in differing.items()
            if one == another or self._revealed(first) == self._revealed(other)
        ]

    def _revealed(self, trial: Trial) -> int:
        return (self._done.get(id(trial)) or self._track(trial)).revealed

    def _track(self, trial: Trial) -> Tracked:
        self._done[id(trial)] = self._tracker.track(trial.call)
        return self._done[id(trial)]
