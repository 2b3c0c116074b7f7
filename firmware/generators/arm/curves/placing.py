"""Turns a formula's steps into straight-line code. The register allocator finds their places."""

from collections.abc import Mapping

from generators.arm.backend.kernel import Number
from generators.arm.fields.field_kernel import FieldKernel
from generators.arm.fields.modular import Loose
from generators.listing import UnsupportedError
from generators.math.steps import Formula, Step


class Placer:
    """The formula's bit must be in the GE flags, where `Kernel.prepare_choice` puts it."""

    def __init__(
        self, kernel: FieldKernel, homes: Mapping[str, Number], fused_square: str = ""
    ) -> None:
        """A square takes an addend for free. So `fused_square` is computed only within the sum
        that follows it, and the difference of the same two values is derived from that sum."""
        self.kernel, self.modular, self._homes = kernel, kernel.modular, homes
        self._values = {name: Loose(number) for name, number in homes.items()}
        self._may_be_negative: set[str] = set()
        self._fused = fused_square

    def write(self, step: Step) -> None:
        kernel, name = self.kernel, step.result.name
        operands = [self._values[operand.name] for operand in step.operands]
        if name == self._fused:
            assert operands[0] is operands[1]
            self._values[name] = operands[0]
            return
        kernel.explain(f"{step}.")
        if step.kind == "exchange":
            names = (operand.name for operand in step.operands)
            self._values.update(zip(names, self._exchanged(*operands), strict=True))
        elif step.kind == "choice":
            self._values[name] = Loose(kernel.chosen(operands[0].words, operands[1].words))
        elif step.kind == "product":
            product = kernel.loose_product(operands[0].words, operands[1].words)
            self._values[name] = self._folded(step, product)
        elif step.operands[0].name == self._fused:
            self._values[name] = self._with_fused_square(step, *operands)
        else:
            self._values[name] = self._sum(step, operands)

    def store(self, formula: Formula) -> None:
        for place, name in formula.outputs.items():
            if name != place:
                self.kernel.store(self._homes[place], self._values[name].words)

    def _sum(self, step: Step, operands: list[Loose]) -> Loose:
        modular, constant = self.modular, self.kernel.constant
        a, b = operands[0], operands[-1]
        match [weight.at(self.kernel.field.ladder_constant) for weight in step.weights]:
            case [1, 1]:
                return Loose(modular.add(a, b))
            case [2] if not step.operands[0].is_loose:
                return Loose(modular.add(a, a))
            case [1, -1] if step.result.is_loose:
                self._may_be_negative.add(step.result.name)
                return modular.difference(a, b)
            case [1, -1]:
                return Loose(modular.subtract(a, b))
            case [1, k] if k < 0:
                return Loose(modular.subtract_multiple(a, constant(-k), b))
            case [1, k]:
                return self._folded(step, modular.scale(b, constant(k), a))
            case [k, 1] if k > 0:
                return self._folded(step, modular.scale(a, constant(k), b))
            case [k] if k > 1:
                return self._folded(step, modular.scale(a, constant(k - 1), a))
        raise UnsupportedError(f"the ARM's arithmetic can't do: {step}")

    def _folded(self, step: Step, value: Loose) -> Loose:
        is_signed = any(operand.name in self._may_be_negative for operand in step.operands)
        if not step.result.is_loose:
            return Loose((self.modular.settle if is_signed else self.modular.tighten)(value))
        if is_signed:
            self._may_be_negative.add(step.result.name)
        return value

    def _with_fused_square(self, step: Step, first: Loose, addend: Loose) -> Loose:
        """`first` is the number to square, and from then on the sum."""
        if step.weights[1].plain == 1:
            self._values[self._fused] = Loose(self.kernel.square_plus(first.words, addend))
            return self._values[self._fused]
        self.kernel.explain("That is their sum, less twice the second.")
        return Loose(self.modular.subtract_multiple(first, self.kernel.constant(2), addend))

    def _exchanged(self, a: Loose, b: Loose) -> tuple[Loose, Loose]:
        first, second = self.kernel.exchanged(a.words, b.words)
        if not (a.excess and b.excess):
            return Loose(first), Loose(second)
        (first_excess,), (second_excess,) = self.kernel.exchanged([a.excess], [b.excess])
        return Loose(first, first_excess), Loose(second, second_excess)
