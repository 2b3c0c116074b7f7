"""Runs an image's cases on a runner, and sums up what they showed."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import median_low

import curvebench_common
from curvebench_common.images.elf import Program
from curvebench_common.images.image import Image
from curvebench_common.images.plan import Case
from curvebench_common.results.instructions import pack_costs
from curvebench_common.results.measurements import (
    Measurement,
    ProfileNode,
)
from curvebench_worker.measuring.checking import Checker
from curvebench_worker.measuring.confirming import confirmed
from curvebench_worker.measuring.feedback import Feedback
from curvebench_worker.measuring.records import located, place_of, record, timed_lengths
from curvebench_worker.measuring.timing import Trial
from curvebench_worker.measuring.verdict import add_verdict
from curvebench_worker.runners.interface import Fault, Runner, Session

SLOW_CYCLES = 5_000_000
"""Above this, a quick measurement runs only the essential cases."""

_SIMULATOR_CLIENTS = ("pipe.py", "runner.py", "tracking.py")


def measure(
    image: Image, runner: Runner, *, quick: bool = False, every_timed: bool = False
) -> Measurement:
    """Raise BenchFault if the runner fails. What the firmware does wrong is in the result.

    With `every_timed`, a quick measurement has the cycles that a full one would have.
    """
    cases = image.plan.cases
    kept = [cases[0], *(c for c in cases[1:] if c.essential or (every_timed and c.timed))]
    result = Measurement(
        method=runner.method, runner=runner.name, status="pass", vectors_passed=0, vectors_total=0
    )
    result.waivers = image.plan.waivers
    with runner.load(image.program) as session:
        trials = _run_cases(image, session, kept if quick else cases, result)
        if result.status == "pass":
            _add_figures(result, trials, image.program)
            result.lengths = timed_lengths(image.plan, ((t.case, t.outcome.cycles) for t in trials))
            add_verdict(result, trials, session, image)
    return confirmed(result, image, runner, [(t.case, t.outcome) for t in trials])


def measurer_fingerprint(runner: Runner) -> str:
    """Return a hash of all that decides a measurement besides the image."""
    return hashlib.sha256(f"{runner.fingerprint} {_measuring_code()}".encode()).hexdigest()


@cache
def _measuring_code() -> str:
    here, common = Path(__file__).parent, Path(curvebench_common.__file__).parent
    simulators = here.parent / "simulators"
    files = [*sorted(here.glob("*.py")), *(simulators / name for name in _SIMULATOR_CLIENTS)]
    names = ("buffers.py", "calling.py", "elf.py", "plan.py", "signature.py")
    files += [common / "images" / name for name in names]
    files += [common / "results" / name for name in ("leaks.py", "measurements.py")]
    references = ("checks.py", "openssl.py", "p256.py")
    files += [common / "operations" / "reference" / name for name in references]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _run_cases(
    image: Image, session: Session, if_slow: Sequence[Case], result: Measurement
) -> list[Trial]:
    """Record each vector in the result. A wrong answer doesn't end the series; a fault does."""
    checker, feedback = Checker(image), Feedback(image.plan.modulus)
    trials: list[Trial] = []
    cases = list(image.plan.cases)
    # With no vector to spare, the timing cases all run too, so that 0 skipped means everything.
    spare = _vectors(cases) - _vectors(if_slow)
    for case in map(feedback.fitted, cases):
        call = checker.call(case, profile=case.timed)
        outcome = session.call(call)
        if isinstance(outcome, Fault):
            record(result, image.plan, case, None, located(outcome, image.program))
            break
        if spare and not trials and outcome.cycles > SLOW_CYCLES:
            cases[:] = if_slow
        feedback.saw(checker.output(case, outcome))
        trials.append(Trial(case, call, outcome))
        record(result, image.plan, case, outcome.cycles, checker.mistake(case, call, outcome))
    result.vectors_total = _vectors(cases)
    result.vectors_skipped = _vectors(image.plan.cases) - result.vectors_total
    return trials


def _vectors(cases: Iterable[Case]) -> int:
    return sum(case.checked for case in cases)


def _add_figures(result: Measurement, trials: list[Trial], program: Program) -> None:
    timed = sorted((t.outcome for t in trials if t.case.timed), key=lambda outcome: outcome.cycles)
    median = timed[(len(timed) - 1) // 2]
    result.cycles = median.cycles
    result.cycles_min, result.cycles_max = timed[0].cycles, timed[-1].cycles
    if counts := _seen(outcome.instructions for outcome in timed):
        result.instructions = median_low(counts)
    outcomes = [trial.outcome for trial in trials]
    result.stack_bytes = max((len(o.stack) for o in outcomes if o.stack is not None), default=None)
    result.heap_bytes = max(_seen(outcome.heap_bytes for outcome in outcomes), default=None)
    if hazard := next((outcome.hazard for outcome in outcomes if outcome.hazard), None):
        result.detail = f"{place_of(hazard.address, program)}, {hazard.cause}"
    result.instruction_costs = pack_costs(median.instruction_costs)
    result.profile = [
        ProfileNode(
            function=program.function_at(frame.address),
            parent=frame.parent,
            calls=frame.calls,
            self_cycles=frame.self_cycles,
        )
        for frame in median.profile
    ]


def _seen(values: Iterable[int | None]) -> list[int]:
    return [value for value in values if value is not None]
