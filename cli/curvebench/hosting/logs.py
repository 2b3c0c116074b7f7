"""The log of a server or a worker: one event a line, with its fields, and without secrets.

The code logs through the standard library, and gives fields such as `run` and `job` as `extra`.
"""

import logging
import os
import re

from structlog import dev, processors, stdlib
from structlog.typing import EventDict, Processor

from curvebench_common.errors import UserError
from curvebench_common.git.repository import without_credentials
from curvebench_common.text import one_line

_SECRETS = re.compile(
    r"\b(cbt|gh[oprsu]|github_pat)_[\w.-]{20,}"  # our tokens, and GitHub's
    r"|(?<=password=)[^\s&]+"
    r"|(?<=Bearer )[\w.-]{20,}"
)
_MAX_FIELD = 2000


def start_logging(level: int) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(os.environ.get("CURVEBENCH_LOG_FORMAT") or "text"))
    logging.basicConfig(handlers=[handler])
    for package in ("curvebench", "curvebench_server", "curvebench_worker"):
        logging.getLogger(package).setLevel(level)


def formatter(name: str) -> logging.Formatter:
    renderer: Processor
    if name == "json":
        clock, renderer = processors.TimeStamper("iso"), processors.JSONRenderer()
    elif name == "text":
        clock = processors.TimeStamper("%F %T", utc=False)
        renderer = dev.ConsoleRenderer(
            colors=False, sort_keys=False, pad_level=False, exception_formatter=dev.plain_traceback
        )
    else:
        raise UserError(f"CURVEBENCH_LOG_FORMAT is '{name}'. Set it to text or json.")
    return stdlib.ProcessorFormatter(
        foreign_pre_chain=[clock, stdlib.add_log_level, stdlib.ExtraAdder()],
        processors=[
            stdlib.ProcessorFormatter.remove_processors_meta,
            processors.format_exc_info,
            _hide_secrets,
            *([_one_line] if name == "text" else []),
            renderer,
        ],
    )


def _hide_secrets(_logger: object, _method: str, fields: EventDict) -> EventDict:
    """Libraries' messages and tracebacks can quote a URL or a header."""
    return {
        name: value
        if isinstance(value, int | float)
        else _SECRETS.sub("***", without_credentials(str(value)))
        for name, value in fields.items()
    }


def _one_line(_logger: object, _method: str, fields: EventDict) -> EventDict:
    """A name from a user must not pass for a line of the log. Only a traceback has several."""
    return {
        name: one_line(value, _MAX_FIELD)
        if isinstance(value, str) and name != "exception"
        else value
        for name, value in fields.items()
    }
