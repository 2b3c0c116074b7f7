"""Has the strategy's own function check the outputs, as `verify` checks those of `sign`."""

from collections.abc import Sequence
from dataclasses import replace

from curvebench_common.images.image import Image
from curvebench_common.images.plan import Case
from curvebench_common.results.measurements import Measurement
from curvebench_worker.measuring.checking import Checker, Mistake
from curvebench_worker.measuring.records import located, record
from curvebench_worker.runners.interface import Fault, Outcome, Runner, Session

_KEPT = {"method", "runner", "status", "vectors_total", "vectors_skipped", "waivers"}


def confirmed(
    result: Measurement, image: Image, runner: Runner, calls: Sequence[tuple[Case, Outcome]]
) -> Measurement:
    """Return the result, or one without figures if the check refuses an output."""
    if result.status != "pass" or image.checking_image is None:
        return result
    vectors = [(case, outcome) for case, outcome in calls if case.checked]
    again = Measurement(**result.model_dump(include=_KEPT), vectors_passed=0)
    with runner.load(image.checking_image.program) as session:
        check = _Check(image, image.checking_image, session)
        for case, outcome in vectors:
            mistake = check.mistake(case, outcome) if case.for_check else None
            record(again, image.plan, case, outcome.cycles, mistake)
            if mistake and mistake.status != "wrong":
                break
    return result if again.status == "pass" else again


class _Check:
    def __init__(self, image: Image, checking: Image, session: Session) -> None:
        self._own, self._other = Checker(image), Checker(checking)
        self._checking, self._session = checking, session
        self._can_fail = False

    def mistake(self, case: Case, outcome: Outcome) -> Mistake | None:
        name, outputs = self._checking.plan.operation, self._own.outputs(case, outcome)
        if found := self._ask(case, outputs):
            cause = f"its output fails the check by {name}: {found.cause}"
            return replace(found, cause=cause)
        damaged = {
            each: _flipped(data)
            for each, data in outputs.items()
            if each in self._checking.plan.input_names and data
        }
        if damaged and not self._can_fail:
            if not self._ask(case, outputs | damaged):
                return Mistake("wrong", f"the check by {name} accepts a damaged output too")
            self._can_fail = True
        return None

    def _ask(self, case: Case, outputs: dict[str, bytes]) -> Mistake | None:
        asked = self._own.case_for_check(case, outputs)
        call = self._other.call(asked)
        outcome = self._session.call(call)
        if isinstance(outcome, Fault):
            return located(outcome, self._checking.program)
        return self._other.mistake(asked, call, outcome)


def _flipped(data: bytes) -> bytes:
    """Change every byte, since an encoding may have bits that don't count."""
    return bytes(byte ^ 0x10 for byte in data)
