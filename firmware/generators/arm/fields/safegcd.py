"""The two kernels of the inversion by divsteps. fields/safegcd_template.h has their contracts."""

from dataclasses import dataclass

from generators.arm.backend.allocation import Allowance
from generators.arm.backend.chips import find_chip
from generators.arm.backend.kernel import WORD_BITS, Kernel, Number, Place, Word, number_at
from generators.arm.backend.routines import ArmListing
from generators.arm.fields.shapes import supported_field
from generators.math.fields import Field

DIGIT_BITS = WORD_BITS - 2
HALF_BITS = WORD_BITS // 2

DIVSTEPS = f"""Takes {DIGIT_BITS} divsteps on the lowest digits of f and g, stores their matrix and
returns the new state. Every choice is a multiplication by -1, 0 or 1.

For half of the steps at a time, a row of the matrix is packed into one word. Its magnitudes add up
to at most 2^n after n steps. So f's row fits before its last doubling. So does g's: an entry of
2^15 needs a zero beside it in both rows before the step, but the matrix is never singular."""
TRANSFORM = f"""(a, b) = (t (a, b) + (a_primes, b_primes) p) / 2^{DIGIT_BITS}, in signed digits.
A row of t is at most 2^{DIGIT_BITS} in magnitude, so the carry of each sum fits a signed word."""


Matrix = list[list[Word]]


def divsteps() -> Kernel:
    matrix, state, f, g = arguments = [Word() for _ in range(4)]
    steps = _Divsteps(Kernel(arguments), state, f, g)
    kernel, first, second = steps.kernel, steps.half_batch(), steps.half_batch()
    kernel.explain("Multiply the two matrices.")
    product = [
        kernel.compute("mla", row[0], upper, kernel.compute("mul", row[1], lower))
        for row in second
        for upper, lower in zip(*first, strict=True)
    ]
    kernel.store(number_at(matrix, "t", 4), product)
    kernel.give_back(steps.state)
    return kernel


@dataclass
class _Divsteps:
    kernel: Kernel
    state: Word
    f: Word
    g: Word

    def half_batch(self) -> Matrix:
        kernel, compute = self.kernel, self.kernel.compute
        f_row, g_row = kernel.constant(1), kernel.constant(1 << HALF_BITS)
        for step in range(DIGIT_BITS // 2):
            kernel.explain(f"Step {step}.")
            if step:
                f_row = compute("lsl", f_row, 1)
            swap = compute("and", self.g, self.state, "lsr #31", note="g is odd and delta positive")
            sign = compute("sub", compute("and", self.g, 1), swap, "lsl #1")
            self.state = compute("sub", compute("eor", self.state, compute("rsb", swap, 0)), 1)
            g, g_row = compute("mla", self.f, sign, self.g), compute("mla", f_row, sign, g_row)
            self.f, f_row = compute("mla", g, swap, self.f), compute("mla", g_row, swap, f_row)
            self.g = compute("lsr", g, 1)
        kernel.explain("Unpack the rows, and double f's for the last time.")
        return [[compute("lsl", entry, 1) for entry in self._unpack(f_row)], self._unpack(g_row)]

    def _unpack(self, row: Word) -> list[Word]:
        compute = self.kernel.compute
        rounded = compute("add", row, 1 << HALF_BITS - 1)
        return [compute("sxth", row), compute("asr", rounded, HALF_BITS)]


def transform(field: Field) -> Kernel:
    a_pointer, b_pointer, matrix, a_primes = arguments = [Word() for _ in range(4)]
    primes = a_primes, Word("b_primes", Place(None, 0, is_argument=True))
    kernel = Kernel(arguments)
    prime = field.signed_digits(DIGIT_BITS)
    length = max(prime) + 1
    a, b = number_at(a_pointer, "a", length), number_at(b_pointer, "b", length)
    t = number_at(matrix, "t", 4)
    rows = _Row(kernel), _Row(kernel)
    for i in range(length):
        kernel.explain(f"Digit {i}.")
        digit = _signed_constant(kernel, prime[i]) if i in prime else None
        for row, entries, multiple in zip(rows, (t[:2], t[2:]), primes, strict=True):
            row.add(entries[0], a[i])
            row.add(entries[1], b[i])
            if digit:
                row.add(multiple, digit)
        for row in rows:
            row.carry(keep_digit=i > 0, is_last=i == length - 1)
    kernel.store(a, rows[0].digits)
    kernel.store(b, rows[1].digits)
    return kernel


def _signed_constant(kernel: Kernel, value: int) -> Word:
    magnitude = kernel.constant(abs(value))
    return kernel.compute("rsb", magnitude, 0) if value < 0 else magnitude


class _Row:
    """A signed sum of two words, and the digits that have left it."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.sum: Number = ()
        self.digits: list[Word] = []

    def add(self, x: Word, y: Word) -> None:
        before, self.sum = self.sum, (Word(), Word())
        self.kernel.emit("smlal" if before else "smull", self.sum, *before, x, y)

    def carry(self, keep_digit: bool, is_last: bool) -> None:
        compute, (low, high) = self.kernel.compute, self.sum
        shifted = compute("lsl", high, WORD_BITS - DIGIT_BITS)
        carry = compute("orr", shifted, low, f"lsr #{DIGIT_BITS}")
        if keep_digit:
            self.digits.append(compute("bic", low, (1 << WORD_BITS) - (1 << DIGIT_BITS)))
        if is_last:
            self.digits.append(carry)
        else:
            self.sum = carry, compute("asr", carry, WORD_BITS - 1)


def generate(chip_name: str, field_name: str) -> str:
    field = supported_field(field_name)
    listing = ArmListing(find_chip(chip_name), f"{field.name}: the kernels of safegcd.")
    prefix = f"cb_{field.name}_safegcd"
    listing.routine(f"{prefix}_divsteps", DIVSTEPS, divsteps(), [Allowance()])
    listing.routine(f"{prefix}_transform", TRANSFORM, transform(field), [Allowance()])
    return str(listing)
