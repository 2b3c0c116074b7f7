"""Subtractive Karatsuba as in Seo (2019), over product scanning or sliding block doubling.

With X = 2^(bits/2), L = a0 b0, H = a1 b1 and M = |a0 - a1| |b1 - b0|, the product is
L + X (L + H + M) + X^2 H, with -M instead if just one difference is negative, as in any square.
Each level is a routine that calls the one below three times.
"""

from generators.listing import require, require_bits
from generators.msp430.backend.machine import OUT, WORD_BITS, A, B, Code, Operand, Vector, spare
from generators.msp430.integers import product_scanning, sliding_block_doubling
from generators.msp430.integers.sums import Term, add_up, chain, chain_into, move, read, save_carry

LEVELS = {192: 1, 224: 1, 256: 1, 384: 2, 448: 2, 512: 2}


def level(code: Code, words: int, half_routine: str, *, squaring: bool) -> None:
    """The number at OUT = those at A and B, multiplied, or the one at A, squared."""
    half = words // 2
    operands = [A] if squaring else [A, B]
    arguments = code.push(OUT, *operands)

    code.comment(
        f"With X = 2^{WORD_BITS * half}, the product is L + X (L + H + M) + X^2 H. First M = "
        "(a0 - a1)(b1 - b0), as the product of the absolute differences and a sign."
    )
    differences = [_absolute_difference(code, A, half, sign=OUT)]
    if not squaring:
        differences.append(_absolute_difference(code, B, half, sign=A, high_first=True))
        code.op("xor", A, OUT, note="all ones if M counts negative")
        sign = code.push(OUT)
    middle = code.reserve(words)
    for register, vector in zip((OUT, *operands), (middle, *differences), strict=True):
        code.point(register, vector)
    code.call(half_routine)

    code.comment("L = a0 b0 and H = a1 b1, into the halves of the result.")
    for part in (0, 1):
        for index, register in enumerate((OUT, *operands)):
            pointer = code.load_pointer(register, arguments[index])
            code.seek(pointer.at(part * (half if index else words)))
        code.call(half_routine)
    _combine(
        code, code.load_pointer(OUT, arguments[0]), middle, half, None if squaring else sign[0]
    )


def _absolute_difference(
    code: Code, pointer: str, half: int, *, sign: str, high_first: bool = False
) -> Vector:
    """Put the absolute difference on the stack. `sign` becomes all ones if it was negative."""
    difference = code.reserve(half)
    registers = spare(OUT, A, B)
    halves = [Vector(pointer), code.point(registers.pop(), Vector(pointer).at(half))]
    left, right = reversed(halves) if high_first else halves
    in_memory = max(0, half - len(registers))
    homes: list[Operand] = [*difference.words(in_memory), *registers[: half - in_memory]]
    chain_into(code, "sub", left.stream(half), right.stream(half), homes, registers[0])
    code.op("subc", sign, sign)
    for home in homes:
        code.op("xor", sign, home)
    chain(code, "sub", [], homes, extension=sign)
    move(code, homes[in_memory:], difference.words(half)[in_memory:])
    return difference


def _combine(code: Code, out: Vector, middle: Vector, half: int, sign: Operand | None) -> None:
    """Add X (L + H + M) to L + X^2 H. Both middle quarters need T = L1 + H0, so make it once."""
    quarters = [out.at(index * half) for index in range(4)]
    counter, shared_carry, flip, *registers = spare(out.base)
    code.comment("T = L1 + H0.")
    chain(code, "add", read(code, quarters[1], half, counter), quarters[2].words(half))
    save_carry(code, shared_carry)
    if sign:
        code.op("mov", sign, flip)
        code.op("mov", flip, counter)
        code.op("and", "#1", counter, note="-M is its complement + 1 - X^2")
    else:
        registers.append(flip)
    for part, outer in enumerate((quarters[0], quarters[3])):
        code.comment(("At X: M0, L0 and T.", "At X^2: M1, H1 and T.")[part])
        m = middle.at(part * half)
        terms = [Term(m, flip=flip), Term(outer)] if sign else [Term(outer), Term(m, negative=True)]
        terms.append(Term(quarters[2]))
        carry_in = bool(sign or part)
        add_up(code, quarters[1 + part], terms, half, counter, registers, carry_in=carry_in)
        code.op("add", shared_carry, counter, note="carry")
    code.comment("At X^3: the carries. They aren't negative, as a0 b1 + a1 b0 isn't.")
    if sign:
        code.op("add", flip, counter)
    chain(code, "add", [counter], quarters[3].words(half))


def generate(operation: str, bits: str) -> str:
    squaring = require("the operation", operation, ("mul", "sqr")) == "sqr"
    size = require_bits(bits, LEVELS)
    code = Code(f"int{bits}.{operation} by {LEVELS[size]}-level subtractive Karatsuba.")
    contract = f"r = a * {'a' if squaring else 'b'}, for any operands of {{}} bits."
    block_bits = size >> LEVELS[size]
    below = f"int{bits}_{operation}_{block_bits}"
    with code.routine(below, contract.format(block_bits), follows_abi=False):
        block = sliding_block_doubling.square if squaring else product_scanning.multiply
        block(code, block_bits // WORD_BITS)
    for level_bits in (block_bits << count for count in range(1, LEVELS[size] + 1)):
        top = level_bits == size
        name = f"cb_int{bits}_{operation}" if top else f"int{bits}_{operation}_{level_bits}"
        with code.routine(name, contract.format(level_bits), follows_abi=top):
            level(code, level_bits // WORD_BITS, below, squaring=squaring)
        below = name
    return str(code)
