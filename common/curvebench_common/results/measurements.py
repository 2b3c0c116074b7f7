"""What building and measuring report. Workers send these to the server as JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from curvebench_common.results.leaks import (
    Declaration,
    Declassify,
    Place,
    Residue,
    TimingBasis,
    Wiped,
)
from curvebench_common.results.scope import Scope, TimedLength

Status = Literal["pass", "wrong", "crash", "timeout", "too-big", "build-error"]
Method = Literal["simulated", "modelled", "board", "virtual-board", "imported"]
Timing = Literal["constant", "constant-cycles", "leaks", "public"]
Coverage = Literal["full", "with-simulator", "partial"]
"""`with-simulator` is a board's result that left out vectors, all of which a simulator passed."""

_TIMING_RANK: dict[Timing, int] = {"public": 0, "constant": 0, "constant-cycles": 1, "leaks": 2}
_DIVERGENCES = {
    "branch": "a branch",
    "address": "an address",
    "condition": "a conditional instruction or a division",
}


def timing_is_worse(timing: Timing, than: Timing) -> bool:
    return _TIMING_RANK[timing] > _TIMING_RANK[than]


def tried_everything(coverage: Coverage | None) -> bool:
    """Whether every vector has run on the image. Only then does `pass` say that it is right.

    None, as of an imported figure, says nothing of the vectors.
    """
    return coverage in ("full", "with-simulator")


class SymbolSize(BaseModel):
    name: str
    flash_bytes: int
    ram_bytes: int


class Budget(BaseModel):
    """Absolute limits that the manifest sets for one image."""

    cycles: int | None = None
    flash_bytes: int | None = None
    ram_bytes: int | None = None
    stack_bytes: int | None = None
    heap_bytes: int | None = None


class Thresholds(BaseModel):
    """By how much a figure may grow from one commit to the next. Simulated ones have no noise."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    cycles_percent: float = Field(default=0.1, ge=0)
    flash_percent: float = Field(default=1, ge=0)
    stack_percent: float = Field(default=1, ge=0)
    ram_percent: float = Field(default=1, ge=0)
    heap_percent: float = Field(default=1, ge=0)


class BuildReport(BaseModel):
    """The build of one target, operation and strategy, whether or not it gave an image."""

    target: str
    operation: str
    strategy: str
    description: str = ""
    toolchain: str
    overlay: str = ""
    """The digest of the overlay that was laid over the commit, if any."""
    expect_timing: Timing
    expect_wiped: list[Wiped] = []
    """Where the manifest demands that the operation leave no secret."""
    declassify: list[Declassify] = []
    """What the manifest declares public."""
    budget: Budget | None = None
    failure: Literal["too-big", "build-error"] | None = None
    detail: str = ""
    log: str = ""
    flash_bytes: int | None = None
    ram_bytes: int | None = None
    symbols: list[SymbolSize] = []


class ProfileNode(BaseModel):
    """A function at one place in the call tree. Parents come before their children."""

    function: str
    parent: int | None
    calls: int
    self_cycles: int


class VectorResult(BaseModel):
    """One case's outcome. Only the first failed ones carry their data, in hex."""

    label: str
    passed: bool
    cycles: int | None = None
    inputs: dict[str, str] | None = None
    expected: str | None = None
    got: str | None = None


class Divergence(BaseModel):
    """The first instruction that behaves differently for two secrets.

    Its source line is not here: a comment moves that without changing the image. Ask
    `curvebench_common.images.source_lines` with the ELF file of the build at hand.
    """

    kind: Literal["branch", "address", "condition"]
    address: int
    function: str
    cases: tuple[str, str]

    def describe(self) -> str:
        return (
            f"{_DIVERGENCES[self.kind]} depends on a secret at {self.address:#x} in {self.function}"
        )


class Measurement(BaseModel):
    """What one runner measured of one image."""

    method: Method
    runner: str
    status: Status
    detail: str = ""
    cycles: int | None = None
    cycles_min: int | None = None
    cycles_max: int | None = None
    instructions: int | None = None
    stack_bytes: int | None = None
    heap_bytes: int | None = None
    stack_wiped: bool | None = None
    """Whether what the call left on the stack was the same for every secret."""
    vectors_passed: int
    vectors_total: int
    """How many it set out to run. A crash or a timeout ends the series early."""
    vectors_skipped: int | None = None
    """How many more the plan has. None means that it may have left out any number."""
    timing: Timing | None = None
    timing_basis: TimingBasis = "sampled"
    places: list[Place] = []
    """Every place that depends on a secret, the worst first. Only a tracked verdict has them."""
    places_omitted: int = 0
    """How many more there are, beyond the most that a result holds."""
    declarations: list[Declaration] = []
    residue: Residue | None = None
    """None unless secrets were tracked."""
    secret_spread: int | None = None
    """The most cycles by which two calls differed that had the same public inputs."""
    divergence: Divergence | None = None
    """What the comparison of runs found, where no place accounts for it."""
    lengths: list[TimedLength] = []
    waivers: dict[str, str] = {}
    vectors: list[VectorResult] = []
    profile: list[ProfileNode] = []
    instruction_costs: str = ""
    """Of the same input as the profile. `results.instructions.unpack_costs` reads it."""

    @property
    def scope(self) -> Scope | None:
        known = self.lengths or self.waivers
        return Scope(lengths=self.lengths, waivers=self.waivers) if known else None

    @property
    def coverage(self) -> Coverage:
        """Only a server can know that a simulator ran what a board left out."""
        return "full" if self.vectors_skipped == 0 else "partial"
