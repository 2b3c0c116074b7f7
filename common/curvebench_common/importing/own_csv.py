"""Reads the result columns, from `curvebench run`, from a server or made by hand."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from typing import get_args

from curvebench_common.errors import suggestion
from curvebench_common.files.table_file import Header, Table, column_key, column_keys, visible
from curvebench_common.importing.collector import Collector, Fields, plain_name
from curvebench_common.importing.dates import Dates
from curvebench_common.importing.numbers import WholeNumbers
from curvebench_common.importing.sheets import checked_width, is_blank
from curvebench_common.importing.wire import USUAL_DEFAULT_BRANCHES
from curvebench_common.results.columns import (
    COLUMNS,
    COVERAGE_COLUMNS,
    SCOPE_COLUMNS,
    TRACKING_COLUMNS,
    unguarded,
)
from curvebench_common.results.leaks import TimingBasis
from curvebench_common.results.measurements import Coverage, Method, Status, Timing

FIGURES = COLUMNS[COLUMNS.index("cycles") : COLUMNS.index("timing")]

_READ = (
    *COLUMNS,
    "expect_timing",
    "source",
    "branch",
    *COVERAGE_COLUMNS,
    *TRACKING_COLUMNS,
    *SCOPE_COLUMNS,
)
_NUMBERS = (
    *FIGURES,
    "vectors_skipped",
    "secret_stack_bytes",
    "secret_register_bytes",
    "timed_bytes",
)
_SERVERS_OWN = column_keys(
    ["run", "series", "entry", "overlay", "notice", "cycles_per_byte", "fails_on", "findings"]
)
_NAMES = ("project", "target", "operation", "strategy", "source", "branch")
_CHOICES = {
    "method": Method,
    "status": Status,
    "timing": Timing,
    "expect_timing": Timing,
    "coverage": Coverage,
    "timing_basis": TimingBasis,
}
_NOTHING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
_HASH_AS_NUMBER = re.compile(r"\d([.,]\d+)?E[+-]\d+|\d{1,3}(,\d{3}){2,}", re.I)


def is_header(header: Header) -> bool:
    return "operation" in header.keys and any(column_key(name) in header.keys for name in FIGURES)


def read_own_csv(table: Table, header: Header, found: Collector) -> None:
    positions = header.positions(table.path, _READ)
    for index, key in enumerate(header.keys):
        if key and index not in positions.values() and key not in _SERVERS_OWN:
            found.note(f"skipped the unknown column '{header.cells[index]}'")
    rows = list(_rows(table, header, found))
    readers = _cell_readers([cells for _, cells in rows], positions, header.delimiter)
    projects: dict[object, str] = {}
    for place, cells in rows:
        fields: Fields = {}
        for name, index in positions.items():
            try:
                if (value := readers[name](cells[index])) is not None:
                    fields[name] = value
            except ValueError as error:
                raise found.error(f"{place}, column '{name}'", error) from None
        if "operation" not in fields:
            raise found.error(place, "it names no operation. Name one, or delete the row.")
        if "status" not in fields and not any(name in fields for name in FIGURES):
            raise found.error(place, "it has no figure and no status. Add one, or delete the row.")
        if project := fields.pop("project", None):
            projects.setdefault(project, place)
        if len(projects) > 1:
            other, where = next(iter(projects.items()))
            raise found.error(
                place,
                f"it is of the project '{project}', but {where} is of '{other}'. "
                "Import one project at a time: results.csv?project=NAME gives one.",
            )
        _add(place, fields, found)
    found.reverse_if_newest_first()


def _add(place: str, fields: Fields, found: Collector) -> None:
    commit = found.commit(str(fields.pop("commit", "")))
    if isinstance(time := fields.pop("committed_at", None), datetime):
        commit.committed_at = commit.committed_at or time
    if branch := str(fields.pop("branch", "")):
        if commit.branch not in (None, branch):
            found.note("a commit on several branches is filed under main, master or the first")
        if commit.branch is None or branch in USUAL_DEFAULT_BRANCHES:
            commit.branch = branch
    method, source = fields.pop("method", "imported"), fields.get("source")
    if method in ("board", "virtual-board"):
        source = source or fields.get("runner")
    # What was imported before keeps its source, so that a second round trip changes nothing.
    parts = [source] if method == "imported" else [method, source]
    fields["source"] = " ".join(str(part) for part in parts if part) or "csv"
    found.add(place, commit, fields)


def _rows(table: Table, header: Header, found: Collector) -> Iterator[tuple[str, list[str]]]:
    column = header.keys.index("operation")
    for number, cells in table.rows_under(header):
        if is_blank(cells):
            continue
        # As in files that were joined with `cat`.
        if len(cells) > column and column_key(cells[column]) == "operation":
            if column_keys(cells) == header.keys:
                continue
            raise found.error(f"row {number}", "another header begins. Import each table alone.")
        yield f"row {number}", checked_width(table, header, number, cells)


def _cell_readers(
    rows: list[list[str]], positions: dict[str, int], delimiter: str
) -> dict[str, Callable[[str], object]]:
    """Each returns None for an empty cell. Most values come many times, and are read once."""

    def cells(*names: str) -> Iterator[str]:
        return (row[positions[name]] for name in names if name in positions for row in rows)

    values: dict[str, Callable[[str], object]] = {
        **dict.fromkeys(_NUMBERS, WholeNumbers(cells(*_NUMBERS), delimiter).read),
        **{name: partial(_choice, get_args(kind)) for name, kind in _CHOICES.items()},
        "committed_at": Dates(cells("committed_at")).read,
        "commit": _commit,
    }
    readers = {name: partial(_unless_empty, read) for name, read in values.items()}
    return {
        name: cache(readers.get(name) or (_name if name in _NAMES else _text)) for name in positions
    }


def _unless_empty(read: Callable[[str], object], cell: str) -> object:
    return None if visible(cell).lower() in _NOTHING else read(cell)


def _text(cell: str) -> str | None:
    return unguarded(cell.strip()) or None


def _name(cell: str) -> str | None:
    return _text(plain_name(cell))


def _commit(cell: str) -> str | None:
    if _HASH_AS_NUMBER.fullmatch(cell.strip()):
        raise ValueError(
            f"a spreadsheet has turned the hash into the number {cell!r}. "
            "Format the column as text, and enter it again."
        )
    return _name(cell)


def _choice(choices: tuple[str, ...], cell: str) -> str:
    for choice in choices:
        if column_key(choice) == column_key(cell):
            return choice
    raise ValueError(f"{cell[:40]!r} is unknown. {suggestion(cell, choices)}")
