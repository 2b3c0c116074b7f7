"""Plain-text tables that are never cut to the terminal's width, and never read text as markup."""

import io
import sys
from collections.abc import Collection, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from curvebench_common.text import one_line

Cell = object

_MAX_CELL = 2000


def format_table(
    header: Sequence[str], rows: Sequence[Sequence[Cell]], right: Collection[str] = ()
) -> str:
    """Columns that hold a number are set flush right, as are those named in `right`."""
    table = Table(box=None, show_header=False, pad_edge=False)
    columns = []
    for place, name in enumerate(header):
        cells = [row[place] for row in rows]
        numeric = name in right or any(isinstance(cell, int | float) for cell in cells)
        table.add_column(justify="right" if numeric else "left", no_wrap=True)
        columns.append(Text("\n".join(map(_text, (name, *cells)))))
    table.add_row(*columns)  # as one tall row, which rich lays out three times as fast as many
    console = Console(file=io.StringIO(), width=sys.maxsize, color_system=None)
    lines = console.render_lines(table, pad=False)
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)


def print_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    print(format_table(header, rows))


def printable(text: str) -> str:
    """Keep lines and tabs, but nothing that could steer a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text)


def _text(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, float):
        return f"{cell:,.2f}"
    return f"{cell:,}" if isinstance(cell, int) else printable(one_line(str(cell), _MAX_CELL))
