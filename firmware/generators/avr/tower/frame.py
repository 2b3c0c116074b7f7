"""A stack frame that is longer than the 64 bytes that Y reaches."""

from generators.avr.backend.abi import MAX_DISPLACEMENT, Register, X, Y, advance
from generators.listing import Listing


class Frame:
    """Moves Y so that a place in the frame is in reach. That destroys the carry flag."""

    def __init__(self, out: Listing, position: int) -> None:
        self.out, self.position = out, position

    def reach(self, *offsets: int) -> list[str]:
        if max(offsets) > self.position + MAX_DISPLACEMENT:
            self.move_to(min(offsets))
        elif min(offsets) < self.position:
            self.move_to(max(max(offsets) - MAX_DISPLACEMENT, 0))
        return [f"Y+{offset - self.position}" for offset in offsets]

    def move_to(self, offset: int) -> None:
        advance(self.out, Y, offset - self.position)
        self.position = offset

    def load(self, register: Register, offset: int) -> None:
        self.out.emit("ldd", register, *self.reach(offset))

    def store(self, offset: int, register: Register) -> None:
        self.out.emit("std", *self.reach(offset), register)

    def point_x(self, offset: int) -> None:
        self.out.emit("movw", X.low, Y.low)
        advance(self.out, X, offset - self.position)
