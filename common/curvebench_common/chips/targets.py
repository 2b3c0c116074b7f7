"""The chips that Curvebench knows, each with its clock set-up."""

from dataclasses import dataclass, replace
from typing import Literal

from curvebench_common.errors import UserError, suggestion

Architecture = Literal["avr", "msp430", "cortex-m4", "arm11"]
Compiler = Literal["gcc", "clang"]
Memory = Literal["flash", "ram"]

KIB = 1024

_COMPILERS: dict[Architecture, tuple[Compiler, ...]] = {
    "avr": ("gcc",),
    "msp430": ("clang",),
    "cortex-m4": ("gcc", "clang"),
    "arm11": ("gcc", "clang"),
}


@dataclass(frozen=True)
class Region:
    """A range of the chip's own addresses."""

    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    architecture: Architecture
    chip: str
    clock_hz: int
    flash: Region
    ram: Region
    simulator_method: Literal["simulated", "modelled"] | None
    """What a simulator's figures are called; None where only a board can measure."""
    runs_on_boards: bool = True
    cached: tuple[Memory, ...] = ()
    """The memories in which a cache makes the time of an access depend on its address."""
    extensions: tuple[str, ...] = ()

    @property
    def features(self) -> tuple[str, ...]:
        """What a strategy can ask for: the architecture, and what this chip adds to it."""
        return (self.architecture, *self.extensions)

    @property
    def compilers(self) -> tuple[Compiler, ...]:
        """Those that a manifest can choose from. The first is the default."""
        return _COMPILERS[self.architecture]


def _atmega(chip: str, flash_size: int, ram: Region) -> Target:
    title = f"ATmega{chip.removeprefix('atmega').upper()}, 8-bit AVR"
    return Target(chip, title, "avr", chip, 16_000_000, Region(0, flash_size), ram, "simulated")


_STM32F407 = Target(
    name="stm32f407",
    title="STM32F407, Cortex-M4 without wait states",
    architecture="cortex-m4",
    chip="stm32f407",
    clock_hz=24_000_000,
    flash=Region(0x0800_0000, 1024 * KIB),
    ram=Region(0x2000_0000, 112 * KIB),  # SRAM1 alone: the other banks time differently
    simulator_method="modelled",
    extensions=("umaal", "fpu"),
)

TARGETS: dict[str, Target] = {
    target.name: target
    for target in (
        _atmega("atmega2560", 256 * KIB, Region(0x200, 8 * KIB)),
        _atmega("atmega128", 128 * KIB, Region(0x100, 4 * KIB)),
        _atmega("atmega328p", 32 * KIB, Region(0x100, 2 * KIB)),
        Target(
            name="msp430f1611",
            title="MSP430F1611, 16-bit with a hardware multiplier",
            architecture="msp430",
            chip="msp430f1611",
            clock_hz=8_000_000,
            flash=Region(0x4000, 48 * KIB),
            ram=Region(0x1100, 10 * KIB),
            simulator_method="simulated",
            extensions=("mpy16",),
        ),
        _STM32F407,
        replace(
            _STM32F407,
            name="stm32f407-168mhz",
            title="STM32F407, Cortex-M4 with five wait states",
            clock_hz=168_000_000,
            simulator_method=None,
            cached=("flash",),
        ),
        Target(
            name="arm1176",
            title="ARM1176, ARMv6 with every access a cache hit",
            architecture="arm11",
            chip="arm1176jzf-s",
            clock_hz=700_000_000,
            flash=Region(0x0001_0000, 1024 * KIB),
            ram=Region(0x0020_0000, 256 * KIB),
            simulator_method="modelled",
            runs_on_boards=False,
            cached=("flash", "ram"),
            extensions=("umaal",),
        ),
    )
}


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise UserError(f"Unknown target '{name}'. {suggestion(name, TARGETS)}")
    return TARGETS[name]
