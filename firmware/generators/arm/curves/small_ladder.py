"""A whole x-only scalar multiplication in little flash, as calls of the field's subroutines.

It is the ladder of formulas.py, with one saving: the loop starts in the middle of a step, where
the sum (X : Z) is split into X + Z and X - Z. The same calls then split the first point (u : 1).
One last round, with a bit of 0, leaves the loop as soon as it has chosen the result.
"""

from collections.abc import Sequence

from generators.arm.backend.kernel import WORD_BYTES
from generators.arm.backend.routines import ArmListing
from generators.arm.curves.small_frame import SmallFrame
from generators.arm.curves.small_inversion import POWER, SmallInversion
from generators.arm.fields import canonical
from generators.arm.fields.subroutines import Subroutines
from generators.math.forms import Montgomery
from generators.math.formulas import STEP_BY_PRODUCTS
from generators.math.steps import Step

CONTRACT = """Takes out, scalar and u, as cb_curves.h says. It wipes the stack that it used and the
scratch registers."""

_PLAN = """DA:X CB:Z A:sum2 B:dif2 U:sum3 V:dif3
           AA:sum2 BB:dif2 E:X F:Z/swapped Z2:Z X2:X S2:sum2 D2:dif2
           VV:dif3 X3:X Z3:Z S3:sum3 D3:dif3"""

_INDEX, _BIT, _OTHER = "r0", "r1", "r2"
"""While the scalar is read: the bit's position, the bit, and what else is needed."""
_COUNT, _ZERO = "r1", "r3"
"""`_push_zeros` leaves both zero."""


def _steps(first: str, last: str) -> Sequence[Step]:
    steps = STEP_BY_PRODUCTS.place(_PLAN)
    names = [step.result.name for step in steps]
    return steps[names.index(first) : names.index(last) + 1]


