"""Writes into a result how each vector went, and the cycles of each timed length."""

from collections.abc import Iterable
from statistics import median_low

from curvebench_common.images.elf import Program
from curvebench_common.images.plan import Case, Plan
from curvebench_common.results.measurements import Measurement, VectorResult
from curvebench_common.results.scope import TimedLength
from curvebench_worker.measuring.checking import Mistake
from curvebench_worker.runners.interface import Fault

_SHOWN_BYTES = 256
_FAILURES_WITH_DATA = 200


def place_of(address: int, program: Program) -> str:
    function, number = program.function_at(address), f"{address:#x}"
    return f"at {number}" if function == number else f"at {number} in {function}"


def located(fault: Fault, program: Program) -> Mistake:
    cause = fault.cause
    if fault.address is not None:
        cause += f", {place_of(fault.address, program)}"
    if fault.status == "timeout":
        cause += "; if it really needs longer, raise max_cycles in the manifest"
    return Mistake(fault.status, cause)


def record(
    result: Measurement, plan: Plan, case: Case, cycles: int | None, mistake: Mistake | None
) -> None:
    if mistake is None:
        if case.checked:
            result.vectors.append(VectorResult(label=case.label, passed=True, cycles=cycles))
            result.vectors_passed += 1
        return
    inputs = {name: data.hex() for name, data in zip(plan.input_names, case.inputs, strict=True)}
    for parameter, value in zip(plan.of_kind("integer"), case.integers, strict=True):
        inputs[parameter.name] = f"{value:#x}"
    if case.random:
        inputs["random bytes"] = case.random.hex()
    expected = case.expected if mistake.expected is None else mistake.expected
    failure = VectorResult(label=case.label, passed=False, cycles=cycles)
    if len(result.vectors) - result.vectors_passed < _FAILURES_WITH_DATA:
        failure.inputs = inputs
        failure.expected = expected.hex() if expected is not None and case.compared else None
        failure.got = None if mistake.got is None else mistake.got.hex()
    result.vectors.append(failure)
    if result.status == "pass":
        result.status = mistake.status
        result.detail = f"{mistake.cause} (case: {case.label})"
        if mistake.status == "wrong":
            result.detail += _values(inputs, mistake)


def _values(inputs: dict[str, str], mistake: Mistake) -> str:
    shown = [f"{name} = {_short(text)}" for name, text in inputs.items()]
    for name, data in (("expected", mistake.expected), ("got", mistake.got)):
        if data is not None:
            shown.append(f"{name} {_short(data.hex())}")
    return f": {'input ' * bool(inputs)}{', '.join(shown)}" if shown else ""


def _short(digits: str) -> str:
    return (digits[: 2 * _SHOWN_BYTES] or "(empty)") + "..." * (len(digits) > 2 * _SHOWN_BYTES)


def timed_lengths(plan: Plan, counts: Iterable[tuple[Case, int]]) -> list[TimedLength]:
    """Each has the median cycles of its cases."""
    by_name: dict[str, list[tuple[Case, int]]] = {name: [] for name in plan.timed_lengths}
    for case, cycles in counts:
        if case.timed_length:
            by_name[case.timed_length].append((case, cycles))
    return [
        TimedLength(
            name=name,
            bytes=plan.timed_lengths[name],
            cycles=median_low(cycles for _, cycles in found),
            checked=all(case.checked for case, _ in found),
        )
        for name, found in by_name.items()
        if found
    ]
