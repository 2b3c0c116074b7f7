"""One vector of a file: its named values, and where each of them stands."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from curvebench_common.errors import UserError
from curvebench_common.files.table_file import column_key, visible

_AS_TEXT = "Format the column as text or start each value with 0x, and enter the values again."
_SPREADSHEET_NUMBER = re.compile(
    r"\d+([.,]\d+)?E[+-]\d+|\d+[.,]\d+(E\d+)?|\d{1,3}([.,]\d{3})+", re.I
)
_HEX = re.compile(r"[0-9a-fA-F]*")
_BYTE_SEPARATORS = re.compile(r"[\s:,_-]+")
_HEX_PREFIX = re.compile(r"(?:^|(?<=[\s:,_-]))0x|\\x", re.I)
_WRAPPING = " \t\n\"'=\u2018\u2019\u201c\u201d{}[]"
_NAMES_SHOWN = 20

_key = lru_cache(maxsize=1024)(column_key)


@dataclass
class Record:
    label: str
    """How a result names it."""
    values: dict[str, str]
    place: Callable[[str | None], str]
    """Says in which file and line a field stands, or with None, where the vector starts."""
    sections: tuple[str, ...] = ()
    """The text of the headings in square brackets above it."""
    from_table: bool = False
    hint: str = ""
    """Goes with any error."""

    def find(self, name: str) -> str | None:
        """Return the field of this name, or else the one that differs in case or punctuation."""
        if name in self.values:
            return name
        alike = [field for field in self.values if _key(field) == _key(name)]
        if len(alike) > 1:
            raise self.error(None, f"'{name}' could be {' or '.join(alike)}. Spell it exactly.")
        return alike[0] if alike else None

    def field(self, name: str) -> str:
        if (found := self.find(name)) is None:
            names = ", ".join(field[:40] for field in list(self.values)[:_NAMES_SHOWN])
            raise self.error(
                None,
                f"the vector has no field '{name}', only {names}. If one of them is meant, say so "
                f'in the operation: fields = {{ "{name}" = "..." }}. If this vector is for '
                "another function, leave it out with `where` or `section`.",
            )
        return found

    def error(self, field: str | None, problem: str) -> UserError:
        named = f", {'column' if self.from_table else 'field'} '{field}'" if field else ""
        return UserError(f"{self.place(field)}{named}: {problem}{self.hint}")

    def data(self, name: str, size: int | None = None) -> bytes:
        """In a table, quotes keep hex from becoming a number. Elsewhere they enclose text."""
        field = self.field(name)
        value = self.values[field]
        if not self.from_table and re.fullmatch(r'"[^"\\]*"', value):
            value = value[1:-1].encode().hex()
        try:
            return parse_hex(value, size, self.from_table)
        except ValueError as error:
            raise self.error(field, str(error)) from None

    def integer(self, name: str) -> int:
        field = self.field(name)
        text = visible(self.values[field]).strip(_WRAPPING).lower()
        if not re.fullmatch(r"-?[0-9]{1,20}|0x[0-9a-f]{1,16}|true|false", text):
            raise self.error(field, f"{_shown(text)} is not a whole number. Write it in decimal.")
        if text in ("true", "false"):
            return int(text == "true")
        return int(text, 16 if text.startswith("0x") else 10)


def parse_hex(cell: str, size: int | None = None, from_table: bool = False) -> bytes:
    """Return the bytes in the order written, or raise ValueError with cause and remedy."""
    text = cell if _HEX.fullmatch(cell) else visible(cell).strip(_WRAPPING)
    if not text and size:
        raise ValueError(f"the value is missing. Enter {2 * size} hex digits, or delete the row.")
    plain = _HEX.fullmatch(text)
    groups = [text] if plain else _BYTE_SEPARATORS.split(_HEX_PREFIX.sub(" ", text).strip(" ,"))
    digits, shown = "".join(groups), _shown(text)
    whole_bytes = not any(len(group) % 2 for group in groups)
    if whole_bytes and _HEX.fullmatch(digits) and (size is None or len(digits) == 2 * size):
        return bytes.fromhex(digits)
    if from_table and _SPREADSHEET_NUMBER.fullmatch(text):
        raise ValueError(
            f"a spreadsheet seems to have turned it into the number {shown}. {_AS_TEXT}"
        )
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise ValueError(
            f"{shown} holds {stray[0]!r}, which is not a hex digit. "
            "Use 0-9 and a-f, or start the row with # if it is a comment."
        )
    if not whole_bytes and len(groups) > 1:
        raise ValueError(f"{shown} is split within a byte. Write two hex digits for each byte.")
    right = "each byte takes 2" if size is None else f"{size} bytes take {2 * size}"
    cause = f"{shown} has {len(digits)} hex digits, but {right}."
    if from_table and text.isdigit() and (size is None or len(text) < 2 * size):
        raise ValueError(f"{cause} A spreadsheet may have dropped leading zeros. {_AS_TEXT}")
    raise ValueError(f"{cause} Correct the value, or its size in the manifest.")


def _shown(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
