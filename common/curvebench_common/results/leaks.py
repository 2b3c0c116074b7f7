"""What following the secrets through an image finds, and what its author has declared public.

No source line is stored, because a new comment moves lines without changing the image. Give an
address to `curvebench_common.images.source_lines` with the ELF file of the build at hand.
"""

import re
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

TimingBasis = Literal["tracked", "sampled"]
"""`tracked` holds for every secret. `sampled` only compared the runs of a few secrets."""
PlaceKind = Literal["branch", "address", "condition", "division", "unknown"]
Wiped = Literal["stack", "registers"]

RANDOM_BYTES = "random bytes"
"""The source of a secret that came from the harness's generator."""
MARKED_SECRET = "marked secret"
"""The source of a secret that the code itself marked with CB_SECRET."""

_KINDS: dict[PlaceKind, str] = {
    "branch": "a branch depends on",
    "address": "an address depends on",
    "condition": "a conditional instruction depends on",
    "division": "a division's time depends on",
    "unknown": "an instruction that the tracker doesn't know may use",
}
_COMPILERS_SUFFIX = re.compile(r"(\.(constprop|isra|part|cold|lto_priv|llvm|\d+))+$")


def source_name(function: str) -> str:
    """Return a function's name without what the compiler adds to its copies, such as `.isra.0`."""
    return _COMPILERS_SUFFIX.sub("", function)


class Caller(BaseModel):
    function: str
    address: int
    """Of its call instruction."""


class Place(BaseModel):
    """An instruction whose behaviour depends on a secret, reached by one chain of functions."""

    kind: PlaceKind
    address: int
    function: str
    callers: list[Caller] = []
    """The call stack when it was first reached, innermost first."""
    call_stacks: int = 1
    """How many call stacks through these same functions brought a secret here."""
    sources: list[str]
    """The inputs that the secret came from."""
    timing: Literal["constant-cycles", "leaks"]
    """The best verdict that an image with this place can have, unless the place is declared."""
    declared: bool = False
    """Whether the manifest frees it. It then has no say in the verdict."""
    both_ways: bool | None = None
    """Of a branch: whether it was seen to go more than one way."""
    spread: int | None = None
    """By how many cycles its ways or times were seen to differ.

    For a branch whose ways were never seen to join, it is the spread of the whole operation.
    """

    @property
    def key(self) -> tuple[str, ...]:
        """What edits elsewhere leave alone. Several places of one function may share it."""
        functions = (self.function, *(caller.function for caller in self.callers))
        return (self.kind, *map(source_name, functions))

    def describe(self) -> str:
        """Say what happens here, without saying where."""
        text = f"{_KINDS[self.kind]} {' and '.join(self.sources)}"
        if self.spread:
            return f"{text}, with a spread of {self.spread:,} cycle{'s' * (self.spread > 1)}"
        if self.kind == "branch" and self.timing == "constant-cycles":
            return f"{text}; both ways took the same cycles"
        if self.both_ways is False:
            return f"{text}; no input tried took its other way"
        return text

    def covers(self, other: "Place") -> bool:
        """Whether `other`, of a later build, can be this place and is no worse."""
        return (
            self.key == other.key
            and set(other.sources) <= set(self.sources)
            and other.call_stacks <= self.call_stacks
            and (self.timing == "leaks" or other.timing == "constant-cycles")
            and (other.declared or not self.declared)
        )


def new_places(before: Sequence[Place], after: Sequence[Place]) -> list[Place]:
    """Return the places of `after` that `before` doesn't account for. Each accounts for one.

    Where a function has gained a place just like its others, the last of them is returned.
    """
    left: dict[tuple[str, ...], list[Place]] = {}
    for place in sorted(before, key=_weight):
        left.setdefault(place.key, []).append(place)
    new = []
    for place in after:
        candidates = left.get(place.key, [])
        if match := next((old for old in candidates if old.covers(place)), None):
            candidates.remove(match)
        else:
            new.append(place)
    return new


def _weight(place: Place) -> tuple[bool, bool, int, int]:
    return not place.declared, place.timing == "leaks", len(place.sources), place.call_stacks


