"""Judges on the host what came back from a call."""

from dataclasses import dataclass, replace
from typing import Literal

from curvebench_common.images.image import Image
from curvebench_common.images.plan import Case, Modulus, buffer_sizes, expected_outputs
from curvebench_common.operations.reference.checks import ACCEPTS
from curvebench_worker.measuring.calls import Caller
from curvebench_worker.runners.interface import Call, Outcome


@dataclass(frozen=True)
class Mistake:
    status: Literal["wrong", "crash", "timeout", "too-big"]
    cause: str
    got: bytes | None = None
    expected: bytes | None = None


class Checker:
    def __init__(self, image: Image) -> None:
        self._plan = image.plan
        self._caller = Caller(image)
        self._offsets = self._caller.layout.offsets

    def call(self, case: Case, profile: bool = False) -> Call:
        return self._caller.call(case, profile)

    def refused(self, outcome: Outcome) -> bool:
        returned = self._returned(outcome)
        match self._plan.returns:
            case "zero":
                return returned != 0
            case "nonzero" | "true":
                return returned == 0
            case "length":
                return returned < 0
        return False

    def outputs(self, case: Case, outcome: Outcome) -> dict[str, bytes]:
        """Return each by name, cut to the length that the function reports for it."""
        sizes = buffer_sizes(self._plan, case)
        for name, length in self._reported_lengths(outcome):
            sizes[name] = max(0, min(length, sizes[name]))
        places = ((each.name, self._offsets[each.name]) for each in self._plan.outputs)
        return {name: outcome.buffers[at : at + sizes[name]] for name, at in places}

    def output(self, case: Case, outcome: Outcome) -> bytes:
        return b"".join(self.outputs(case, outcome).values())

    def case_for_check(self, case: Case, outputs: dict[str, bytes]) -> Case:
        """Return the call of the plan's check that must accept these outputs."""
        assert self._plan.check and case.for_check
        check = self._plan.check.plan
        values = dict(zip(check.input_names, case.for_check.inputs, strict=True))
        values |= dict(zip(self._plan.input_names, case.inputs, strict=True)) | outputs
        answers = [values[output.name] for output in check.outputs]
        return case.for_check.model_copy(
            update={
                "label": case.label,
                "inputs": tuple(values[name] for name in check.input_names),
                "expected": b"".join(answers),
                "output_lengths": tuple(map(len, answers)),
            }
        )

    def mistake(self, case: Case, call: Call, outcome: Outcome) -> Mistake | None:
        if stray := self._stray_write(case, call.buffers, outcome.buffers):
            return stray
        if case.timed_length and not case.checked and self.refused(outcome):
            cause = "refused the random input of a length that no vector has; add such a vector"
            return Mistake("wrong", cause)
        wrong = self._wrong_answer(case, outcome) if case.checked else None
        if wrong and self._caller.has_setup:
            hidden = " or ".join(each.name for each in self._plan.inputs if not each.setup)
            return replace(wrong, cause=f"{wrong.cause}, after a set-up that can't see {hidden}")
        return wrong

    def _returned(self, outcome: Outcome) -> int:
        """On AVR a `bool` fills only the low register of the pair."""
        return outcome.returned & 0xFF if self._plan.returns == "true" else outcome.returned

    def _reported_lengths(self, outcome: Outcome) -> list[tuple[str, int]]:
        plan = self._plan
        lengths = [(plan.outputs[0].name, outcome.returned)] if plan.returns == "length" else []
        for pointer in plan.of_kind("length-pointer"):
            at, size = self._offsets[pointer.name], self._caller.convention.integer_bytes(pointer)
            length = int.from_bytes(outcome.buffers[at : at + size], "little")
            lengths.append((pointer.of or "", length))
        return lengths

    def _wrong_answer(self, case: Case, outcome: Outcome) -> Mistake | None:
        returned = self._returned(outcome)
        if case.expected is None:
            accepted = Mistake("wrong", f"returned {returned} where it must refuse")
            return None if self.refused(outcome) else accepted
        if self.refused(outcome):
            return Mistake("wrong", f"refused a valid input, returning {returned}")
        if case.returned not in (None, returned):
            return Mistake("wrong", f"returned {returned}, not {case.returned}")
        return (
            self._wrong_length(case, outcome)
            or self._wrong_output(case, outcome)
            or self._refused_by_reference(case, outcome)
        )

    def _wrong_length(self, case: Case, outcome: Outcome) -> Mistake | None:
        check = self._plan.check
        fixed = {each.name: each.size for each in check.plan.inputs} if check else {}
        for name, length in self._reported_lengths(outcome):
            if (size := fixed.get(name)) not in (None, length):
                cause = f"gave the length of {name} as {length:,}, but its check takes {size:,}"
                return Mistake("wrong", cause)
            right = case.output_lengths[[each.name for each in self._plan.outputs].index(name)]
            if length > right or (case.compared and length < right):
                wanted = f"not {right:,}" if case.compared else f"with room for {right:,}"
                return Mistake("wrong", f"gave the length of {name} as {length:,}, {wanted}")
        return None

    def _wrong_output(self, case: Case, outcome: Outcome) -> Mistake | None:
        if not case.compared:
            return None
        outputs, modulus = self.outputs(case, outcome), self._plan.modulus
        answers = expected_outputs(self._plan, case)
        for (name, got), expected in zip(outputs.items(), answers, strict=True):
            if _residues(got, modulus) != _residues(expected, modulus):
                cause = "wrong answer" + f" in {name}" * (len(outputs) > 1)
                return Mistake("wrong", cause, got, expected)
        return None

    def _refused_by_reference(self, case: Case, outcome: Outcome) -> Mistake | None:
        check = self._plan.check
        if not (check and check.by_reference):
            return None
        asked = self.case_for_check(case, self.outputs(case, outcome))
        if ACCEPTS[check.plan.operation](*asked.inputs):
            return None
        cause = f"OpenSSL's {check.plan.operation} refuses its output"
        return Mistake("wrong", cause, self.output(case, outcome))

    def _stray_write(self, case: Case, before: bytes, after: bytes) -> Mistake | None:
        sizes = buffer_sizes(self._plan, case)
        writable = {output.name: sizes[output.name] for output in self._plan.outputs}
        for output in self._plan.outputs:
            writable[output.name] = max(sizes[output.name], sizes.get(output.of or "", 0))
        for pointer in self._plan.of_kind("length-pointer"):
            writable[pointer.name] = self._caller.convention.integer_bytes(pointer)
        allowed = bytearray(before)
        for name, size in writable.items():
            at = self._offsets[name]
            allowed[at : at + size] = after[at : at + size]
        if allowed == after:
            return None
        changed = next(at for at in range(len(after)) if allowed[at] != after[at])
        return self._where_it_wrote(changed, sizes, writable)

    def _where_it_wrote(
        self, changed: int, sizes: dict[str, int], writable: dict[str, int]
    ) -> Mistake:
        below = [
            (at, name in writable, name) for name, at in self._offsets.items() if at <= changed
        ]
        if not below and self._plan.outputs:
            return Mistake("crash", "wrote before the start of the output buffer")
        start, _, name = max(below, default=(0, False, ""))
        offset = changed - start
        if name in writable:
            what = "output buffer" if len(writable) == 1 else f"buffer for {name}"
            cause = f"wrote past the end of the {writable[name]}-byte {what}, at offset {offset}"
            return Mistake("crash", cause)
        if offset < sizes.get(name, 0):
            return Mistake("wrong", f"changed its input {name}, at byte {offset}")
        return Mistake("crash", "wrote outside its buffers")


def _residues(data: bytes, modulus: Modulus | None) -> bytes | list[int]:
    if modulus is None:
        return data
    value = int.from_bytes(modulus.value, "little")
    return [number % value for number in modulus.numbers(data)]
