"""Has the strategy's own function check the outputs, as `verify` checks those of `sign`."""

from collections.abc import Sequence
from dataclasses import replace

from curvebench_common.images.image import Image
from curvebench_common.images.plan import Case, buffer_sizes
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
        mistakes = _Check(image, image.checking_image, session).mistakes(vectors)
    for (case, outcome), mistake in zip(vectors, mistakes, strict=False):
        record(again, image.plan, case, outcome.cycles, mistake)
    return result if again.status == "pass" else again


class _Check:
    """A check proves nothing about an output until it has refused a damaged copy of that one."""

    def __init__(self, image: Image, checking: Image, session: Session) -> None:
        self._own, self._other = Checker(image), Checker(checking)
        self._plan, self._checking, self._session = image.plan, checking, session
        self._name = checking.plan.operation
        self._proven: set[str] = set()
        self._doubts: dict[str, tuple[int, Mistake]] = {}
        """By output, the vector that fails unless another one proves the check."""

    def mistakes(self, vectors: Sequence[tuple[Case, Outcome]]) -> list[Mistake | None]:
        """Return one for each vector. A crash or a timeout ends the list."""
        found: list[Mistake | None] = []
        for index, (case, outcome) in enumerate(vectors):
            found.append(mistake := self._mistake(index, case, outcome) if case.for_check else None)
            if mistake and mistake.status != "wrong":
                return found
        for name, (index, doubt) in self._doubts.items():
            if name not in self._proven:
                found[index] = found[index] or doubt
        return found

    def _mistake(self, index: int, case: Case, outcome: Outcome) -> Mistake | None:
        outputs = self._own.outputs(case, outcome)
        if found := self._ask(case, outputs):
            cause = f"its output fails the check by {self._name}: {found.cause}"
            return replace(found, cause=cause)
        handed = [name for name in outputs if name in self._checking.plan.input_names]
        room = buffer_sizes(self._plan, case)
        for name in handed:
            if outputs[name]:
                if name not in self._proven and (found := self._damage(index, case, outputs, name)):
                    return found
            elif room[name] and not case.compared:
                empty = Mistake("wrong", f"{name} is empty, so the check by {self._name} sees none")
                if not any(outputs[each] for each in handed):
                    return empty
                self._doubts.setdefault(name, (index, empty))
        return None

    def _damage(
        self, index: int, case: Case, outputs: dict[str, bytes], name: str
    ) -> Mistake | None:
        found = self._ask(case, outputs | {name: _flipped(outputs[name])})
        if found is None:
            cause = f"the check by {self._name} accepts a damaged output too: {name}"
            if not self._checking.plan.outputs or self._own.case_for_check(case, outputs).expected:
                return Mistake("wrong", cause)
            # An empty message decrypts to the same under any IV, so a longer one must decide.
            self._doubts.setdefault(name, (index, Mistake("wrong", cause)))
        elif found.status == "wrong":
            self._proven.add(name)
        else:
            cause = f"the check by {self._name} breaks down on a damaged {name}: {found.cause}"
            return replace(found, cause=cause)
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
