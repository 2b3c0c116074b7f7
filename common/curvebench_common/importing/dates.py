"""Times as spreadsheets write them. One without a zone is UTC, in which Curvebench writes them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from curvebench_common.files.table_file import visible
from curvebench_common.importing.wire import YEARS

_REMEDY = "Write it as 2026-01-31T14:05:00Z."
_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d\d|\d{4})(?![\d:])")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_TIME = re.compile(r"(\d{10})(\d{3})?")


class Dates:
    """Reads 01/02/2026 as the file's other dates show it to be meant, and else refuses it."""

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self._day_first = {
            int(found[1]) > 12
            for cell in set(cells)
            if (found := _YEAR_LAST.search(cell)) and (int(found[1]) > 12) != (int(found[3]) > 12)
        }

    def read(self, cell: str) -> datetime:
        """Raises ValueError with cause and remedy."""
        text = visible(cell).removeprefix("=").strip("\"'")
        day_first = self._has_day_first(text)
        try:
            time = _parse(text, day_first)
        except (ValueError, OverflowError):
            time = None
        if time is None or time.year not in YEARS:
            raise ValueError(f"{cell[:40]!r} is no full date in a known time zone. {_REMEDY}")
        return time

    def _has_day_first(self, text: str) -> bool:
        """Left to itself, dateutil would put the month first without a word."""
        if not (found := _YEAR_LAST.search(text)):
            return False
        first, second = int(found[1]), int(found[3])
        if first == second or max(first, second) > 12:
            return first > 12
        if len(self._day_first) == 1:
            return True in self._day_first
        if found[2] == ".":  # no locale puts the month first and dots between
            return True
        raise ValueError(f"{found[0]!r} may have the day or the month first. {_REMEDY}")


def _parse(text: str, day_first: bool) -> datetime | None:
    if _SERIAL.fullmatch(text):
        return _SERIAL_EPOCH + timedelta(seconds=round(86_400 * float(text.replace(",", "."))))
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    text = re.sub(r"(UTC|GMT) ?(?=[+-])", "", text)  # dateutil would turn the sign around
    # dateutil fills in what is missing, which two different fillings bring to light.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    return one.astimezone(UTC) if one == other else None


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if name and offset is None:
        raise ValueError  # CST, for one, is three different zones
    return timezone(timedelta(seconds=offset or 0))
