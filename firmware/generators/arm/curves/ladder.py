"""The Montgomery ladder as one loop of straight-line code, which saves its registers once.

Both points are kept as X + Z and X - Z. The differential addition treats them alike, so nothing
is ever swapped: the scalar's bit only chooses which of them is doubled.
"""

from dataclasses import dataclass

from generators.arm.backend import float_bank
from generators.arm.backend.allocation import allocate
from generators.arm.backend.chips import Chip, find_chip
from generators.arm.backend.kernel import WORD_BYTES, Kernel, Number, Word, number_at, zero
from generators.arm.backend.routines import Frame
from generators.arm.curves.placing import Placer
from generators.arm.fields.field import FieldListing
from generators.arm.fields.field_kernel import FieldKernel
from generators.arm.fields.modular import Loose
from generators.arm.fields.shapes import supported_field
from generators.arm.fields.tuning import doubles_by_squares, inline_allowances
from generators.listing import require
from generators.math import formulas
from generators.math.fields import Field
from generators.math.steps import Formula

CONTRACT = """Takes the points in `state` (x2, z2, x3, z3, x1) through the scalar's bits from
top - 1 down to bottom."""
PRODUCT_CONTRACT = f"""{CONTRACT} The curve has (A + 2)/4 = c / (c - 1), and both results may have
X and Z exchanged."""

PARTS = {"U": "z3", "A": "AA_BB", "E": "x2_z2", "X3": "x3"}
"""The names under which a profile shows the parts of a step, by the value that starts each."""


@dataclass(frozen=True)
class Point:
    sum: Number
    difference: Number

    def keep(self, kernel: FieldKernel, x: Loose, z: Loose) -> None:
        plus, minus = kernel.sum_and_difference("Keep the point as X + Z and X - Z", x, z)
        kernel.store(self.sum, plus)
        kernel.store(self.difference, minus)


