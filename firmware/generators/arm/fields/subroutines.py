"""A prime field in little flash: subroutines that keep no register and share their ends.

Multiplication and squaring run on into one reduction, and all of them may end in one last pass
over the carries. Each stage hands some words to the next in registers. None has a frame: the
caller leaves them room at the stack pointer.
"""

from collections.abc import Callable, Sequence

from generators.arm.backend.allocation import Allowance, allocate
from generators.arm.backend.chips import Chip
from generators.arm.backend.kernel import REGISTERS, WORD_BYTES, Kernel, Word, number_at
from generators.arm.backend.linking import Stage, link
from generators.arm.backend.routines import ArmListing, Frame
from generators.arm.fields.field_kernel import FieldKernel
from generators.arm.fields.modular import Loose
from generators.arm.fields.tuning import shortest
from generators.math.fields import Field

ALL, ALL_BUT_LR = len(REGISTERS), len(REGISTERS) - 1


class Subroutines:
    """Each takes pointers to its result and its operands, which may be the same.

    Where the prime leaves no spare bits, a product is loose until `settle` is called on it. Its
    excess may instead go into `excesses`, which `scale` and `subtract` count with a and b.
    """

    def __init__(self, chip: Chip, field: Field, *, has_square: bool) -> None:
        self.chip, self.field = chip, field
        self.length = field.size // WORD_BYTES
        self.tuning = shortest(self.length)
        self.stages: list[Stage] = []
        room = number_at(None, "", 4 + 2 * self.length - self.tuning.handed_to_reduction)
        self.excesses, (self.way_back, self._result, *self._wide) = room[:2], room[2:]
        self.settle = None if field.spare_bits else self._settle()
        self.reduce = self._reduce()
        self.multiply = self._product("multiply", "r = a b", "ab")
        self.square = self._product("square", "r = a^2", "a") if has_square else None
        k = Word()
        self.scale = self._linear("scale", "r = k a + b", lambda f, a, b: _scaled(f, a, k, b), k)
        self.subtract = self._linear(
            "subtract", "r = a - b", lambda f, a, b: f.modular.difference(a, b)
        )
        link(self.stages, chip)
        self.room = Frame([stage.body for stage in self.stages], WORD_BYTES * len(room))

    def print_to(self, listing: ArmListing) -> None:
        way_back = self.room.address(self.way_back)
        with listing.function(*_heading(self.multiply), exported=False):
            listing.emit("str", "lr", way_back)
            listing.body(self.multiply.body, self.room)
            listing.continue_as(*_heading(self.reduce))
            listing.body(self.reduce.body, self.room)
            listing.emit("ldr", "pc", way_back)
        for stage in filter(None, (self.square, self.scale, self.subtract, self.settle)):
            with listing.function(*_heading(stage), exported=False):
                if stage.registers == ALL:
                    listing.emit("str", "lr", way_back)
                listing.body(stage.body, self.room)
                listing.emit(*(("b", stage.then.name) if stage.then else ("bx", "lr")))

    def call_settled(self, listing: ArmListing, product: Stage, note: str = "") -> None:
        listing.emit("bl", product.name, note=note)
        if self.settle:
            listing.emit("bl", self.settle.name)

    def forget_excesses(self, listing: ArmListing, spare: str) -> None:
        if self.settle:
            listing.emit("movs", spare, "#0")
            for excess in self.excesses:
                listing.emit("str", spare, self.room.address(excess))

    def _kernel(self, *arguments: Word) -> FieldKernel:
        return FieldKernel(self.chip, self.field, arguments, in_place=True)

    def _stage(
        self, name: str, summary: str, kernel: Kernel, registers: int, then: Stage | None
    ) -> Stage:
        body = allocate(kernel, self.chip, [Allowance(registers, n) for n in range(2)])
        stage = Stage(f"{self.field.name}_{name}", summary, kernel.arguments, body, registers, then)
        self.stages.append(stage)
        return stage

    def _settle(self) -> Stage:
        result, excess, *low = (Word() for _ in range(2 + self.tuning.handed_to_settling))
        kernel = self._kernel(result, excess, *low)
        (r,) = kernel.elements(result, "r")
        kernel.store(r, kernel.modular.settle(Loose([*low, *r[len(low) :]], excess)))
        summary = "Folds an excess into r, whose lowest words follow it"
        return self._stage("settle", summary, kernel, ALL_BUT_LR, None)

    def _deliver(self, kernel: FieldKernel, result: Word, value: Loose, *, whole: bool) -> None:
        (r,) = kernel.elements(result, "r")
        first = 0
        if value.excess:
            handed = self.tuning.handed_to_settling
            kernel.hand_over([result, value.excess, *value.words[:handed]])
            first = 0 if whole else handed
        kernel.store(r[first:], value.words[first:])

    def _reduce(self) -> Stage:
        top = [Word() for _ in range(self.tuning.handed_to_reduction)]
        kernel = self._kernel(*top)
        value = kernel.modular.reduce([*self._wide, *top])
        self._deliver(kernel, self._result, value, whole=True)
        summary = "Reduces a product, of which all but the top words are on the stack"
        return self._stage("reduce", summary, kernel, ALL, self.settle)

    def _product(self, name: str, summary: str, operand_names: Sequence[str]) -> Stage:
        result, pointers = Word(), {letter: Word() for letter in operand_names}
        kernel = self._kernel(result, *pointers.values())
        operands = [number_at(p, letter, self.length) for letter, p in pointers.items()]
        wide = self.tuning.multiplier(kernel, operands[0], operands[-1])
        kernel.store([self._result, *self._wide], [result, *wide[: len(self._wide)]])
        kernel.hand_over(wide[len(self._wide) :])
        return self._stage(name, summary, kernel, ALL, self.reduce)

    def _linear(
        self,
        name: str,
        summary: str,
        compute: Callable[[FieldKernel, Loose, Loose], Loose],
        *k: Word,
    ) -> Stage:
        result, *pointers = Word(), Word(), Word()
        kernel = self._kernel(result, *pointers, *k)
        a, b = (
            Loose(number_at(pointer, letter, self.length), excess if self.settle else None)
            for pointer, letter, excess in zip(pointers, "ab", self.excesses, strict=True)
        )
        self._deliver(kernel, result, compute(kernel, a, b), whole=False)
        return self._stage(name, summary, kernel, ALL_BUT_LR, self.settle)


def _scaled(kernel: FieldKernel, a: Loose, k: Word, b: Loose) -> Loose:
    """b's excess is added last, outside the carry chain, which tests reach without one."""
    return kernel.with_excess_of(b, kernel.modular.scale(a, k, Loose(b.words)))


def _heading(stage: Stage) -> tuple[str, str]:
    return stage.name, f"{stage.summary}. It takes {', '.join(stage.argument_registers)}."
