"""Reads files of test vectors as their makers ship them: tables, known answers and ACVP's JSON."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from curvebench_common.errors import UserError
from curvebench_common.files.text_file import read_text
from curvebench_common.files.vectors import acvp, known_answers, tables
from curvebench_common.files.vectors.records import Record

__all__ = ["MAX_FILE_BYTES", "MAX_LINES", "MAX_VECTORS", "Record", "read_records"]

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_VECTORS = 50_000
MAX_LINES = 1_000_000

_LFS_POINTER = "version https://git-lfs.github.com/spec/"


def read_records(
    paths: Sequence[Path], wanted: Sequence[str], columns: Sequence[str] = ()
) -> list[Record]:
    """Return the vectors of these files. The content of each tells its format.

    A table's header is the row that names the `wanted` fields. `columns` names the values of a
    file that gives no names itself.
    """
    records: list[Record] = []
    tests: acvp.Tests = {}
    for path in paths:
        text = _text_of(path)
        if columns:
            found: Iterator[Record] = known_answers.unnamed_records(path, text, columns)
        elif acvp.is_json(path, text):
            found = acvp.records(path, text, tests)
        elif known_answers.has_named_values(text):
            found = known_answers.records(path, text, MAX_VECTORS)
        else:
            found = tables.records(path, text, wanted, MAX_LINES)
        records += islice(found, MAX_VECTORS + 1 - len(records))
        if len(records) > MAX_VECTORS:
            raise UserError(
                f"{path} has more than the limit of {MAX_VECTORS:,} vectors. Shorten it."
            )
    return records


def _text_of(path: Path) -> str:
    text = read_text(path, MAX_FILE_BYTES)
    if not text or text.isspace():
        raise UserError(f"{path} is empty. Put the vectors in it.")
    if text.startswith(_LFS_POINTER):
        raise UserError(
            f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull`. Commits are "
            "measured without LFS, so for those, commit the file itself or put it in an overlay."
        )
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path} has more than the limit of {MAX_LINES:,} lines. Shorten it.")
    return text
