"""Bounds the processor time and the memory that reading a manifest may take.

Its keys multiply: a few lines can ask for each of thousands of flags in each of thousands of
strategies. So the limit is on the whole, and not on each key.
"""

import resource
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curvebench_common.errors import UserError

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 512 << 20

_TICK_SECONDS = 0.02


class _Exceeded(BaseException):
    """No handler in the interrupted code may take this for an error of its own."""


@contextmanager
def within_limits() -> Iterator[None]:
    """Only the main thread can be interrupted. Any other calls `survey` before it reads."""
    nested = signal.getitimer(signal.ITIMER_PROF)[1] > 0
    if nested or threading.current_thread() is not threading.main_thread():
        yield
        return
    last_moment, most_bytes = time.thread_time() + MAX_SECONDS, _resident() + MAX_MEMORY_BYTES

    def look(*_: object) -> None:
        late = time.thread_time() > last_moment
        if late or _resident() > most_bytes:
            signal.signal(signal.SIGPROF, signal.SIG_IGN)  # or it would interrupt the clean-up too
            raise _Exceeded(f"{MAX_SECONDS:g} s" if late else f"{MAX_MEMORY_BYTES >> 20} MiB")

    signal.signal(signal.SIGPROF, look)
    signal.setitimer(signal.ITIMER_PROF, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    except _Exceeded as limit:
        raise UserError(
            f"Reading the manifest takes more than {limit}, which is the limit. "
            "Shorten its 'matrix', its lists, its patterns or its vector files."
        ) from None
    finally:
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_PROF, 0)


def _resident() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()
