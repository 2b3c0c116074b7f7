from datetime import datetime

from pydantic import BaseModel, Field

from curvebench_common.results.judging import Topic
from curvebench_common.results.leaks import Declaration, Place, Residue, TimingBasis, Wiped
from curvebench_common.results.measurements import (
    Budget,
    Coverage,
    Divergence,
    Method,
    ProfileNode,
    Status,
    SymbolSize,
    Timing,
    VectorResult,
)
from curvebench_common.results.scope import TimedLength
from curvebench_server.server import MAX_ID

_PATTERNS = "Shell-style patterns; repeat it for several."


class ResultFilter(BaseModel):
    """Without `run`, the newest entry of each commit and series."""

    project: str | None = None
    commit: list[str] = Field([], max_length=100, description="Hashes, short ones or branches.")
    branch: str | None = Field(None, description="This tip and all its ancestors.")
    at: str | None = Field(
        None,
        description="A branch or commit. Gives one row for each series: its result there, or else "
        "at its nearest measured ancestor.",
    )
    run: int | None = Field(None, ge=1, le=MAX_ID)
    target: list[str] = Field([], max_length=100, description=_PATTERNS)
    operation: list[str] = Field([], max_length=100, description=_PATTERNS)
    strategy: list[str] = Field([], max_length=100, description=_PATTERNS)
    method: list[Method] = []
    status: list[Status] = []
    timing: list[Timing] = []


class ResultPage(ResultFilter):
    limit: int = Field(10_000, ge=1, le=50_000)
    offset: int = Field(0, ge=0, le=MAX_ID)


class ResultRow(BaseModel):
    """An entry, under the names that the CSV has too."""

    project: str
    commit: str
    committed_at: datetime
    target: str
    method: Method
    runner: str | None
    toolchain: str
    operation: str
    strategy: str
    status: Status | None = Field(description="Null only where an imported file didn't say.")
    detail: str
    cycles: int | None
    cycles_min: int | None
    cycles_max: int | None
    instructions: int | None
    flash_bytes: int | None
    ram_bytes: int | None
    stack_bytes: int | None
    heap_bytes: int | None
    vectors_passed: int | None
    vectors_total: int | None
    timing: Timing | None
    timing_detail: str = Field(description="The worst place that depends on a secret.")
    expect_timing: Timing | None = Field(description="The worst verdict that still passes.")
    source: str = Field(description="The board's name, or where imported figures came from.")
    run: int
    series: int
    entry: int
    branch: str = Field(
        description="The branch whose first parents lead to the commit: the default one, or else "
        "the first by name, or `(no branch)`. Empty if an imported file didn't say."
    )
    vectors_skipped: int | None = Field(
        description="How many were left out, on top of `vectors_total`. Null if that is unknown."
    )
    coverage: Coverage | None = Field(
        description="`full`: every vector ran. `with-simulator`: a board left out some, which a "
        "simulator has passed on this image. `partial`: some inputs were left out."
    )
    timing_basis: TimingBasis | None = Field(
        description="`tracked`: secrets were followed through the code. `sampled`: only the runs "
        "of a few secrets were compared, as on a board or by an earlier release."
    )
    secret_stack_bytes: int | None = Field(description="Left behind at the return, if tracked.")
    secret_register_bytes: int | None
    overlay: str = Field(description="The digest of what was laid over the commit, or empty.")
    timed_bytes: int | None = Field(description="The named length that `cycles` stands for.")
    timed_lengths: str | None = Field(description="The cycles at each named length, in words.")
    waived: str | None = Field(description="The vectors that the manifest leaves out, and why.")
    cycles_per_byte: float | None
    fails_on: Topic | None = Field(description="The gravest of the findings. Null if it passes.")
    findings: str = Field(description="Why it doesn't pass.")


class LocatedDivergence(Divergence):
    source_line: str | None


class EntryDetail(ResultRow):
    """The lists and the log are empty where there are none, or they have been pruned."""

    description: str
    budget: Budget | None
    thorough: bool
    stack_wiped: bool | None
    divergence: LocatedDivergence | None
    expect_wiped: list[Wiped]
    places: list[Place]
    places_omitted: int
    declarations: list[Declaration]
    residue: Residue | None
    secret_spread: int | None
    lengths: list[TimedLength]
    waivers: dict[str, str]
    source_lines: dict[int, str] = Field(
        description="By address, of the places, their callers and the declarations."
    )
    profile: list[ProfileNode]
    symbols: list[SymbolSize]
    vectors: list[VectorResult]
    log: str
    has_elf: bool
