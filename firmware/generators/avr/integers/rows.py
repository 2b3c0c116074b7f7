"""Schoolbook multiplication in registers, row by row, at under five cycles a byte product.

`mul` destroys the carry flag, so a carry chain can't run across it. A row therefore adds its
products in short chains of neighbours, two bytes apart, all but one of them set aside by `movw`.
Each chain ends in the high byte of a product that is still to be added: that byte is at most
0xfe, so it absorbs the carry. A row of n bytes takes 5n - 1 cycles and four spare registers.
"""

from collections.abc import Iterator

from generators.avr.backend.program import ZERO, Byte, Bytes, Program, bound, largest, padded


def multiply_row(
    program: Program, factor: Byte, operand: Bytes, addend: Bytes = (), carry: Byte = ZERO
) -> list[Byte]:
    """Return factor * operand + addend + carry, which is one byte longer than the operand."""
    maximum = factor.limit * largest(operand) + largest(addend) + carry.limit
    aside = {}
    if not largest(addend):
        row = _first_row(program, factor, operand, carry)
    else:
        if carry is not ZERO:
            aside[0] = program.add(program.product(factor, operand[0]), [carry])
        row = _accumulate_row(program, factor, operand, padded(addend, len(operand) + 1), aside)
    bound(row, maximum)
    return [byte if byte.limit else ZERO for byte in row]


def multiply_rows(program: Program, a: Bytes, b: Bytes, addend: Bytes = ()) -> Iterator[Byte]:
    """Yield the bytes of a * b + addend as they are finished. The addend is no longer than b."""
    window = addend
    for factor in a:
        finished, *window = multiply_row(program, factor, b, window)
        yield finished
    yield from window


def _first_row(program: Program, factor: Byte, operand: Bytes, carry: Byte) -> list[Byte]:
    """Every second product, from the top down, needs no addition. The others are added."""
    size = len(operand)
    row = padded([carry], size + 1)
    for index in range(1 - size % 2, size, 2):
        row[index : index + 2] = program.product(factor, operand[index])
        if index == 0:
            row[:2] = program.add(row[:2], [carry])
        else:
            place = slice(index - 1, index + 2)
            product = program.multiply(factor, operand[index - 1], for_adding_to=row[place])
            row[place] = program.add(row[place], product)
    return row


def _accumulate_row(
    program: Program, factor: Byte, operand: Bytes, row: list[Byte], aside: dict[int, list[Byte]]
) -> list[Byte]:
    for chain, catcher in _chains(len(operand)):
        direct = next((index for index in chain[:-1] if index not in aside), None)
        if direct is None and catcher is not None and chain[-1] not in aside:
            direct = chain[-1]
        for index in chain if catcher is None else [*chain, catcher]:
            if index not in aside and index != direct:
                aside[index] = program.product(factor, operand[index])
        place = slice(chain[0], chain[-1] + 2)
        caught = [] if catcher is None else aside[catcher][1:]
        products = [aside.pop(index, []) for index in chain]
        if direct is not None:
            needed = [*row[place], *caught, *(byte for pair in products for byte in pair)]
            product = program.multiply(factor, operand[direct], for_adding_to=needed)
            products[chain.index(direct)] = list(product)
        row[place] = program.add(row[place], [byte for pair in products for byte in pair])
        if catcher is not None:
            aside[catcher][1:] = program.add(caught, [], carry=True)
    return row


def _chains(size: int) -> Iterator[tuple[list[int], int | None]]:
    """Yield the products of each chain and the one that catches its carry; the last has none."""
    top = size - 1
    if size <= 2:
        yield from [([0], 1), ([1], None)] if size == 2 else [([0], None)]
        return
    waiting = 3 - size % 2
    yield list(range(size % 2, waiting, 2)), waiting
    while top - waiting >= 4:
        yield [waiting - 2, waiting], waiting + 1
        yield [waiting + 1, waiting + 3], waiting + 4
        waiting += 4
    if waiting < top:
        yield [waiting + 1], top
    yield list(range(waiting - 2, size, 2)), None
