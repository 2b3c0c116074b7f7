"""Turns a formula's steps into calls of the bare kernels, on the members of one structure."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from generators.listing import UnsupportedError
from generators.math.fields import Field
from generators.math.steps import Step, Value, Weight
from generators.msp430.backend.machine import OUT, PENDING, A, B, Code, Vector, Word, spare
from generators.msp430.fields.bare import bare_name, is_ever_loose

_MOST_LOOSE = 2


class Placer:
    """OUT always points at the last result, so the next pointers are a constant away from it.

    A loose value's overflow waits on the stack until a sum takes it. No formula adds up more than
    three products, which keeps PENDING within what `settle` can fold in.
    """

    def __init__(
        self,
        code: Code,
        field: Field,
        members: Sequence[str],
        pointers: Mapping[str, Word] = {},
        *,
        public: bool = False,
    ) -> None:
        """`pointers` holds the address of each place that lies outside the structure."""
        self.code, self.field, self._pointers = code, field, pointers
        self._settle = "settle_public" if public else "settle"
        self._members = {name: Vector(OUT, i * field.size) for i, name in enumerate(members)}
        self._free = code.reserve(_MOST_LOOSE).words(_MOST_LOOSE) if is_ever_loose(field) else []
        self._overflows: dict[Value, Word] = {}

    def write(self, steps: Sequence[Step], bit: Word | None = None) -> None:
        """A choice takes the bit as a mask, and an exchange takes it as 0 or 1."""
        last_use = {operand: step for step in steps for operand in step.operands}
        for kind, run in groupby(steps, key=lambda step: step.kind):
            if kind == "choice":
                assert bit
                self._choose(list(run), bit)
                continue
            for step in run:
                self.code.comment(f"{step}.")
                if kind == "exchange":
                    assert bit
                    self._exchange(step, bit)
                else:
                    is_loose = self._product(step) if kind == "product" else self._sum(step)
                    self._release([each for each in step.operands if last_use[each] is step])
                    if is_loose:
                        self._keep_or_settle(step.result)

    def _product(self, step: Step) -> bool:
        """Like `_sum`, return whether the kernel has left an overflow in PENDING."""
        a, b = step.operands
        self._call("sqr" if a == b else "mul", step.result, [a] if a == b else [a, b])
        return is_ever_loose(self.field)

    def _sum(self, step: Step) -> bool:
        r, a, b = step.result, step.operands[0], step.operands[-1]
        in_place = r.place == a.place
        if in_place and step.weights == (Weight(1), Weight(0, 1)):
            assert not self._overflows.keys() & {a, b}
            self._call("add_multiple", r, [b])
            return False
        if in_place and step.weights in ((Weight(1), Weight(1)), (Weight(2),)):
            mnemonic, kernel = "add", "add"
        elif step.weights == (Weight(1), Weight(-1)):
            mnemonic, kernel = "sub", "sub" if in_place else "difference"
        else:
            raise UnsupportedError(f"the MSP430 has no kernel for, in these places: {step}")
        self._point(r, [b] if in_place else [a, b])
        if is_ever_loose(self.field):
            self.code.op("mov", self._overflows.get(a, "#0"), PENDING)
        if b in self._overflows:
            self.code.op(mnemonic, self._overflows[b], PENDING)
        self.code.call(bare_name(self.field, kernel))
        return is_ever_loose(self.field)

    def _exchange(self, step: Step, bit: Word) -> None:
        a, b = step.operands
        assert not self._overflows.keys() & {a, b}
        self._point(a, [b])
        self.code.op("mov", bit, B)
        self.code.call(f"cb_{self.field.name}_cswap")
        self.code.has_reached(self._members[a.place].at(self.field.size // 2))

    def _choose(self, steps: Sequence[Step], mask: Word) -> None:
        """One pass serves all the choices, whose members follow one another."""
        code, words = self.code, self.field.size // 2
        first, source = steps[0].result, steps[0].operands[0]
        for index, step in enumerate(steps):
            taken, kept, result = (self._members[v.place] for v in (*step.operands, step.result))
            assert result == kept == self._members[first.place].at(index * words)
            assert taken == self._members[source.place].at(index * words)
        code.comment(" ".join(f"{step}." for step in steps))
        self._point(first, [source])
        chosen, change = spare(OUT, A)[:2]
        code.op("mov", mask, chosen)
        olds, news = (v.stream(len(steps) * words) for v in (self._members[first.place], Vector(A)))
        for old, new in zip(olds, news, strict=True):
            code.op("mov", old, change)
            code.op("xor", new, change)
            code.op("and", chosen, change)
            code.op("xor", change, old)

    def _call(self, kernel: str, result: Value, operands: Sequence[Value]) -> None:
        self._point(result, operands)
        self.code.call(bare_name(self.field, kernel))

    def _point(self, result: Value, operands: Sequence[Value]) -> None:
        self.code.seek(self._members[result.place])
        for register, (_, place, _) in zip((A, B), operands, strict=False):
            if place in self._members:
                self.code.point(register, self._members[place])
            else:
                self.code.load_pointer(register, self._pointers[place])

    def _release(self, dead: Sequence[Value]) -> None:
        self._free += [self._overflows.pop(each) for each in dead if each in self._overflows]

    def _keep_or_settle(self, value: Value) -> None:
        if value.is_loose:
            self._overflows[value] = self._free.pop()
            self.code.op("mov", PENDING, self._overflows[value])
        else:
            self.code.call(bare_name(self.field, self._settle))
