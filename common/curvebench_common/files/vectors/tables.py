"""Reads vectors from a table, as a script, an editor or a spreadsheet saved it."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from curvebench_common.errors import UserError
from curvebench_common.files.table_file import Header, Table, column_key, column_keys, visible
from curvebench_common.files.vectors.records import Record

_SPREADSHEET_ERROR = re.compile(r"#{3,}|#N/A|#[A-Z/0]+[!?]")
_SPLIT = " The row has more cells than the header: put quotes around split values."


def records(path: Path, text: str, names: Sequence[str], max_rows: int) -> Iterator[Record]:
    """Yield the rows under the header that names these columns.

    Other columns, blank rows, comments and repeats of the header are skipped.
    """
    table = Table(path, text, max_rows)
    header = _find_header(table, names)
    positions, empty = header.positions(path, names), True
    for number, cells in table.rows_under(header):
        if _is_skipped(cells, header, positions.values()):
            continue
        empty = False
        yield Record(
            label=f"row {number}",
            values={name: cells[at] if at < len(cells) else "" for name, at in positions.items()},
            place=partial(_place, path, number),
            from_table=True,
            hint=_SPLIT * any(cells[len(header.keys) :]),
        )
    if empty:
        raise UserError(f"{path} has no vectors under its header in row {header.number}. Add one.")


def _place(path: Path, row: int, _field: str | None) -> str:
    return f"{path}, row {row}"


def _is_skipped(cells: list[str], header: Header, value_columns: Collection[int]) -> bool:
    """Whether a row is blank, the header again, or a comment.

    A leading # makes no comment of `#7` in a column of notes, or of a spreadsheet's `#NUM!`.
    """
    filled = [(index, text) for index, text in enumerate(map(visible, cells)) if text]
    if not filled or column_keys(cells) == header.keys:
        return True
    index, text = filled[0]
    if not text.startswith("#"):
        return False
    in_value = index in value_columns and not _SPREADSHEET_ERROR.fullmatch(text)
    return in_value or len(filled) == 1 or text.startswith("# ")


def _find_header(table: Table, names: Sequence[str]) -> Header:
    """Return the first row that names every column."""
    path, wanted = table.path, {column_key(name) for name in names}
    nearest: tuple[int, set[str]] = (0, wanted)
    for header in table.possible_headers():
        if not (missing := wanted.difference(header.keys)):
            return header
        if len(missing) < len(nearest[1]):
            nearest = (header.number, missing)
    remedy = f"Above the vectors, put a row that names the columns: {','.join(names)}"
    if not nearest[0]:
        raise UserError(f"{path} has no header. {remedy}")
    absent = " or ".join(f"'{name}'" for name in names if column_key(name) in nearest[1])
    raise UserError(f"{path}, row {nearest[0]}: the header has no column {absent}. {remedy}")
