"""Measures the simulators' speed on bundled images: `python -m tests.benchmarks.simulators`.

Tracing is always on. The time is the simulator's processor time, start-up included, so that other
work on the machine matters little. Exits 1 if a simulator misses its goal.
"""

import resource
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

from curvebench_common.chips.targets import TARGETS
from curvebench_common.manifest import Selection
from curvebench_worker.measuring.checking import Checker
from curvebench_worker.simulators.runner import Simulator
from tests.support.firmware import build_bundled, bundled_project

GOALS = {"atmega2560": 40, "msp430f1611": 50, "stm32f407": 50, "arm1176": 50}  # Mcycles/s
TRACKING_GOAL = 15
CYCLES_PER_FIGURE = 200_000_000
TRACKED_CYCLES = 50_000_000
SHORT_CALLS = 5000


class Unconfined:
    """Stands in for the sandbox, which hides the processor time of what runs inside."""

    @contextmanager
    def start(self, argv, **_):
        pipe = subprocess.PIPE
        with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            yield process


def processor_seconds(*who):
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, who))


def prepare(target, operation, strategy):
    image = build_bundled(target, operation, strategy).image
    simulator = Simulator(TARGETS[target], Unconfined())
    call = Checker(image).call(next(case for case in image.plan.cases if case.timed))
    with simulator.load(image.program):  # compiles the simulator, if need be
        return simulator, image.program, call


def megacycles_per_second(simulator, program, call):
    cycles, start = 0, processor_seconds(resource.RUSAGE_CHILDREN)
    with simulator.load(program) as session:
        while cycles < CYCLES_PER_FIGURE:
            cycles += session.call(call).cycles
    return cycles / 1e6 / (processor_seconds(resource.RUSAGE_CHILDREN) - start)


def megacycles_while_tracking(simulator, program, call):
    with simulator.load(program) as session:
        cycles = session.call(call).cycles
    calls, start = -(-TRACKED_CYCLES // cycles), processor_seconds(resource.RUSAGE_CHILDREN)
    with simulator.load(program) as session:
        tracker = session.tracker(())
        for _ in range(calls):
            tracker.track(call)
    return calls * cycles / 1e6 / (processor_seconds(resource.RUSAGE_CHILDREN) - start)


def microseconds_per_call(simulator, program, call):
    """Both processes' time for a short call."""
    both = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    start = processor_seconds(*both)
    with simulator.load(program) as session:
        for _ in range(SHORT_CALLS):
            session.call(call)
    return (processor_seconds(*both) - start) / SHORT_CALLS * 1e6


def main(targets):
    missed = False
    for target in targets:
        for recipe in bundled_project().manifest.select(
            Selection([target], ["x448"], ["portable", "fast"])
        ):
            simulator, program, call = prepare(target, "x448", recipe.strategy)
            plain, profiled = (
                megacycles_per_second(simulator, program, replace(call, profile=profile))
                for profile in (False, True)
            )
            tracking = megacycles_while_tracking(simulator, program, call)
            missed |= min(plain, profiled) < GOALS[target] or tracking < TRACKING_GOAL
            print(
                f"{target:12} x448 {recipe.strategy:9} {plain:5.0f} Mcycles/s, "
                f"{profiled:4.0f} with the profile (goal {GOALS[target]}), "
                f"{tracking:3.0f} tracking secrets (goal {TRACKING_GOAL})"
            )
        short = microseconds_per_call(*prepare(target, "fp448.add", "portable"))
        print(f"{target:12} fp448.add portable {short:.0f} µs a call")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or GOALS))