class SmallLadder:
    def __init__(self, listing: ArmListing, routines: Subroutines, curve: Montgomery) -> None:
        self.listing, self.emit, self.field = listing, listing.emit, routines.field
        self.frame, self.curve = SmallFrame(listing, routines), curve
        self.index, self.last_bit = self.frame.variables
        self.follows_rfc_7748 = curve.cleared_bits > 0
        self.scalar_bits = self.field.bits - self.field.spare_bits * self.follows_rfc_7748
        self.bit_is_known = listing.new_label("known")

    def print(self) -> None:
        listing, inversion = self.listing, SmallInversion(self.frame)
        full_reduction = f"{self.field.name}_canonical"
        with listing.function(f"cb_{self.curve.operation.replace('.', '_')}", CONTRACT):
            self._enter()
            self._copy_u()
            self._start_from_infinity()
            self._climb()
            self._divide(inversion)
            self.emit("ldr", canonical.OUT, self.frame.out)
            self.frame.point(canonical.ELEMENT, "X")
            self.emit("bl", full_reduction)
            self._wipe_and_return()
            inversion.print_table()
        refuses_zero = self.follows_rfc_7748
        canonical.print_canonical(listing, self.field, full_reduction, refuses_zero=refuses_zero)

    def _climb(self) -> None:
        frame, (step, done) = self.frame, map(self.listing.new_label, ("step", "done"))
        self.listing.label(step)
        self._read_bit()
        self._set_choice()
        frame.write(_steps("S3", "D3"))
        frame.write(_steps("DA", "CB"))
        self._choose_point_to_double()
        frame.write(_steps("U", "V"))
        frame.routines.forget_excesses(self.listing, _INDEX)
        self._leave_after_last_round(done)
        frame.write(_steps("AA", "Z3"))
        self.emit("b", step)
        self.listing.label(done)

    def _divide(self, inversion: SmallInversion) -> None:
        self.listing.comment("The sum and the difference give back 2X and 2Z.")
        self.frame.scale("X", 1, "sum2", "dif2", "2X")
        self.frame.subtract("Z", "sum2", "dif2", "2Z")
        inversion.invert()
        self.frame.multiply("X", "X", POWER, "u = X / Z")

    def _enter(self) -> None:
        """The pointers out and scalar are kept under the saved registers. The frame starts zero."""
        self.emit("push", "{r0, r1, r4-r11, lr}")
        self._push_zeros(self.frame.size)

    def _copy_u(self) -> None:
        """It may lie at any address. RFC 7748 ignores its bits above those of the prime."""
        emit, size, repeat = self.emit, self.field.size, self.listing.new_label("copy")
        u, position, byte, copies = "r2", _COUNT, "r3", {"x1": "r0", "X": "r4"}
        self.listing.comment("Copy u to x1 and to X.")
        for element, pointer in copies.items():
            self.frame.point(pointer, element)
        self.listing.label(repeat)
        emit("ldrb", byte, f"[{u}, {position}]")
        if self.scalar_bits < self.field.bits:
            emit("cmp", position, f"#{size - 1}")
            emit("bne", whole := self.listing.new_label("whole"))
            emit("and", byte, f"#{0xFF >> self.field.spare_bits}")
            self.listing.label(whole)
        for pointer in copies.values():
            emit("strb", byte, f"[{pointer}, {position}]")
        emit("adds", position, "#1")
        emit("cmp", position, f"#{size}")
        emit("bne", repeat)

    def _start_from_infinity(self) -> None:
        one = _BIT
        self.listing.comment("The first point is infinity, (1 : 0), and (X : Z) is (u : 1).")
        self.emit("movs", one, "#1")
        for element in ("sum2", "dif2", "Z"):
            self.emit("str", one, f"[sp, #{self.frame.offset[element]}]")
        self.listing.load_constant(_INDEX, self.scalar_bits)
        if self.follows_rfc_7748:
            self.emit("subs", _INDEX, "#1")
            self.emit("b", self.bit_is_known, note="the top bit counts as 1")
        else:
            self.emit("str", _INDEX, self.index)

    def _read_bit(self) -> None:
        """Leaves it lowest in its register. The cleared bits and the one at -1 count as 0."""
        emit, scalar, shift = self.emit, _OTHER, _OTHER
        self.listing.comment("Read the scalar's next bit.")
        emit("ldr", _INDEX, self.index)
        emit("ldr", scalar, self.frame.scalar)
        emit("movs", _BIT, "#0")
        emit("subs", _INDEX, "#1")
        emit("cmp", _INDEX, f"#{self.curve.cleared_bits}")
        emit("blt", self.bit_is_known)
        emit("lsrs", _BIT, _INDEX, "#3")
        emit("ldrb", _BIT, f"[{scalar}, {_BIT}]")
        emit("movs", shift, "#7")
        emit("ands", shift, _INDEX)
        emit("lsrs", _BIT, shift)
        self.listing.label(self.bit_is_known)

    def _set_choice(self) -> None:
        emit, last_bit = self.emit, _OTHER
        emit("ldr", last_bit, self.last_bit)
        emit("lsls", _BIT, "#31")
        emit("str", _INDEX, self.index)
        emit("str", _BIT, self.last_bit)
        emit("eors", _BIT, last_bit)
        emit("asrs", _BIT, "#31")
        emit("uadd8", _BIT, _BIT, _BIT, note="every GE flag says whether the bit has changed")

    def _choose_point_to_double(self) -> None:
        """The formula's two choices are one loop, since each point's elements lie in a row."""
        emit, repeat = self.emit, self.listing.new_label("choose")
        first, second, end = "r0", "r1", "r2"
        chosen, others = ["r3", "r4", "r5", "r6"], ["r7", "r8", "r9", "r10"]
        self.listing.comment("If the bit has changed, the second point is the one to double.")
        for register, element in ((first, "sum2"), (second, "sum3"), (end, "sum3")):
            self.frame.point(register, element)
        self.listing.label(repeat)
        emit("ldm", first, f"{{{', '.join(others)}}}")
        emit("ldm", f"{second}!", f"{{{', '.join(chosen)}}}")
        for if_set, if_clear in zip(chosen, others, strict=True):
            emit("sel", if_set, if_set, if_clear)
        emit("stm", f"{first}!", f"{{{', '.join(chosen)}}}")
        emit("cmp", first, end)
        emit("bne", repeat)

    def _leave_after_last_round(self, done: str) -> None:
        self.emit("ldr", _INDEX, self.index)
        self.emit("cmp", _INDEX, "#0")
        self.emit("blt", done)

    def _wipe_and_return(self) -> None:
        """The two kept pointers become zeros too, which are popped into scratch registers."""
        emit, size = self.emit, self.frame.size + 2 * WORD_BYTES
        self.listing.comment("Wipe the frame, the scratch registers and the flags.")
        emit("add", "sp", f"#{size}")
        self._push_zeros(size)
        emit("mov", "r12", _COUNT)
        emit("uadd8", _COUNT, _COUNT, _COUNT, note="the GE flags")
        self.listing.lines.append("#ifdef __ARM_FP")
        emit("vldm", "sp", "{s0-s15}")
        self.listing.lines.append("#endif")
        emit("add", "sp", f"#{self.frame.size}")
        scratch = "r2, r3" if self.follows_rfc_7748 else "r0, r2"  # r0 may hold the status
        emit("pop", f"{{{scratch}, r4-r11, pc}}")

    def _push_zeros(self, size: int) -> None:
        repeat = self.listing.new_label("zeros")
        self.emit("movs", _ZERO, "#0")
        self.emit("movs", _COUNT, f"#{size // WORD_BYTES}")
        self.listing.label(repeat)
        self.emit("push", f"{{{_ZERO}}}")
        self.emit("subs", _COUNT, "#1")
        self.emit("bne", repeat)
