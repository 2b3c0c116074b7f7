"""The result columns, which CSV and JSON share wherever they are written."""

import re
from collections.abc import Iterable

COLUMNS = (
    "project",
    "commit",
    "committed_at",
    "target",
    "method",
    "runner",
    "toolchain",
    "operation",
    "strategy",
    "status",
    "detail",
    "cycles",
    "cycles_min",
    "cycles_max",
    "instructions",
    "flash_bytes",
    "ram_bytes",
    "stack_bytes",
    "heap_bytes",
    "vectors_passed",
    "vectors_total",
    "timing",
    "timing_detail",
)

COVERAGE_COLUMNS = ("vectors_skipped", "coverage")

TRACKING_COLUMNS = ("timing_basis", "secret_stack_bytes", "secret_register_bytes")

SCOPE_COLUMNS = ("timed_bytes", "timed_lengths", "waived")

LAST_COLUMNS = (
    *COVERAGE_COLUMNS,
    *TRACKING_COLUMNS,
    "overlay",
    *SCOPE_COLUMNS,
    "cycles_per_byte",
    "fails_on",
    "findings",
)
"""These come after a server's own columns, so that no other changes its place."""

# Text that looks guarded already is guarded again, or a reader couldn't tell the two apart.
_FORMULA = re.compile(r"'* *[=+\-@\t\r\n]")


def spreadsheet_safe(cells: Iterable[object]) -> list[object]:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    return [
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells
    ]


def unguarded(cell: str) -> str:
    """Undo `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
