"""The timing verdict: from tracking the secrets, with the comparison of runs as a cross-check.

The tracker takes no input's value for granted, whether public or secret. So one tracked call speaks
for all calls with the same arguments and the same trace, and only one of those is tracked.
"""

from collections.abc import Sequence

from curvebench_common.images.image import Image
from curvebench_common.results.leaks import Place
from curvebench_common.results.measurements import Divergence, Measurement, timing_is_worse
from curvebench_worker.measuring.places import declarations_of, places_of, verdict_of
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
LEAKY_CYCLES = 300_000_000
"""Code that leaks has a path for every secret. Once it is sure to, this much of it is tracked."""


def add_verdict(
    result: Measurement, trials: Sequence[Trial], session: Session, image: Image
) -> None:
    pairs = secret_pairs(trials)
    result.secret_spread = secret_spread(pairs)
    tracker = session.tracker(image.plan.declassify) if _may_have_secrets(image, trials) else None
    if tracker is None:
        _add_sampled(result, pairs, session, image)
        return
    tracking = _Tracking(tracker, image)
    calls = tracking.of_each_path(trials)
    if not any(call.sources for call in calls):
        result.timing = "public"
        return
    findings = tracker.findings()
    places = places_of(findings, image)
    for place in places:
        if place.both_ways and place.timing == "leaks" and not place.declared:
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
    declares = image.plan.declassify or "cb_declassify" in image.program.addresses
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
    def __init__(self, tracker: Tracker, image: Image) -> None:
        self._tracker, self._image = tracker, image
        self._done: dict[int, Tracked] = {}  # by the trial's identity
        self._cycles = 0

    def of_each_path(self, trials: Sequence[Trial]) -> list[Tracked]:
        """Calls that came before the tracker learned that a branch is balanced are tracked again.

        Only then can it mark what tells which way the branch went.
        """
        paths: dict[object, Trial] = {}
        for trial in trials:
            paths.setdefault((trial.outcome.trace, trial.call.arguments, trial.call.secrets), trial)
        waiting = list(paths.values())
        while waiting:
            again = 0
            for count, trial in enumerate(waiting, 1):
                if self._track(trial).learned:
                    again = count
                if self._cycles > LEAKY_CYCLES and len(self._done) > 1 and self._surely_leaks():
                    return list(self._done.values())
            waiting = waiting[:again]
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
        self._cycles += trial.outcome.cycles
        self._done[id(trial)] = self._tracker.track(trial.call)
        return self._done[id(trial)]

    def _surely_leaks(self) -> bool:
        return any(map(_is_past_hope, places_of(self._tracker.findings(), self._image)))


def _is_past_hope(place: Place) -> bool:
    """A branch or a condition that has gone only one way may yet prove balanced."""
    may_balance = place.both_ways is False or (place.kind == "condition" and not place.spread)
    return place.timing == "leaks" and not place.declared and not may_balance
