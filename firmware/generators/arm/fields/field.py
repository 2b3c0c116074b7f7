"""A prime field's routines: `linear` with the reduction, or mul and sqr by a technique."""

from collections.abc import Callable, Sequence

from generators.arm.backend.allocation import FREE_FLOATS, Allowance
from generators.arm.backend.chips import Chip, find_chip
from generators.arm.backend.kernel import (
    FREE_REGISTERS,
    REGISTERS,
    WORD_BYTES,
    Kernel,
    Number,
    Word,
    number_at,
)
from generators.arm.backend.routines import ArmListing
from generators.arm.fields.field_kernel import FieldKernel
from generators.arm.fields.modular import Loose
from generators.arm.fields.shapes import supported_field
from generators.arm.fields.tuning import fastest_routine
from generators.arm.integers import rows_of_five
from generators.arm.integers.products import Multiplier
from generators.listing import require
from generators.math.fields import Field

# A short routine may be faster with fewer registers, since it has fewer to save.
LINEAR = [Allowance(n, floats=FREE_FLOATS) for n in range(FREE_REGISTERS, len(REGISTERS) + 1)]
PRODUCT = [Allowance(for_early_loads=n, floats=FREE_FLOATS) for n in range(2)]


class FieldListing(ArmListing):
    def __init__(self, chip: Chip, field: Field, summary: str, *, compact: bool = False) -> None:
        super().__init__(
            chip,
            f"{field.name}: {summary} Elements are any {field.bits}-bit numbers, going in and "
            f"coming out.\n\n{FieldKernel(chip, field).modular.bounds}",
            compact=compact,
        )
        self.field = field
        self.length = field.size // WORD_BYTES

    def symbol(self, operation: str) -> str:
        return f"cb_{self.field.name}_{operation}"

    def operation(
        self,
        operand_names: str,
        compute: Callable[[FieldKernel, Number, Number], Number],
        multiplier: Multiplier | None = None,
    ) -> Kernel:
        """Return the kernel of r = compute(a, b), or of compute(a, a) if there is one operand."""
        result, pointers = Word(), {name: Word() for name in operand_names}
        arguments = [result, *pointers.values()]
        kernel = FieldKernel(self.chip, self.field, arguments, in_place=True, multiplier=multiplier)
        operands = [number_at(pointer, name, self.length) for name, pointer in pointers.items()]
        kernel.store(kernel.elements(result, "r")[0], compute(kernel, operands[0], operands[-1]))
        return kernel

    def export(
        self, operation: str, value: str, kernel: Kernel, allowances: Sequence[Allowance]
    ) -> None:
        contract = f"r = {value}, where r may be an operand."
        self.routine(self.symbol(operation), contract, kernel, allowances)


def _linear(listing: FieldListing) -> None:
    k = listing.field.ladder_constant
    add = listing.operation("ab", lambda f, a, b: f.modular.add(Loose(a), Loose(b)))
    sub = listing.operation("ab", lambda f, a, b: f.modular.subtract(Loose(a), Loose(b)))
    mulc = listing.operation("a", lambda f, a, _: f.scaled(Loose(a), k))
    listing.export("add", "a + b", add, LINEAR)
    listing.export("sub", "a - b", sub, LINEAR)
    listing.export("mulc", f"{k} a", mulc, LINEAR)
    _conditional_swap(listing)
    _reduction(listing)


def _conditional_swap(listing: FieldListing) -> None:
    a_pointer, b_pointer, swap = arguments = Word(), Word(), Word()
    kernel = Kernel(arguments)
    a, b = number_at(a_pointer, "a", listing.length), number_at(b_pointer, "b", listing.length)
    kernel.prepare_choice(swap)
    for x, y in zip(a, b, strict=True):
        kernel.store([x, y], [kernel.choose(y, x), kernel.choose(x, y)])
    contract = "Exchanges a and b if swap is 1, and not if it is 0."
    listing.routine(listing.symbol("cswap"), contract, kernel, LINEAR)


def _reduction(listing: FieldListing) -> None:
    result, wide = arguments = Word(), Word()
    kernel = FieldKernel(listing.chip, listing.field, arguments)
    reduced = kernel.modular.reduce(number_at(wide, "w", 2 * listing.length))
    kernel.store(kernel.elements(result, "r")[0], kernel.modular.tighten(reduced))
    contract = f"r = w, for any {2 * listing.field.bits}-bit w that r doesn't overlap."
    listing.routine(listing.symbol("reduce"), contract, kernel, LINEAR)


def _products(listing: FieldListing, multiplier: Multiplier) -> None:
    for operation, value, operands in (("mul", "a b", "ab"), ("sqr", "a^2", "a")):
        kernel = listing.operation(operands, lambda f, a, b: f.product(a, b), multiplier)
        listing.export(operation, value, kernel, PRODUCT)


def generate(chip_name: str, field_name: str, part: str) -> str:
    chip, field = find_chip(chip_name), supported_field(field_name)
    if require("the part", part, ("linear", "fast", "rows-of-five")) == "linear":
        listing = FieldListing(chip, field, "the linear operations and the reduction.")
        _linear(listing)
    else:
        listing = FieldListing(chip, field, "multiplication and squaring, reduced in registers.")
        fast = fastest_routine(chip, listing.length)
        _products(listing, fast if part == "fast" else rows_of_five.multiply)
    return str(listing)
