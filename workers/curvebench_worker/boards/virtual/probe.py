"""A pyOCD debug probe with an emulated STM32F407 on its wires. Its ID is `curvebench:stm32f407`.

This is the debug port, the memory access port and the core's debug registers, as ARM's ADIv5 and
the ARMv7-M manual describe them. The chip is simulators/boards/board_stm32.c, in the sandbox.
"""

import select
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from pyocd.core import exceptions
from pyocd.core.plugin import Plugin
from pyocd.probe.debug_probe import DebugProbe

from curvebench_worker.boards.virtual.emulators import LIMITS, stm32_emulator
from curvebench_worker.sandbox.bubblewrap import Sandbox
from curvebench_worker.simulators.pipe import words

_Value = TypeVar("_Value")

_READ, _WRITE, _GET_REGISTER, _SET_REGISTER, _RESET, _RUN, _HALT = range(1, 8)

_DP_REGISTERS = {0x0: 0x2BA0_1477, 0x4: 0xF000_0000}  # its ID, and all domains powered
_CSW, _TAR, _DRW = 0x00, 0x04, 0x0C
_DEVICE_ENABLED = 0x40
_AP_CONSTANTS = {0xF8: 0xE00F_F003, 0xFC: 0x2477_0011}  # the ROM table, and an AHB-AP's ID

_AIRCR, _DHCSR, _DCRSR, _DCRDR, _DEMCR = (0xE000_ED00 + at for at in (12, 240, 244, 248, 252))
_C_DEBUGEN, _C_HALT, _S_REGRDY, _S_HALT = 1, 2, 1 << 16, 1 << 17
_SYSTEM_RESET, _REGISTER_WRITE, _VC_CORERESET = 4, 1 << 16, 1

_IDENTITIES = {
    0xE00F_F000: words(0xFFF0_F003),  # the ROM table's one entry: the system control space
    0xE00F_FFCC: words(1, 0, 0, 0, 0, 0x11, 0x04, 0x0A, 0, 0x0D, 0x10, 0x05, 0xB1),
    0xE000_EFD0: words(4, 0, 0, 0, 0x0C, 0xB0, 0x0B, 0, 0x0D, 0xE0, 0x05, 0xB1),
    0xE000_ED00: words(0x410F_C241),  # CPUID
    0xE004_2000: words(0x1007_6413),  # DBGMCU_IDCODE
}


class Chip:
    """The emulator's process. It answers a `run` once it has halted, and nothing before."""

    def __init__(self, stack: ExitStack) -> None:
        path = stm32_emulator().compiled()
        start = Sandbox.open(required=True).start([path], readable=[path], limits=LIMITS)
        self.process = stack.enter_context(start)
        self._running = False
        for address, data in _IDENTITIES.items():
            self.write(address, data)

    def read(self, address: int, size: int) -> bytes:
        self._access(words(_READ, address, size), address)
        return self._receive(size)

    def write(self, address: int, data: bytes) -> None:
        self._access(words(_WRITE, address, len(data)) + data, address)

    def register(self, selector: int) -> bytes:
        self._send(words(_GET_REGISTER, selector))
        return self._receive(4)

    def set_register(self, selector: int, value: bytes) -> None:
        self._send(words(_SET_REGISTER, selector) + value)

    def reset(self) -> None:
        self.halt()
        self._send(words(_RESET))

    def run(self) -> None:
        if self.is_halted():
            self._send(words(_RUN))
            self._running = True

    def halt(self) -> None:
        if self._running:
            self._send(words(_HALT))
            self.is_halted(60)

    def is_halted(self, seconds: float = 0) -> bool:
        assert self.process.stdout
        if self._running and select.select([self.process.stdout], [], [], seconds)[0]:
            self._receive(4)
            self._running = False
        return not self._running

    def _access(self, command: bytes, address: int) -> None:
        """pyOCD fills one page's buffer while the flash algorithm writes another: wait for that."""
        if not self.is_halted(10):
            raise exceptions.TransferTimeoutError("the emulated bus answers only a halted core")
        self._send(command)
        if self._receive(4) != words(0):
            raise exceptions.TransferFaultError(fault_address=address)

    def _send(self, message: bytes) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # the next read tells why
            self.process.stdin.write(message)
            self.process.stdin.flush()

    def _receive(self, size: int) -> bytes:
        assert self.process.stdout and self.process.stderr
        data = self.process.stdout.read(size)
        if len(data) < size:
            said = self.process.stderr.read(500).decode(errors="replace").strip()
            raise exceptions.ProbeDisconnected(f"the emulated chip ended. {said}".strip())
        return data


