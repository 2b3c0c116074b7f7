"""Text that users wrote, made fit for a table's cell or a line of a log."""

import re

MAX_SUBJECT = 200
"""The characters that are kept of a commit's subject or author."""

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def shortened(text: str, limit: int = MAX_SUBJECT) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = MAX_SUBJECT) -> str:
    """Put a space for line breaks and other control characters, and cut it to the limit."""
    return shortened(_BREAKS.sub(" ", text), limit)
