"""Writes results to standard output, and what went wrong to standard error."""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Sequence

from curvebench.local.suite import Entry
from curvebench.output.findings import Row, problems_of, remarks_on
from curvebench_common.files.text_table import print_table, printable
from curvebench_common.manifest import Recipe
from curvebench_common.results.columns import COLUMNS, LAST_COLUMNS, spreadsheet_safe
from curvebench_common.results.measurements import tried_everything

_LOG_LINES = 40
_NAMES_SHOWN = 3
_FROM_THOROUGH_RUN = (
    "\n  An earlier run with --thorough found this in the same image. It stands until the image "
    "changes, or passes with --thorough."
)
_TABLE_COLUMNS = {
    "target": "target",
    "operation": "operation",
    "strategy": "strategy",
    "status": "status",
    "cycles": "cycles",
    "cycles_per_byte": "per byte",
    "instructions": "instructions",
    "flash_bytes": "flash B",
    "ram_bytes": "RAM B",
    "stack_bytes": "stack B",
    "heap_bytes": "heap B",
    "vectors": "vectors",
    "timing": "timing",
    "secret_stack_bytes": "left: stack B",
    "secret_register_bytes": "regs B",
    "method": "method",
}


def print_csv(rows: Sequence[Row]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(rows[0] if rows else (*COLUMNS, *LAST_COLUMNS))
    writer.writerows(spreadsheet_safe(row.values()) for row in rows)


def print_json(rows: Sequence[Row]) -> None:
    print(json.dumps(rows, indent=2))


def print_results_table(rows: Sequence[Row]) -> None:
    columns = dict(_TABLE_COLUMNS)
    for rare in ("cycles_per_byte", "heap_bytes"):
        if not any(row[rare] for row in rows):
            del columns[rare]
    if all(row["secret_stack_bytes"] is None for row in rows):
        del columns["secret_stack_bytes"], columns["secret_register_bytes"]
    cells = [
        row | {"vectors": _vectors(row), "status": row["status"] or "no verdict"} for row in rows
    ]
    print_table(list(columns.values()), [[row[key] for key in columns] for row in cells])


def _vectors(row: Row) -> str | None:
    passed, ran, skipped = (row[f"vectors_{name}"] for name in ("passed", "total", "skipped"))
    if isinstance(ran, int) and isinstance(skipped, int) and skipped:
        return f"{passed}/{ran} of {ran + skipped}"
    return f"{passed}/{ran}" if ran else None


def print_problems(entries: Sequence[Entry]) -> int:
    """Say each cause once, however many images share it, and return how many don't pass."""
    sufferers: dict[str, list[Entry]] = defaultdict(list)
    failing = 0
    for entry in entries:
        problems = problems_of(entry)
        failing += bool(problems)
        for problem in (*problems, *remarks_on(entry)):
            sufferers[problem + _FROM_THOROUGH_RUN * entry.from_thorough_run].append(entry)
    for problem, group in sufferers.items():
        note(f"\n{_names(group)}\n  {problem}")
        if group[0].build.failure == "build-error":
            lines = group[0].build.log.splitlines()
            start = next((i for i, line in enumerate(lines) if "error" in line), 0)
            start = max(0, min(start - 3, len(lines) - _LOG_LINES))
            for line in lines[start : start + _LOG_LINES]:
                note(f"  | {line}")
    return failing


def print_bench_faults(entries: Sequence[Entry]) -> int:
    """Say what this machine could not build or run, and return how many images that is."""
    sufferers: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.bench_fault:
            sufferers[entry.bench_fault].append(entry)
    for cause, group in sufferers.items():
        note(f"\n{_names(group)}\n  not measured: {cause}")
    if count := sum(map(len, sufferers.values())):
        note(f"\nThis machine could not measure {count} of {len(entries)}, so they are not judged.")
    return count


def _names(entries: Sequence[Entry]) -> str:
    names = [f"{e.build.target} {e.build.operation} {e.build.strategy}" for e in entries]
    more = f"; and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return "; ".join(names[:_NAMES_SHOWN]) + more


def note_total(entries: Sequence[Entry], failing: int, unmeasured: int) -> int:
    """Say how many pass, or that a quick run can't tell, and return the exit status."""
    results = [entry.result for entry in entries if entry.result]
    partial = [result for result in results if not tried_everything(result.coverage)]
    if not partial:
        note(
            f"\n{len(entries) - failing - unmeasured} of {len(entries)} pass. `timing` holds for "
            "the public inputs tried, and says nothing about power."
        )
        return 1 if failing else 3 if unmeasured else 0
    ran = sum(result.vectors_total for result in partial)
    planned = ran + sum(result.vectors_skipped or 0 for result in partial)
    so_far = f"{failing} failed even so" if failing else "Nothing has failed so far"
    note(
        f"\nNo verdict: {len(partial)} of {len(entries)} images ran only {ran:,} of their "
        f"{planned:,} vectors. {so_far}. Run without --quick to know which pass."
    )
    return 1 if failing else 3


def note_unchecked_budgets(recipes: Sequence[Recipe], entries: Sequence[Entry]) -> None:
    unchecked = (
        (recipe.budget_toolchain, entry.build.toolchain)
        for recipe, entry in zip(recipes, entries, strict=True)
        if recipe.budget and not entry.build.budget
    )
    for wanted, used in dict.fromkeys(unchecked):
        note(f"\nThe budgets for {wanted} were not checked, since the compiler here is {used}.")


def note(text: str) -> None:
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)