class DebugBus:
    """Memory as a debugger sees it."""

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self._control = 0

    def read(self, address: int, size: int) -> bytes:
        if address == _DHCSR:
            # A real poll takes a round trip over USB; this one leaves the host's core to the chip.
            halted = (_S_HALT | _C_HALT) * self.chip.is_halted(0.005)
            return words(self._control & _C_DEBUGEN | _S_REGRDY | halted)
        return self.chip.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        value = int.from_bytes(data[:4], "little")
        if address == _DHCSR:
            self._control = value
            (self.chip.halt if value & _C_HALT else self.chip.run)()
        elif address == _DCRSR and value & _REGISTER_WRITE:
            self.chip.set_register(value & 0x7F, self.chip.read(_DCRDR, 4))
        elif address == _DCRSR:
            self.chip.write(_DCRDR, self.chip.register(value & 0x7F))
        elif address == _AIRCR and value & _SYSTEM_RESET:
            self.reset()
        else:
            self.chip.write(address, data)

    def reset(self) -> None:
        self.chip.reset()
        if not self.chip.read(_DEMCR, 4)[0] & _VC_CORERESET:
            self.chip.run()


class VirtualProbe(DebugProbe):  # type: ignore[misc]
    """Each opening starts a new chip, with empty flash."""

    vendor_name, product_name, unique_id = "Curvebench", "virtual STM32F407", "stm32f407"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    wire_protocol = DebugProbe.Protocol.SWD
    capabilities = frozenset(
        (DebugProbe.Capability.MANAGED_AP_SELECTION, DebugProbe.Capability.MANAGED_DPBANKSEL)
    )
    is_open = False

    @classmethod
    def get_all_connected_probes(
        cls, unique_id: str | None = None, is_explicit: bool = False
    ) -> list["VirtualProbe"]:
        """It shows only to those who ask for its type, never among a host's real probes."""
        return [cls()] if is_explicit else []

    @classmethod
    def get_probe_with_id(cls, unique_id: str, is_explicit: bool = False) -> "VirtualProbe | None":
        return cls() if is_explicit and unique_id == cls.unique_id else None

    def open(self) -> None:
        self._stack = ExitStack()
        self.bus = DebugBus(Chip(self._stack))
        self._ap = {_CSW: _DEVICE_ENABLED, _TAR: 0}
        self._reset_asserted = False
        self.is_open = True

    def close(self) -> None:
        self._stack.close()
        self.is_open = False

    def _needs_nothing(self, *arguments: Any, **keywords: Any) -> None:
        """The wires have no clock to set and no buffer to flush."""

    connect = disconnect = set_clock = flush = write_dp = _needs_nothing

    def reset(self) -> None:
        self.bus.reset()

    def assert_reset(self, asserted: bool) -> None:
        if asserted:
            self.bus.chip.halt()
        elif self._reset_asserted:
            self.bus.reset()
        self._reset_asserted = asserted

    def is_reset_asserted(self) -> bool:
        return self._reset_asserted

    def read_dp(self, addr: int, now: bool = True) -> int | Callable[[], int]:
        return _delivered(_DP_REGISTERS.get(addr, 0), now)

    def read_ap(self, addr: int, now: bool = True) -> int | Callable[[], int]:
        value = self._read_data(1)[0] if addr == _DRW else (self._ap | _AP_CONSTANTS).get(addr, 0)
        return _delivered(value, now)

    def read_ap_multiple(
        self, addr: int, count: int = 1, now: bool = True
    ) -> list[int] | Callable[[], list[int]]:
        return _delivered(self._read_data(count), now)

    def write_ap(self, addr: int, data: int) -> None:
        if addr == _DRW:
            self.write_ap_multiple(addr, [data])
        elif addr in self._ap:
            self._ap[addr] = data | _DEVICE_ENABLED * (addr == _CSW)

    def write_ap_multiple(self, addr: int, values: Sequence[int]) -> None:
        """A byte or a halfword travels in the lanes of its address."""
        address, size = self._advance(len(values))
        self.bus.write(address, words(*values)[address & 3 :][:size])

    def _read_data(self, count: int) -> list[int]:
        address, size = self._advance(count)
        data = bytes(address & 3) + self.bus.read(address, size)
        return list(struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0")))

    def _advance(self, count: int) -> tuple[int, int]:
        address, size = self._ap[_TAR], count << (self._ap[_CSW] & 7)
        self._ap[_TAR] += size
        return address, size


def _delivered(value: _Value, now: bool) -> _Value | Callable[[], _Value]:
    return value if now else lambda: value


class VirtualProbePlugin(Plugin):  # type: ignore[misc]
    name, description = "curvebench", "An emulated STM32F407"

    def load(self) -> type[VirtualProbe]:
        return VirtualProbe
