"""Arithmetic modulo f^2 - f - 1, where f is a power of two and an element is low + high * f.

What overflows the high half is worth f + 1. So every routine makes the high half first, starts
the low half with that overflow, and is left with one small amount to add to the high half.
"""

from collections.abc import Sequence

from generators.math.fields import Field
from generators.msp430.backend.machine import OUT, PENDING, A, B, Code, Operand, Vector, spare
from generators.msp430.integers.sums import (
    Term,
    add_scaled,
    add_up,
    chain,
    chain_into,
    read,
    ripple_signed,
    save_carry,
)

_SETTLING = """
    Add what is left to the high half. If that wraps, add f + 1 once more; the high half is then
    within a few units of where it wrapped, so the carry stops in its first words.
"""


def carry_worth(field: Field) -> str:
    return f"f + 1, for f = 2^{field.bits // 2}"


def pending_worth(field: Field) -> str:
    return f"2^{field.bits // 2}"


def _settle(code: Code, half: int, amount: Sequence[str]) -> None:
    low, high, carry = Vector(OUT), Vector(OUT).at(half), amount[0]
    code.comment(_SETTLING)
    chain(code, "add", amount, high.words(half))
    save_carry(code, carry)
    chain(code, "add", [carry], low.words(half))
    chain(code, "addc", [carry], high.words(len(amount)))


def settle_pending(code: Code, field: Field) -> None:
    """Add PENDING, from -256 to 255, times f to the element at OUT."""
    words = field.size // 2
    half, amount = words // 2, PENDING
    low, high = Vector(OUT), Vector(OUT).at(half)
    temporary, wrapped = spare(OUT, amount)[:2]
    code.comment(_SETTLING)
    ripple_signed(code, amount, high.words(half), temporary)
    code.op("adc", amount)
    code.op("mov", amount, wrapped)
    ripple_signed(code, amount, low.words(half), temporary)
    code.op("addc", amount, wrapped)
    code.op("add", wrapped, high[0], note="carry")


