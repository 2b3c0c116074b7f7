"""A program with its inputs and limits: all that a runner needs, with no compiler or source."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from curvebench_common.images.elf import Program, read_program
from curvebench_common.images.plan import Plan


@dataclass(frozen=True)
class Image:
    target: str
    elf: bytes
    plan: Plan
    max_cycles: int

    @cached_property
    def program(self) -> Program:
        return read_program(self.elf)

    @cached_property
    def program_digest(self) -> str:
        return self.program.digest

    def remember_program_digest(self, digest: str) -> None:
        """Take it from a cache, so that an image which is not run again need not be read."""
        vars(self)["program_digest"] = digest

    @cached_property
    def digest(self) -> str:
        """Equal for two images exactly when a runner must find the same for both."""
        parts = (self.target, self.program_digest, self.plan.model_dump_json(), self.max_cycles)
        return hashlib.sha256(repr(parts).encode()).hexdigest()
