"""Reads constants anywhere in flash, by the rules of core/flash.h."""

from collections.abc import Iterator
from contextlib import contextmanager

from generators.avr.backend.abi import Z
from generators.listing import Listing

BANK = "0x3b"
"""RAMPZ's I/O address."""
READ = "LPM"
"""The instruction, once `define_read` has chosen it."""

_IF_BANKED = "#ifdef __AVR_HAVE_ELPMX__"


def define_read(out: Listing) -> None:
    out.lines += [_IF_BANKED, f"#define {READ} elpm", "#endif"]


@contextmanager
def if_banked(out: Listing) -> Iterator[None]:
    """Assemble the enclosed instructions only for chips with more than 64 KB of flash."""
    out.lines.append(_IF_BANKED)
    yield
    out.lines.append("#endif")


def open_constant(out: Listing, name: str) -> None:
    """Point Z at a constant in flash."""
    with if_banked(out):
        out.emit("ldi", Z.low, f"hh8({name})")
        out.emit("out", BANK, Z.low)
    out.emit("ldi", Z.low, f"lo8({name})")
    out.emit("ldi", Z.high, f"hi8({name})")
