"""The folder in which builds, results and simulators are kept between commands."""

import atexit
import fcntl
import hashlib
import os
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from curvebench_common.errors import UserError
from curvebench_common.files.cache import PARTS, remove, using
from curvebench_common.files.locations import cache_folder

_LOCK = "in-use.lock"


def cache_of(folder: Path) -> Path:
    """Return where a folder's builds and results are kept, and hold that until the command ends."""
    hold()
    own = cache_folder() / "projects" / hashlib.sha256(bytes(folder)).hexdigest()[:16]
    _hold_project(own)
    return own


@cache
def _hold_project(own: Path) -> None:
    held = ExitStack()
    held.enter_context(using(own))
    atexit.register(held.close)


@cache
def hold() -> None:
    """Keep `clear` away until this process ends: a build that lost its files would be an error."""
    with suppress(OSError):  # a cache that can't be written can't be cleared either
        fcntl.flock(_open_lock(), fcntl.LOCK_SH)


def clear() -> int:
    """Return how many bytes that freed."""
    lock = _open_lock()
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        freed = sum(part.disk_bytes() for part in PARTS)
        for path in (path for part in PARTS for path in part.paths()):
            remove(path)
    except BlockingIOError:
        raise UserError(
            f"Another curvebench command, such as `up` or `worker`, is using {cache_folder()}. "
            "Stop it first."
        ) from None
    finally:
        os.close(lock)
    return freed


def _open_lock() -> int:
    cache_folder().mkdir(parents=True, exist_ok=True)
    return os.open(cache_folder() / _LOCK, os.O_RDWR | os.O_CREAT, 0o666)