class Declassify(BaseModel):
    """What one function may reveal, by a strategy's `declassify`. Arguments count from 1."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    function: str = Field(pattern=r"^[A-Za-z_$][\w$.]*$", max_length=200)
    operation: str | None = Field(default=None, max_length=100)
    """The only one of the strategy's operations in which it holds."""
    result: bool = False
    """The `int` that it returns."""
    argument: int | None = Field(default=None, ge=1, le=4)
    """This argument on entry, or with `bytes`, the memory that it points to."""
    output: int | None = Field(default=None, ge=1, le=4)
    """The `bytes` that this argument points to, once the function has returned."""
    bytes: int | None = Field(default=None, ge=1, le=1 << 20)
    branches: int | None = Field(default=None, ge=1, le=1000)
    """Its branches on a secret, provided that it has no more than this many."""
    addresses: int | None = Field(default=None, ge=1, le=1000)
    """Likewise, its loads and stores at a secret address."""

    @model_validator(mode="after")
    def _frees_one_thing(self) -> Self:
        chosen = (self.result, self.argument, self.output, self.branches, self.addresses)
        if sum(map(bool, chosen)) != 1:
            raise ValueError("needs exactly one of result, argument, output, branches, addresses")
        if self.output and not self.bytes:
            raise ValueError("needs bytes, to say how much of the output is public")
        if self.bytes and not (self.argument or self.output):
            raise ValueError("has bytes, which goes only with argument or output")
        return self

    @property
    def what(self) -> str:
        if self.result:
            return "its result"
        if self.output:
            return f"{self.bytes} bytes at argument {self.output}, on return"
        if self.argument:
            return f"{self.bytes} bytes at " * bool(self.bytes) + f"argument {self.argument}"
        if self.branches:
            return f"{self.branches} branch{'es' * (self.branches > 1)}"
        return f"{self.addresses} address{'es' * (self.addresses != 1)}"


class Declaration(BaseModel):
    """Something that the author has declared public, as a tracked run met it."""

    origin: Literal["source", "manifest"]
    function: str
    what: str
    """A phrase such as `32 bytes` or `its result`."""
    address: int | None = None
    """Of the call of CB_DECLASSIFY."""
    callers: list[Caller] = []
    """The call stack when it was first reached, innermost first."""
    call_stacks: int = 1
    """How many call stacks through these same functions reached it."""
    used: bool = True
    """Whether it freed anything. One in the manifest may name a function that was inlined."""

    @property
    def key(self) -> tuple[str, ...]:
        """What edits elsewhere leave alone. Several declarations of one function may share it."""
        functions = (self.function, *(caller.function for caller in self.callers))
        return self.origin, self.what, *map(source_name, functions)

    def describe(self) -> str:
        caller = f" for {self.callers[0].function}" if self.callers else ""
        unused = "" if self.used else "; it freed nothing"
        return (
            f"{self.function} reveals {self.what}{caller} (declared in the {self.origin}{unused})"
        )

    def covers(self, other: "Declaration") -> bool:
        """Whether `other`, of a later build, can be this one and frees no more."""
        frees_no_more = other.call_stacks <= self.call_stacks and (self.used or not other.used)
        return self.key == other.key and frees_no_more


def new_declarations(
    before: Sequence[Declaration], after: Sequence[Declaration]
) -> list[Declaration]:
    """Return the declarations of `after` that `before` doesn't account for.

    A further call of a declared function is new too, since it reveals a further value.
    """
    left = sorted(before, key=lambda declaration: (declaration.used, declaration.call_stacks))
    new = []
    for declaration in after:
        if match := next((old for old in left if old.covers(declaration)), None):
            left.remove(match)
        else:
            new.append(declaration)
    return new


class Residue(BaseModel):
    """What depends on a secret when the operation has returned: the most that any call left."""

    stack_bytes: int = 0
    register_bytes: int = 0
    stack_ranges: list[tuple[int, int]] = []
    """Each has its distance below the stack pointer at entry and its length, nearest first."""
    registers: list[str] = []
    sources: list[str] = []

    def describe(self) -> str:
        if not (self.stack_bytes or self.register_bytes):
            return "no secret is left on the stack or in registers"
        names = f" ({', '.join(self.registers)})" if self.registers else ""
        return (
            f"secret bytes left: {self.stack_bytes:,} on the stack, "
            f"{self.register_bytes:,} in registers{names}"
        )
