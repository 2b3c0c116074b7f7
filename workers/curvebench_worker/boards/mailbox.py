"""The request and reply of firmware/harness/shared/board.h, and what carries them."""

import secrets
import struct
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Protocol

from intelhex import IntelHex

from curvebench_common.chips.targets import Target
from curvebench_common.images.calling import MAILBOX_WORDS
from curvebench_common.images.elf import Program
from curvebench_worker.boards.waiting import Waiting
from curvebench_worker.runners.interface import BenchFault, Fault

TICK_CYCLES = 1 << 16
CHECK_PERIOD = 251
SILENCE = "no return, and no word from the board's own time limit"


class Ending(IntEnum):
    RETURNED = 0
    EXPIRED = 1
    STACK_OVERFLOWED = 2


class Lost(Fault):
    """The board fell silent or strayed during a call, which a failing bench can also cause."""


class Unrepeatable(BenchFault):
    """A request that resumes went astray. It may have run, so its set-up must come again."""


@dataclass(frozen=True)
class Request:
    resumes: bool
    """Whether memory stays as the last call left it, which was the set-up function."""
    function: int
    """As the chip's own pointers have it."""
    arguments: tuple[int, ...]
    tick_limit: int
    buffers: bytes
    nonce: int = field(default_factory=lambda: secrets.randbits(31))

    @property
    def accepted(self) -> bytes:
        """How the mailbox begins once the board is about to make the call."""
        return (self.nonce + 1).to_bytes(4, "little")

    @property
    def answered(self) -> bytes:
        return (self.nonce + 2).to_bytes(4, "little")


@dataclass(frozen=True)
class Reply:
    ticks: int
    count: int
    stopped_at: int
    ending: int
    returned: int
    heap_bytes: int
    buffers: bytes


class Mailbox:
    def __init__(self, target: Target) -> None:
        self.word_bytes = 4 if target.architecture == "cortex-m4" else 2
        signed, word = ("i", "I") if self.word_bytes == 4 else ("h", "H")
        self._request = struct.Struct(f"<3I2HI{MAILBOX_WORDS}{word}")
        self._reply = struct.Struct(f"<4x4I{word}{signed}{word}")
        self.size = self._request.size
        self.address = target.ram.end - self.size
        self.free_ram_end = self.address - 24 * self.word_bytes

    def pack(self, request: Request) -> bytes:
        arguments = [argument % (1 << 8 * self.word_bytes) for argument in request.arguments]
        arguments += [0] * (MAILBOX_WORDS - len(arguments))
        further = len(arguments) - MAILBOX_WORDS
        head = (request.nonce, request.tick_limit, 0, request.resumes, further, request.function)
        return self._request.pack(*head, *arguments[:MAILBOX_WORDS])

    def unpack(self, data: bytes, buffers: bytes) -> Reply:
        limit, left, count, stopped_at, ending, returned, heap = self._reply.unpack_from(data)
        return Reply(limit - left, count, stopped_at, ending, returned, heap, buffers)


class Link(Protocol):
    def exchange(self, request: Request, seconds: float) -> Reply | Fault:
        """Raise BenchFault if the board doesn't accept the request. `seconds` is for the call."""


class Tool(Protocol):
    """How one board is flashed and spoken to."""

    @property
    def slowest_hz(self) -> float:
        """The fewest cycles that a working board gets through in a second."""

    @property
    def bootloader_bytes(self) -> int: ...

    def connect(
        self, program: Program, waiting: Waiting, probably_flashed: bool
    ) -> AbstractContextManager[Link]:
        """Make sure that flash holds the program, read it back, and start it from reset."""


def write_hex(program: Program, path: Path) -> None:
    """Tools get checked segments as Intel HEX, never an ELF file of someone else's making."""
    contents = IntelHex()
    for address, data in program.segments:
        contents.puts(address, data)
    contents.write_hex_file(str(path))
