"""A kernel that computes with field elements."""

from collections.abc import Sequence

from generators.arm.backend.chips import Chip
from generators.arm.backend.kernel import WORD_BYTES, Kernel, Number, Word, number_at
from generators.arm.fields.modular import NOTHING, Loose
from generators.arm.fields.shapes import reduction
from generators.arm.fields.tuning import fastest_inline
from generators.arm.integers.products import Multiplier
from generators.math.fields import Field


class FieldKernel(Kernel):
    def __init__(
        self,
        chip: Chip,
        field: Field,
        arguments: Sequence[Word] = (),
        *,
        in_place: bool = False,
        multiplier: Multiplier | None = None,
    ) -> None:
        super().__init__(arguments, in_place)
        self.field = field
        self.length = field.size // WORD_BYTES
        self._tuned = fastest_inline(chip, self.length)
        self.multiplier = multiplier or self._tuned
        self.modular = reduction(self, field, chip)

    def elements(self, pointer: Word, *names: str) -> list[list[Word]]:
        """Name the elements that follow one another at a pointer."""
        size = self.field.size
        return [number_at(pointer, name, self.length, i * size) for i, name in enumerate(names)]

    def loose_product(self, a: Number, b: Number) -> Loose:
        return self.modular.reduce(self.multiplier(self, a, b))

    def product(self, a: Number, b: Number) -> Number:
        return self.modular.tighten(self.loose_product(a, b))

    def square_plus(self, a: Number, addend: Loose) -> Number:
        """Return a^2 + addend. UMAAL adds the words for free. The excess may not be negative."""
        total = self.modular.reduce(self._tuned.sqr(self, a, a, addend.words))
        return self.modular.tighten(self.with_excess_of(addend, total))

    def with_excess_of(self, addend: Loose, total: Loose) -> Loose:
        """Add the addend's excess to a total that so far has only its words."""
        if not (total.excess and addend.excess):
            return total
        return Loose(total.words, self.compute("add", total.excess, addend.excess))

    def scaled(self, a: Loose, factor: int, addend: Loose = NOTHING) -> Number:
        return self.modular.tighten(self.modular.scale(a, self.constant(factor), addend))

    def sum_and_difference(self, what: str, a: Loose, b: Loose) -> tuple[Number, Number]:
        self.explain(f"{what}.")
        return self.modular.add(a, b), self.modular.subtract(a, b)

    def exchanged(self, a: Number, b: Number) -> tuple[Number, Number]:
        """Return b and a if the choice is set, and else a and b."""
        pairs = [(self.choose(y, x), self.choose(x, y)) for x, y in zip(a, b, strict=True)]
        return [first for first, _ in pairs], [second for _, second in pairs]

    def chosen(self, if_set: Number, if_clear: Number) -> Number:
        return [self.choose(x, y) for x, y in zip(if_set, if_clear, strict=True)]
