"""fe_sqr_mul with its squaring inlined, for the square roots that decode a point."""

from generators.arm.backend.allocation import allocate
from generators.arm.backend.chips import Chip, find_chip
from generators.arm.backend.kernel import WORD_BYTES, Kernel, Word, number_at
from generators.arm.backend.routines import Frame
from generators.arm.fields.field import FieldListing
from generators.arm.fields.field_kernel import FieldKernel
from generators.arm.fields.shapes import supported_field
from generators.arm.fields.tuning import inline_allowances
from generators.math.fields import Field

CONTRACT = "r = a^(2^squarings) factor, for at least one squaring. r is not factor."


class Squarings:
    """The variables in the stack frame, and the two kernels that work on them."""

    def __init__(self, chip: Chip, field: Field) -> None:
        self.chip, self.field = chip, field
        self.power = number_at(None, "a", field.size // WORD_BYTES)
        self.result, self.left, self.factor = number_at(None, "", 3, field.size)
        self.local_bytes = field.size + 3 * WORD_BYTES

    def enter(self) -> Kernel:
        result, a, squarings, factor = arguments = [Word() for _ in range(4)]
        kernel = Kernel(arguments)
        kernel.store([self.result, self.left, self.factor], [result, squarings, factor])
        kernel.store(self.power, number_at(a, "a", len(self.power)))
        return kernel

    def step(self) -> Kernel:
        """Ends with the zero flag set after the last squaring."""
        kernel = FieldKernel(self.chip, self.field)
        kernel.store(self.power, kernel.product(self.power, self.power))
        kernel.store([self.left], [kernel.compute("subs", self.left, 1)])
        return kernel


def generate(chip_name: str, field_name: str) -> str:
    chip, field = find_chip(chip_name), supported_field(field_name)
    listing = FieldListing(chip, field, "repeated squaring.")
    loop, repeat = Squarings(chip, field), listing.new_label("square")
    enter, step = bodies = [
        allocate(kernel, chip, inline_allowances(chip, field))
        for kernel in (loop.enter(), loop.step())
    ]
    frame = Frame(bodies, loop.local_bytes)
    assert "lr" in frame.saved
    with listing.framed_function(listing.symbol("sqr_mul"), CONTRACT, frame):
        listing.body(enter, frame)
        listing.label(repeat)
        listing.body(step, frame)
        listing.emit("bne", repeat)
        listing.emit("ldr", "r0", frame.address(loop.result))
        listing.emit("ldr", "r2", frame.address(loop.factor))
        listing.emit("add", "r1", "sp", f"#{frame.locals}")
        listing.emit("bl", listing.symbol("mul"))
    return str(listing)
