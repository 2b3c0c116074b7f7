"""What `curvebench import` and the server say to each other."""

from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from curvebench_common.results.leaks import TimingBasis
from curvebench_common.results.measurements import Coverage, Status, Timing

MAX_ENTRIES = 200_000
MAX_COMMITS = 5_000
"""An import's last step is one transaction, for which all other writes wait on SQLite."""

MAX_BODY_BYTES = 128 << 20
USUAL_DEFAULT_BRANCHES = ("main", "master")
YEARS = range(1970, 2200)

_MAX_SERIES_BYTES = 2_000
"""PostgreSQL limits the size of a key."""

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Text = Annotated[str, Field(max_length=10_000)]
Figure = Annotated[int, Field(ge=0, lt=2**63)] | None
Count = Annotated[int, Field(ge=0, lt=2**31)] | None

SERIES_FIELDS = ("target", "operation", "strategy", "source")


class ImportedEntry(BaseModel, extra="forbid"):
    """The result columns that a file may give."""

    target: Name
    operation: Name
    strategy: Name
    source: Name = Field(description="Keeps figures apart that were taken in different ways.")
    runner: Text = ""
    toolchain: Text = ""
    status: Status | None = None
    detail: Text = ""
    cycles: Figure = None
    cycles_min: Figure = None
    cycles_max: Figure = None
    instructions: Figure = None
    flash_bytes: Figure = None
    ram_bytes: Figure = None
    stack_bytes: Figure = None
    heap_bytes: Figure = None
    vectors_passed: Count = None
    vectors_total: Count = None
    timing: Timing | None = None
    timing_detail: Text = ""
    expect_timing: Timing | None = None
    vectors_skipped: Count = None
    coverage: Coverage | None = None
    timing_basis: TimingBasis | None = None
    secret_stack_bytes: Figure = None
    secret_register_bytes: Figure = None
    timed_bytes: Figure = None
    timed_lengths: Text | None = None
    waived: Text | None = None

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        cycles = [n for n in (self.cycles_min, self.cycles, self.cycles_max) if n is not None]
        if cycles != sorted(cycles):
            raise ValueError("the cycles don't lie between their minimum and their maximum")
        names = self.target + self.operation + self.strategy + self.source
        if len(names.encode()) > _MAX_SERIES_BYTES:
            raise ValueError(f"the names take more than {_MAX_SERIES_BYTES:,} bytes together")
        return self


class ImportedCommit(BaseModel, extra="forbid"):
    name: Name = Field(description="A hash, a branch that the server knows, or any label.")
    committed_at: AwareDatetime | None = Field(None, description="By default, now.")
    branch: Name | None = Field(
        None, description="Of a commit that git doesn't have. By default, the main one."
    )
    author: Text = ""
    subject: Text = ""
    entries: list[ImportedEntry] = Field(min_length=1)


class NewImport(BaseModel, extra="forbid"):
    project: str = Field(description="An admin's import adds it, if it doesn't exist.")
    file: Name = Field(description="Shown with the runs.")
    commits: list[ImportedCommit] = Field(
        min_length=1, max_length=MAX_COMMITS, description="Oldest first."
    )


class ImportOutcome(BaseModel):
    new_project: bool
    added: int
    superseded: int = Field(description="How many of those take the place of other figures.")
    known: int = Field(description="Entries that were there already.")
    commits: list[str] = Field(description="Those that got entries.")
