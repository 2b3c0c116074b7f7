"""The rules that turn a tracker's findings into places, declarations and a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from curvebench_common.chips.targets import TARGETS, Target
from curvebench_common.images.elf import Program
from curvebench_common.images.image import Image
from curvebench_common.results.leaks import Caller, Declaration, Declassify, Place, source_name
from curvebench_common.results.measurements import Timing
from curvebench_worker.runners.findings import Findings, Revelation, Sighting


def places_of(findings: Findings, image: Image) -> list[Place]:
    """Return one place for each instruction and chain of functions, the worst first."""
    program, target = image.program, TARGETS[image.target]
    chains: dict[tuple[object, ...], list[tuple[Sighting, list[Caller]]]] = defaultdict(list)
    for sighting in reversed(findings.sightings):
        callers = list(_callers(sighting, program))
        names = (caller.function for caller in callers)
        chains[sighting.address, sighting.kind, *names].append((sighting, callers))
    places = []
    for (first, callers), *others in chains.values():
        sources = first.sources.union(*(other.sources for other, _ in others))
        place = Place(
            kind=first.kind,
            address=first.address,
            function=program.function_at(first.address),
            callers=callers,
            call_stacks=1 + len(others),
            sources=sorted(sources),
            timing=_timing(first, target),
            both_ways=first.both_ways if first.kind == "branch" else None,
            spread=first.spread or None,
        )
        places.append(place)
    for declared in image.plan.declassify:
        for place in _freed_by(declared, places):
            place.declared = True
    return sorted(places, key=lambda each: (each.declared, each.timing != "leaks", each.address))


def verdict_of(places: Iterable[Place]) -> Timing:
    timings = {place.timing for place in places if not place.declared}
    return "leaks" if "leaks" in timings else "constant-cycles" if timings else "constant"


def declarations_of(findings: Findings, places: Sequence[Place], image: Image) -> list[Declaration]:
    """One in the manifest that freed nothing is listed only where that may explain a place.

    It may as well be meant for another of the strategy's operations.
    """
    in_source = (each for each in findings.revelations if each.declassify is None)
    listed = [_in_source(each, image.program) for each in sorted(in_source, key=lambda r: r.call)]
    freed = {each.declassify for each in findings.revelations if each.freed_any}
    for declared in image.plan.declassify:
        used = declared in freed or bool(_freed_by(declared, places))
        if used or verdict_of(places) != "constant":
            function, what = declared.function, declared.what
            listed.append(Declaration(origin="manifest", function=function, what=what, used=used))
    return listed


def _in_source(revelation: Revelation, program: Program) -> Declaration:
    size = revelation.most_bytes
    return Declaration(
        origin="source",
        function=program.function_at(revelation.call),
        what=f"{size:,} byte{'s' * (size != 1)}",
        address=revelation.call,
        used=revelation.freed_any,
    )


def _timing(sighting: Sighting, target: Target) -> Literal["constant-cycles", "leaks"]:
    in_cache = not sighting.memories.isdisjoint(target.cached)
    varies = sighting.time_varies and not sighting.balanced
    return "leaks" if in_cache or varies else "constant-cycles"


def _callers(sighting: Sighting, program: Program) -> Iterator[Caller]:
    """A function that went on to another by a jump is listed too, by its first instruction."""
    inner = sighting.address
    for call, entry in sighting.calls:
        if program.function_at(entry) != program.function_at(inner):
            yield Caller(function=program.function_at(entry), address=entry)
        if call:
            yield Caller(function=program.function_at(call), address=call)
        inner = call


def _freed_by(declared: Declassify, places: Sequence[Place]) -> list[Place]:
    """If the function has more such instructions than were declared, none of them is free."""
    own = [p for p in places if declared.function in (p.function, source_name(p.function))]
    if declared.addresses:
        meant = [place for place in own if place.kind == "address"]
    else:
        slow_conditions = (p for p in own if p.kind == "condition" and p.timing == "leaks")
        meant = [*(place for place in own if place.kind == "branch"), *slow_conditions]
    allowed = declared.addresses or declared.branches or 0
    return meant if len({place.address for place in meant}) <= allowed else []
