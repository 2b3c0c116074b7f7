"""Sums in fixed registers, which know how large each byte can be."""

from collections.abc import Iterable, Sequence

from generators.avr.backend.abi import PRODUCT_HIGH, PRODUCT_LOW, Register
from generators.listing import Listing

PRODUCT = (PRODUCT_LOW, PRODUCT_HIGH)


class Accumulators:
    """Emits additions, leaving out each carry that the bytes' bounds rule out.

    An empty register stands for zero without holding it, so it is only cleared if it has to be.
    """

    def __init__(self, out: Listing, zero: Register) -> None:
        self.out = out
        self.zero = zero
        self.limits = {zero: 0}

    def limit(self, register: Register) -> int:
        return self.limits.get(register, 0xFF)

    def empty(self, registers: Iterable[Register]) -> None:
        self.limits |= dict.fromkeys(registers, 0)

    def fill(self, registers: Iterable[Register]) -> None:
        """Clear the registers that count as empty, and forget the bounds of all of them."""
        for register in registers:
            if not self.limit(register):
                self.out.emit("clr", register)
            self.limits[register] = 0xFF

    def values(self, registers: Iterable[Register]) -> list[Register]:
        """Return the register from which each byte can be read."""
        return [register if self.limit(register) else self.zero for register in registers]

    def load(self, register: Register, address: str) -> None:
        """The address is a pointer, with an increment, a decrement or a displacement."""
        self.out.emit("ldd" if address[-1].isdigit() else "ld", register, address)
        self.limits[register] = 0xFF

    def store(self, address: str, register: Register) -> None:
        """Store a finished byte, which leaves its register empty."""
        source = register if self.limit(register) else self.zero
        self.out.emit("std" if address[-1].isdigit() else "st", address, source)
        self.empty([register])

    def multiply(self, a: Register, b: Register, note: str = "") -> Sequence[Register]:
        self.out.emit("mul", a, b, note=note)
        self.limits |= {PRODUCT_LOW: 0xFF, PRODUCT_HIGH: 0xFE}
        return PRODUCT

    def set_aside(self, pair: Sequence[Register], a: Register, b: Register) -> None:
        """Put a product into two other registers."""
        self.empty(pair)
        self.add(pair, self.multiply(a, b))

    def add(self, total: Sequence[Register], addend: Sequence[Register]) -> None:
        """The caller vouches that the sum fits the total's registers."""
        sources = [*addend, *[self.zero] * len(total)]
        carry, copied = 0, None
        for place, register in enumerate(total):
            source = sources[place] if self.limit(sources[place]) else self.zero
            most = self.limit(register) + self.limit(source) + carry
            if carry:
                if not self.limit(register):
                    self.out.emit("clr", register, note="keeps the carry")
                self.out.emit("adc", register, source)
            elif source == self.zero or register == copied:
                pass
            elif self.limit(register):
                self.out.emit("add", register, source)
            elif self._copies_pair(total[place : place + 2], sources[place : place + 2]):
                self.out.emit("movw", register, source)
                copied = register.partner
            else:
                self.out.emit("mov", register, source)
            carry, self.limits[register] = most >> 8, min(most, 0xFF)

    def subtract(self, total: Sequence[Register], subtrahend: Sequence[Register]) -> None:
        """A negative difference wraps round, as in two's complement."""
        self.fill(total)
        sources = [*self.values(subtrahend), *[self.zero] * len(total)]
        for place, register in enumerate(total):
            self.out.emit("sbc" if place else "sub", register, sources[place])

    def _copies_pair(self, pair: Sequence[Register], source: Sequence[Register]) -> bool:
        def aligned(two: Sequence[Register]) -> bool:
            return two[0].number % 2 == 0 and two[-1] == two[0].partner

        return aligned(pair) and aligned(source) and not self.limit(pair[1])


class Total:
    """The running sum of product scanning, which also knows how large it can be as a whole."""

    def __init__(self, sums: Accumulators, registers: Sequence[Register], length: int) -> None:
        """`length` is how many bytes it will give in all."""
        self.sums, self.registers = sums, list(registers)
        self._left, self._bound = length, 0
        sums.empty(registers)

    def making_room(self, addend_bound: int) -> list[Register]:
        """Return the registers that the sum can reach once so much more is added."""
        self._bound += addend_bound
        return self.registers[: min(self._left, (self._bound.bit_length() + 7) // 8)]

    def add_product(self, a: Register, b: Register, note: str = "") -> None:
        self.sums.add(self.making_room(0xFF * 0xFF), self.sums.multiply(a, b, note))

    def add_stored_byte(self) -> None:
        """Start a column with the byte at X. The last register is still empty, and can fetch it."""
        if not self._bound:
            self.sums.load(self.making_room(0xFF)[0], "X")
            return
        self.sums.load(self.registers[-1], "X")
        self.sums.add(self.making_room(0xFF), self.registers[-1:])
        self.sums.empty(self.registers[-1:])

    def shift_out(self, count: int = 1) -> None:
        """Store the low bytes at X, and shift the rest down by renaming the registers."""
        for register in self.registers[:count]:
            self.sums.store("X+", register)
        self.registers = self.registers[count:] + self.registers[:count]
        self._left, self._bound = self._left - count, self._bound >> 8 * count
        for place, register in enumerate(self.registers):
            self.sums.limits[register] = min(self.sums.limit(register), self._bound >> 8 * place)
