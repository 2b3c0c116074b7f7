"""The one interface behind which simulators and boards execute an image.

A runner knows nothing of operations or right answers. It fills the harness's buffer area, calls
`cb_operation`, counting, and hands the area back. If the image has a `cb_setup`, that runs first,
while the area holds other contents: the operation's own are not yet on the chip.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from curvebench_common.chips.targets import Target
from curvebench_common.images.elf import Program
from curvebench_common.results.leaks import Declassify
from curvebench_common.results.measurements import Method
from curvebench_worker.runners.findings import Findings, Tracked


class BenchFault(Exception):
    """The bench failed, not the firmware. It is never stored as a result."""


@dataclass(frozen=True)
class Secret:
    """Bytes of the buffer area that are secret, and the input that they belong to."""

    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class Call:
    buffers: bytes
    """What the area at the symbol `cb_buffers` holds before the call."""
    arguments: tuple[int, ...]
    """Words as `images.calling` lays them out, for `cb_setup` and `cb_operation` alike.

    Those past the eighth also lie at the start of the buffers, where a board finds them.
    """
    max_cycles: int
    profile: bool = False
    setup_buffers: bytes = b""
    """What the area holds while `cb_setup` runs, filled up with zeros. It must leave them alone."""
    secrets: tuple[Secret, ...] = ()
    returns_value: bool = False
    """Whether the function returns anything, which is then no secret left in a register."""


@dataclass(frozen=True)
class Fault:
    """Why the firmware didn't return properly."""

    status: Literal["crash", "timeout", "too-big"]
    """An image that links can still be too big for a board, beside its bootloader."""
    cause: str
    """A phrase such as `invalid opcode 0xffff`."""
    address: int | None = None
    """The byte address of the instruction at fault, if the runner can tell."""


@dataclass(frozen=True)
class Hazard:
    """An instruction that may go wrong on the chip, where a simulator can't tell if it does."""

    cause: str
    address: int


@dataclass(frozen=True)
class Frame:
    """A function at one place in the call tree. Parents come before their children."""

    address: int
    parent: int | None
    calls: int
    self_cycles: int


@dataclass(frozen=True)
class Outcome:
    """What a call did. What a runner can't see is None."""

    buffers: bytes
    returned: int
    """The return value, taken as a C `int`."""
    cycles: int
    instructions: int | None = None
    stack: bytes | None = None
    """What lies, after the return, between the deepest stack pointer and the one at entry."""
    heap_bytes: int | None = None
    trace: int | None = None
    """A hash of every instruction address, data address and condition outcome, in order.

    It covers the set-up too.
    """
    profile: tuple[Frame, ...] = ()
    instruction_costs: bytes = b""
    """With a profile: a `results.instructions.COST_ROW` for each instruction that ran."""
    hazard: Hazard | None = None


class Tracker(Protocol):
    """Follows the secrets through calls that are known to return."""

    def track(self, call: Call) -> Tracked: ...

    def findings(self) -> Findings:
        """Return what all calls so far have shown."""


class Session(Protocol):
    """A loaded image. Every call starts from the same machine state."""

    def call(self, call: Call) -> Outcome | Fault: ...

    def first_difference(
        self, first: Call, second: Call
    ) -> tuple[Literal["branch", "address", "condition"], int] | None:
        """Return how and at which instruction two calls first part, if the runner can see it."""

    def tracker(self, declassify: Sequence[Declassify]) -> Tracker | None:
        """Return the session's tracker, if the runner has one. Ask only once."""


class Runner(Protocol):
    @property
    def target(self) -> Target: ...

    @property
    def name(self) -> str:
        """What the `runner` column shows, such as `simavr 1.6`."""

    @property
    def method(self) -> Method: ...

    @property
    def fingerprint(self) -> str:
        """Changes whenever the same image could give another outcome."""

    def load(self, program: Program) -> AbstractContextManager[Session]: ...
