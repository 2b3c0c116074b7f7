"""What a call costs on each architecture, and how its assembly is read."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from generators.listing import require
from generators.stack import effects
from generators.stack.depths import Depths


class Architecture(NamedTuple):
    reader: effects.Reader
    return_bytes: dict[str, int]
    """What a call pushes, if this macro is defined. The one without a name holds otherwise."""
    product_saves: int
    """The most bytes of registers that field_product_template.h saves and pads."""

    def depths(self, paths: Iterable[str]) -> Depths:
        return Depths((Path(path).read_text() for path in paths), self.reader)


_ARM = Architecture(effects.arm, {"": 0}, 16)
_ARCHITECTURES = {
    "avr": Architecture(effects.avr, {"__AVR_3_BYTE_PC__": 3, "": 2}, 4),
    "msp430": Architecture(effects.msp430, {"": 2}, 4),
    "cortex-m4": _ARM,
    "arm11": _ARM,
}


def find_architecture(name: str) -> Architecture:
    return _ARCHITECTURES[require("the architecture", name, _ARCHITECTURES)]
