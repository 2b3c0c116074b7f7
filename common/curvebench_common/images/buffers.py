"""Where an operation's buffers lie in the harness's buffer area."""

from dataclasses import dataclass

from curvebench_common.images.calling import CONVENTIONS
from curvebench_common.images.plan import Plan

SUPPLY_BYTES = 8
"""The seed and the count of random bytes, as firmware/harness/shared/supplied_random.c has them."""

_ALIGNMENT = 8
_GUARD_BYTES = 16
_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Layout:
    """Offsets into the area. Guard bytes lie before, between and after the buffers.

    The area starts with the argument words that a board's mailbox has no room for. Where the cases
    have random bytes, it ends with those and with their supply record.
    """

    offsets: dict[str, int]
    """Of each output, input and length pointer, by name."""
    size: int


def lay_out(plan: Plan) -> Layout:
    further_words = (each.beyond_the_mailbox(each.words(plan, {})) for each in CONVENTIONS.values())
    end = _aligned(max(map(len, further_words))) + _GUARD_BYTES * (1 if plan.outputs else 2)
    room = plan.room | {each.name: _LENGTH_BYTES for each in plan.of_kind("length-pointer")}
    in_place = {output.name: output.of for output in plan.outputs if output.of}
    for output, overwritten in in_place.items():
        room[overwritten] = max(room[overwritten], room[output])
    offsets = {}
    for parameter in (*plan.outputs, *plan.inputs, *plan.of_kind("length-pointer")):
        if parameter.name not in in_place:
            offsets[parameter.name] = end
            end += _aligned(room[parameter.name]) + _GUARD_BYTES
    offsets |= {output: offsets[overwritten] for output, overwritten in in_place.items()}
    return Layout(offsets, end + (_aligned(plan.random_room) + SUPPLY_BYTES if plan.random else 0))


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