def settle_public(code: Code, words: int, in_full: str) -> None:
    """The same in variable time: jump to `in_full` unless one word takes all of PENDING."""
    word, (before, after) = Vector(OUT)[words // 2], spare(OUT, PENDING)[:2]
    code.comment("PENDING is small, so a word that wraps either way changes its top bit.")
    code.op("mov", word, before)
    code.op("mov", PENDING, after)
    code.op("add", before, after)
    code.op("xor", after, before)
    absorbed = code.new_label("absorbed")
    code.op("tst", before)
    code.op("jge", absorbed)
    code.op("br", f"#{in_full}")
    code.label(absorbed)
    code.op("mov", after, word)


def add_or_subtract(code: Code, field: Field, mnemonic: str) -> None:
    half = field.size // 4
    temporary, carries = spare(OUT, A, B)[:2]
    for start in (half, 0):
        a, b, out = (Vector(base).at(start) for base in (A, B, OUT))
        code.seek(a)
        code.seek(b)
        if not start:
            code.op("bit", "#1", carries, note="the high half's carry")
        first = mnemonic if start else mnemonic + "c"
        chain_into(code, first, a.stream(half), b.stream(half), out.words(half), temporary)
        if start:
            code.op("clr", carries)
        code.op("adc", carries)
    if mnemonic == "add":
        _settle(code, half, [carries])
        return
    code.comment("Take both borrows from the high half. If that wraps, take f + 1 once more.")
    code.op("mov", "#2", temporary)
    code.op("sub", carries, temporary)
    chain(code, "sub", [temporary], Vector(OUT).at(half).words(half))
    code.op("subc", carries, carries, note="this keeps the flag")
    chain(code, "subc", [], Vector(OUT).words(half))
    code.op("sbc", carries)
    code.op("add", carries, Vector(OUT)[half], note="at least 0xfffe if it wrapped")


def bare_add_or_subtract(
    code: Code, field: Field, mnemonic: str, left: Vector | None, right: Vector
) -> None:
    """OUT = left +- right, or OUT +- right. What overflows goes into PENDING."""
    words = field.size // 2
    half, (temporary, carry) = words // 2, spare(OUT, A, B, PENDING)[:2]
    for start in (half, 0):
        for number in filter(None, (left, right)):
            code.seek(number.at(start))
        if not start:
            code.op("bit", "#1", carry, note="the high half's carry")
        first = mnemonic if start else mnemonic + "c"
        sources, out = right.at(start).stream(half), Vector(OUT).at(start).words(half)
        if left:
            chain_into(code, first, left.at(start).stream(half), sources, out, temporary)
        else:
            chain(code, first, sources, out)
        if start:
            save_carry(code, carry)
    code.op("addc", carry, PENDING)
    if mnemonic == "sub":
        code.op("decd", PENDING, note="a subtraction carries unless it borrows")


def add_multiple(code: Code, field: Field) -> None:
    """OUT += the constant, which is one word, times the number at A."""
    words = field.size // 2
    half, (overflow, *registers) = words // 2, spare(OUT, A)
    code.keep_interrupt_flag(registers[4])
    code.point_at_results(registers[2:4])
    code.op("mov", f"#{field.ladder_constant}", "&MPY")
    high = add_scaled(code, Vector(OUT).at(half), Vector(A).at(half), half, registers[:2])
    code.op("mov", high, overflow)
    carry_in = [high, *(register for register in registers[:2] if register != high)]
    low = add_scaled(code, Vector(OUT), Vector(A), half, carry_in, carry_in=True)
    code.op("add", low, overflow, note="carry")
    save_carry(code, low)
    _settle(code, half, [overflow, low])


def multiply_by_constant(code: Code, field: Field) -> None:
    half = field.size // 4
    carry, overflow, result, interrupt_flag = spare(OUT, A)[:4]
    code.keep_interrupt_flag(interrupt_flag)
    code.point_at_results([result])
    code.op("mov", f"#{field.ladder_constant}", "&MPY")
    for start in (half, 0):
        code.seek(Vector(A).at(start))
        for index, word in enumerate(Vector(A).at(start).stream(half)):
            code.op("mov", word, "&OP2")
            mnemonics = ("mov", "add") if start else ("add",)
            mnemonic = mnemonics[index] if index < len(mnemonics) else "addc"
            code.op(mnemonic, code.result("RESLO"), carry)
            code.op("mov", carry, Vector(OUT)[start + index])
            code.op("mov", code.result("RESHI"), carry)
        if start:
            code.op("adc", carry)
            code.op("mov", carry, overflow)
    code.op("addc", carry, overflow)
    save_carry(code, carry)
    _settle(code, half, [overflow, carry])


def sum_halves(
    code: Code,
    half: int,
    low: Sequence[Term],
    high: Sequence[Term],
    shared_overflow: str,
    high_overflow: Operand | None = None,
) -> None:
    """Store both sums at OUT, loose. Each has a term whose overflow is in `shared_overflow`.

    `high_overflow` is that of the high sum's other terms.
    """
    bases = (term.vector.base for term in (*low, *high))
    counter, registers = PENDING, spare(OUT, PENDING, shared_overflow, *bases)
    code.comment("The high half.")
    add_up(code, Vector(OUT).at(half), high, half, counter, registers)
    for overflow in filter(None, (shared_overflow, high_overflow)):
        code.op("add", overflow, counter, note="carry")
    code.op("add", counter, shared_overflow, note="carry")
    code.comment("The low half, from what overflowed the high one.")
    add_up(code, Vector(OUT), low, half, counter, registers, carry_in=True)
    code.op("add", shared_overflow, counter, note="carry")


def reduce(code: Code, field: Field, wide: Vector) -> None:
    """Seo's reduction, which adds up the quarters of `wide`."""
    half = field.size // 4
    w0, w1, w2, w3 = (wide.at(index * half) for index in range(4))
    overflow = spare(OUT, PENDING, wide.base)[0]
    code.comment("With T = w2 + w3, the quarters give w0 + T + (w1 + w3 + T) f. First T.")
    chain(code, "add", read(code, w3, half, overflow), w2.words(half))
    save_carry(code, overflow)
    low, high = [Term(w0), Term(w2)], [Term(w1), Term(w3), Term(w2)]
    sum_halves(code, half, low, high, overflow)
    _settle(code, half, [PENDING])
