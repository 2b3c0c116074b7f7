"""Arithmetic modulo f^2 - f - 1, on any numbers below f^2.

A carry out of the top is worth f + 1. So the high half of a sum is formed first, and its carry
enters the low half's chain for free. A loose element's excess is owed to the high half.
"""

from collections.abc import Sequence

from generators.arm.backend.chips import Chip
from generators.arm.backend.kernel import WORD_BYTES, Kernel, Number, Word, zero
from generators.arm.fields.modular import NOTHING, Loose, complement, excess_of_difference
from generators.math.fields import Field


class Goldilocks:
    bounds = """With p = f^2 - f - 1, a carry out of the high half is added to both halves. If that
carries out again, the high half is left tiny, so the last two carries stop in its lowest word.
Borrows mirror this."""

    def __init__(self, kernel: Kernel, field: Field, chip: Chip) -> None:
        self.kernel = kernel
        self.chip = chip
        self.half = field.size // WORD_BYTES // 2

    def add(self, a: Loose, b: Loose) -> Number:
        kernel = self.kernel
        (a_low, a_high), (b_low, b_high) = self._halves(a.words), self._halves(b.words)
        high = kernel.add(a_high, b_high)
        owed = kernel.compute("adc", a.excess or zero(), b.excess or 0)
        low = kernel.add(a_low, b_low, carry_in=True)
        return self._fold_carry(low, kernel.add(high, [owed], carry_in=True))

    def subtract(self, a: Loose, b: Loose) -> Number:
        if a.excess or b.excess:
            return self.settle(self.difference(a, b))
        kernel = self.kernel
        (a_low, a_high), (b_low, b_high) = self._halves(a.words), self._halves(b.words)
        high = kernel.subtract(a_high, b_high)
        borrow = kernel.compute("and", kernel.borrow_mask(high[-1]), 1)
        low = kernel.subtract(a_low, b_low, carry_in=True)
        return self._fold_borrow(low, kernel.subtract(high, [borrow], carry_in=True))

    def difference(self, a: Loose, b: Loose) -> Loose:
        kernel = self.kernel
        (a_low, a_high), (b_low, b_high) = self._halves(a.words), self._halves(b.words)
        high = kernel.subtract(a_high, b_high)
        owed = excess_of_difference(kernel, a, b, high[-1])
        low = kernel.subtract(a_low, b_low, carry_in=True)
        return Loose(low + high, kernel.compute("sbc", owed, 0))

    def scale(self, a: Loose, factor: Word, addend: Loose = NOTHING) -> Loose:
        """The addend's excess isn't negative, and starts the high half's chain."""
        kernel = self.kernel
        (a_low, a_high), (b_low, b_high) = self._halves(a.words), self._halves(addend.words)
        high, over = kernel.multiply_add(a_high, factor, b_high, addend.excess)
        owed = kernel.compute("mla", a.excess, factor, over) if a.excess else over
        low, carry = kernel.multiply_add(a_low, factor, b_low, over)
        return Loose(low + high, kernel.compute("add", owed, carry))

    def subtract_multiple(self, a: Loose, factor: Word, b: Loose) -> Number:
        """Complementing b's words gives f - b modulo p. Complementing its excess takes f off."""
        assert b.excess
        return self.settle(self.scale(complement(self.kernel, b), factor, a))

    def reduce(self, wide: Number) -> Loose:
        kernel = self.kernel
        w0, w1, w2, w3 = (wide[i * self.half : (i + 1) * self.half] for i in range(4))
        kernel.explain("Reduce the quarters: with s = w2 + w3, the halves are w0 + s, w1 + w3 + s.")
        if self.chip.multiplies_in_one_cycle:
            return self._reduce_by_umaal(w0, w1, w2, w3)
        return self._reduce_by_additions(w0, w1, w2, w3)

    def _reduce_by_additions(self, w0: Number, w1: Number, w2: Number, w3: Number) -> Loose:
        """The carries out of the high half are added to the low half, and stay owed too."""
        kernel = self.kernel
        s = kernel.add(w2, w3)
        s_carry = kernel.count_carry()
        high = kernel.add(w1, w3)
        over = kernel.count_carry(s_carry)
        high = kernel.add(high, s)
        over = kernel.count_carry(over)
        low = kernel.add(s, [over])
        owed = kernel.compute("adc", over, s_carry)
        low = kernel.add(low, w0)
        return Loose(low + high, kernel.count_carry(owed))

    def _reduce_by_umaal(self, w0: Number, w1: Number, w2: Number, w3: Number) -> Loose:
        """The high half takes one pass, with the carry of s in the flag and two more in words."""
        kernel, one = self.kernel, self.kernel.constant(1)
        s = kernel.add(w2[:1], w3)
        word, first = kernel.multiply(s[0], one, w3[0], w1[0])
        high, second = [word], zero()
        for i in range(1, self.half):
            s += kernel.add([w2[i]], [w3[i]], carry_in=True)
            word, first = kernel.multiply(w3[i], one, first, w1[i])
            word, second = kernel.multiply(s[i], one, second, word)
            high.append(word)
        over = kernel.compute("adc", first, second)
        low, carry = kernel.multiply_add(s, one, w0, over)
        return Loose(low + high, kernel.compute("adc", over, carry))

    def tighten(self, a: Loose) -> Number:
        assert a.excess
        low, high = self._halves(a.words)
        return self._fold_carry(low, self.kernel.add(high, [a.excess]))

    def settle(self, a: Loose) -> Number:
        assert a.excess
        low, high = self._halves(a.words)
        *high, over = self.kernel.add_signed([*high, zero()], a.excess)
        bottom = self.kernel.compute("add", high[0], over)
        return [*self.kernel.add_signed([*low, bottom], over), *high[1:]]

    def _fold_carry(self, low: Number, high: Number) -> Number:
        bottom = self.kernel.count_carry(high[0])
        low = self.kernel.add(low, [], carry_in=True)
        return [*low, self.kernel.count_carry(bottom), *high[1:]]

    def _fold_borrow(self, low: Number, high: Number) -> Number:
        bottom = self.kernel.compute("sbc", high[0], 0)
        low = self.kernel.subtract(low, [], carry_in=True)
        return [*low, self.kernel.compute("sbc", bottom, 0), *high[1:]]

    def _halves(self, number: Number) -> Sequence[Number]:
        return number[: self.half], number[self.half :]