class Ladder:
    """The variables in the stack frame, and the three kernels that work on them."""

    name, contract = "ladder", CONTRACT

    def __init__(self, chip: Chip, field: Field) -> None:
        self.chip, self.field = chip, field
        self.local_bytes = 0
        length = field.size // WORD_BYTES
        self.doubled = Point(self._local("A", length), self._local("B", length))
        self.added = Point(self._local("C", length), self._local("D", length))
        self.x1 = self._local("x", length)
        self.state, self.scalar, self.index, self.bottom, self.last_bit = self._local("", 5)

    def _local(self, name: str, length: int) -> list[Word]:
        words = number_at(None, name, length, self.local_bytes)
        self.local_bytes += WORD_BYTES * length
        return words

    def enter(self) -> Kernel:
        """Ends with the zero flag set if there is no bit to do."""
        state, scalar, top, bottom = arguments = [Word() for _ in range(4)]
        kernel = FieldKernel(self.chip, self.field, arguments)
        kernel.store([self.state, self.scalar, self.bottom], [state, scalar, bottom])
        kernel.store([self.index, self.last_bit], [kernel.compute("sub", top, 1), zero()])
        x2, z2, x3, z3, x1 = kernel.elements(state, "x2_", "z2_", "x3_", "z3_", "x1_")
        kernel.store(self.x1, x1)
        self.doubled.keep(kernel, Loose(x2), Loose(z2))
        self.added.keep(kernel, *self._entering(Loose(x3), Loose(z3)))
        kernel.emit("cmp", [], top, bottom)
        return kernel

    def step(self) -> Kernel:
        """Ends with the zero flag set after the last bit."""
        kernel, (formula, doubling) = FieldKernel(self.chip, self.field), self._doubling()
        homes = {"sum2": self.doubled.sum, "dif2": self.doubled.difference, "x1": self.x1}
        homes |= {"sum3": self.added.sum, "dif3": self.added.difference}
        placer = Placer(kernel, homes, fused_square="X3")
        self._read_bit(kernel)
        for step in formula.place(f"DA CB U V VV Z3/swapped A AA B BB E {doubling} X3 S3 D3"):
            if step.result.name in PARTS:
                self._begin(kernel, PARTS[step.result.name])
            placer.write(step)
        placer.store(formula)
        kernel.emit("cmp", [], self.index, self.bottom)
        kernel.store([self.index], [kernel.compute("sub", self.index, 1)])
        return kernel

    def leave(self) -> Kernel:
        kernel = FieldKernel(self.chip, self.field)
        self._begin(kernel, "end")
        kernel.explain("Choose by the last bit. Sum and difference then give 2X and 2Z.")
        kernel.prepare_choice(self.last_bit)
        x2, z2, x3, z3 = kernel.elements(self.state, "x2_", "z2_", "x3_", "z3_")
        sums = kernel.exchanged(self.doubled.sum, self.added.sum)
        differences = kernel.exchanged(self.doubled.difference, self.added.difference)
        for point, plus, minus in zip(
            (Point(x2, z2), Point(x3, z3)), sums, differences, strict=True
        ):
            point.keep(kernel, Loose(plus), Loose(minus))
        return kernel

    def _doubling(self) -> tuple[Formula, str]:
        """Return the step's formula, and the plan for its doubling."""
        if doubles_by_squares(self.chip, self.field.size // WORD_BYTES):
            return formulas.STEP_BY_SQUARES, "EE A4 S2 B4 D2"
        return formulas.STEP_BY_PRODUCTS, "F Z2 X2/swapped S2 D2"

    def _entering(self, x: Loose, z: Loose) -> tuple[Loose, Loose]:
        return x, z

    def _begin(self, kernel: Kernel, part: str) -> None:
        kernel.begin_part(f"{self.field.name}_{self.name}_{part}")

    def _read_bit(self, kernel: Kernel) -> None:
        kernel.explain("The point to double is the sum of the last step if the bit has changed.")
        offset = kernel.compute("lsr", self.index, 5)
        pointer = kernel.compute("add", self.scalar, offset, "lsl #2")
        (word,) = number_at(pointer, "", 1)
        bit = kernel.compute("and", kernel.compute("ror", word, self.index), 1)
        kernel.prepare_choice(kernel.compute("eor", bit, self.last_bit))
        kernel.store([self.last_bit], [bit])


class ProductLadder(Ladder):
    """For the curve with (A + 2)/4 = c / (c - 1), whose u is the product d x^2 y^2.

    Its step takes points that differ by (1 : x1), so the second enters with X and Z exchanged.
    """

    name, contract = "product_ladder", PRODUCT_CONTRACT

    def _doubling(self) -> tuple[Formula, str]:
        return formulas.MIRRORED_PRODUCT_STEP, "EE A4 S2 B4 N D2"

    def _entering(self, x: Loose, z: Loose) -> tuple[Loose, Loose]:
        return z, x


LADDERS = {ladder.name: ladder for ladder in (Ladder, ProductLadder)}


def _wipe(listing: FieldListing, frame: Frame) -> None:
    zeros = [f"r{n}" for n in range(8)]
    listing.comment("Wipe the frame, which is deeper than the curves wipe.")
    for register in zeros:
        listing.emit("mov", register, "#0")

    def push_zeros(size: int) -> None:
        for left in range(size // WORD_BYTES, 0, -len(zeros)):
            listing.emit("push", f"{{{', '.join(zeros[:left])}}}")

    listing.emit("add", "sp", "sp", f"#{frame.size}")
    if frame.growth:
        listing.lines.append(float_bank.IF_NO_FPU)
        listing.emit("add", "sp", "sp", f"#{frame.stand_in_bytes}")
        push_zeros(frame.stand_in_bytes)
        listing.lines.append("#endif")
    push_zeros(frame.size)


def generate(chip_name: str, field_name: str, name: str = "ladder") -> str:
    chip, field = find_chip(chip_name), supported_field(field_name)
    listing = FieldListing(chip, field, "the Montgomery ladder.")
    ladder = LADDERS[require("the ladder", name, LADDERS)](chip, field)
    enter, step, leave = bodies = [
        allocate(kernel, chip, inline_allowances(chip, field))
        for kernel in (ladder.enter(), ladder.step(), ladder.leave())
    ]
    frame = Frame(bodies, ladder.local_bytes)
    repeat, done = listing.new_label(f"{name}_step"), listing.new_label(f"{name}_done")
    with listing.framed_function(listing.symbol(name), ladder.contract, frame, wipes=True):
        listing.body(enter, frame)
        listing.emit("beq", done)
        listing.continue_as(f"{field.name}_{name}_DA_CB", "One step for each bit.")
        listing.label(repeat)
        listing.body(step, frame)
        listing.emit("bne", repeat)
        listing.label(done)
        listing.body(leave, frame)
        _wipe(listing, frame)
    return str(listing)
