"""How one operation is called and checked. Plain data, so that it can travel with an image."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from pydantic import Field

from curvebench_common.images.signature import Frozen, Signature
from curvebench_common.results.leaks import Declassify

SEED_BYTES = 4


class Case(Frozen):
    """One call with its right answer."""

    label: str
    inputs: tuple[bytes, ...]
    expected: bytes | None
    """The outputs one after the other, or None if the operation must refuse."""
    output_lengths: tuple[int, ...] = ()
    """How long each output is, unless the signature decides that for all of them."""
    integers: tuple[int, ...] = ()
    returned: int | None = None
    """The right return value, under the rule `value`."""
    random: bytes = b""
    """The first random bytes that the function gets."""
    seed: bytes = b""
    """Decides the random bytes that follow."""
    timed: bool = False
    """Whether its cycles count toward the reported figures."""
    timed_length: str | None = None
    """The name of the plan's timed length that it stands for."""
    essential: bool = False
    """Whether it runs even in a quick measurement of a slow image."""
    secret_group: int | None = None
    """Cases of one group differ in their secret inputs alone, so their traces must be equal."""
    checked: bool = True
    """If false, the answer is unknown: the case serves the timing and is not a vector."""
    compared: bool = True
    """If false, several answers are right, and only the plan's check judges the outputs."""
    for_check: "Case | None" = None
    """What the plan's check needs besides the buffers that this call has under the same names."""
    wide_inputs: tuple[bytes, ...] = ()
    """The same residues as `inputs` in larger numbers, for a kernel that returns such numbers."""


class Modulus(Frozen):
    """Outputs are little-endian numbers of `size` bytes each, compared modulo `value`."""

    value: bytes
    size: int

    def numbers(self, data: bytes) -> list[int]:
        starts = range(0, len(data), self.size)
        return [int.from_bytes(data[start : start + self.size], "little") for start in starts]

    def lowered(self, number: int, limit: int) -> int:
        """Return the largest number of the same residue that exceeds neither argument."""
        return min(number, limit - (limit - number) % int.from_bytes(self.value, "little"))


class Check(Frozen):
    """Another operation that must accept the outputs, as `verify` accepts those of `sign`."""

    plan: "Plan"
    """It has no cases: they are made from what the checked operation returns."""
    by_reference: bool
    """Whether the host's reference is asked. If not, the strategy's own function is."""


class Plan(Signature):
    """A signature with its cases.

    The first case is timed and essential. An operation without secrets has no secret groups.
    """

    operation: str
    cases: tuple[Case, ...]
    room: dict[str, int]
    """The bytes kept for each buffer. Leaving out cases moves no buffer."""
    random_room: int = 0
    modulus: Modulus | None = None
    check: Check | None = None
    timed_lengths: dict[str, int] = Field(default_factory=dict)
    """The bytes of each named length. The first gives the reported cycles."""
    waivers: dict[str, str] = Field(default_factory=dict)
    """The labels of the cases that were left out, each with the manifest's reason."""
    declassify: tuple[Declassify, ...] = ()
    """What the strategy declares public."""

    def declaring(self, declassify: tuple[Declassify, ...]) -> "Plan":
        return self.model_copy(update={"declassify": declassify}) if declassify else self

    def like(self, other: "Plan") -> "Plan":
        """Return it with what the strategy of another plan waives and declares."""
        return self.waiving(other.waivers).declaring(other.declassify)

    def waiving(self, waivers: dict[str, str]) -> "Plan":
        if not waivers:
            return self
        cases = tuple(case for case in self.cases if case.label not in waivers)
        return self.model_copy(update={"cases": cases, "waivers": waivers})

    @staticmethod
    def of(operation: str, signature: Signature, cases: Sequence[Case], **more: Any) -> "Plan":
        room = {
            each.name: 0 if each.beyond else each.size or 0
            for each in signature.of_kind("input", "output")
        }
        for case in cases:
            for name, size in buffer_sizes(signature, case).items():
                room[name] = max(room[name], size)
        more["random_room"] = max((len(case.random) for case in cases), default=0)
        return Plan(**dict(signature), operation=operation, cases=tuple(cases), room=room, **more)


def buffer_sizes(signature: Signature, case: Case) -> dict[str, int]:
    """Return by name the length of each input, and how much of each output may be written."""
    sizes = dict(zip(signature.input_names, map(len, case.inputs), strict=True))
    for index, output in enumerate(signature.outputs):
        if output.size is None:
            sizes[output.name] = case.output_lengths[index]
        else:
            sizes[output.name] = max(0, output.size + sizes.get(output.beyond or "", 0))
    return sizes


def expected_outputs(signature: Signature, case: Case) -> list[bytes]:
    sizes, data = buffer_sizes(signature, case), case.expected or b""
    lengths = case.output_lengths or [sizes[output.name] for output in signature.outputs]
    return [data[end - size : end] for size, end in zip(lengths, accumulate(lengths), strict=True)]
