"""Reads a user's text file in whichever encoding their editor or spreadsheet chose."""

import stat
from pathlib import Path

from charset_normalizer import from_bytes

from curvebench_common.errors import UserError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_MAX_CHAOS = 0.2
_OFFICE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text(path: Path, max_bytes: int) -> str:
    """Return the text of a UTF-8, UTF-16, UTF-32 or Windows-1252 file, with `\\n` for newlines."""
    data = _read_bytes(path, max_bytes)
    if data.startswith(_OFFICE_MARKS):
        raise UserError(f"{path} is a workbook or an archive. Save it as plain text or CSV.")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The library judges by looks, and a name that mixes alphabets looks better as Windows-1252.
    texts = (reading for reading in readings if "\0" not in str(reading))
    found = min(texts, key=lambda reading: reading.encoding != "utf_8", default=None)
    if found is None or (found.encoding != "utf_8" and not found.bom and found.chaos > _MAX_CHAOS):
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    # Ctrl-Z is what DOS tools, such as `copy`, put at the end of a file.
    text = str(found).lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UserError(f"{path} is not a regular file. Name a text file.")
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise UserError(f"{path} does not exist. Create it, or correct the path.") from None
    except OSError as error:
        raise UserError(
            f"{path} can't be read: {error.strerror}. Check the path and its permissions."
        ) from None
    if len(data) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes:,} bytes. Shorten it.")
    return data
