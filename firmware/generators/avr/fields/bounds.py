"""Numbers whose largest value is known, so that no work is spent on bytes that are zero."""

from generators.avr.backend.program import Byte, Bytes, Program, bound, size_of


def constant(program: Program, value: int) -> list[Byte]:
    return [program.constant(byte) for byte in value.to_bytes(size_of(value), "little")]


def at_most(number: Bytes, maximum: int) -> list[Byte]:
    """Record a bound, and drop the bytes that it shows to be zero."""
    bound(number[: size_of(maximum)], maximum)
    return list(number[: size_of(maximum)])
