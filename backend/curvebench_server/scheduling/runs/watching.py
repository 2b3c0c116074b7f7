"""Lets any number of event streams watch the database for the price of a few.

Streams look in rounds, and those that want the same look share it. The more a round costs, the
longer the pause before the next.
"""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from anyio.lowlevel import RunVar
from fastapi.concurrency import run_in_threadpool

EVENT_SECONDS = 0.4

_SECONDS_PER_STREAM = 0.005
_PAUSE_PER_WORK = 20

_Seen = TypeVar("_Seen")


class _Round:
    def __init__(self) -> None:
        self.looks: dict[Hashable, Callable[[], Any]] = {}
        self.streams = 0
        self.findings = asyncio.create_task(self._take_place(_pause.get(EVENT_SECONDS)))

    async def _take_place(self, pause: float) -> dict[Hashable, Any]:
        await asyncio.sleep(pause)
        _coming.set(None)
        found, seconds = await run_in_threadpool(self._look)
        _pause.set(
            max(EVENT_SECONDS, seconds * _PAUSE_PER_WORK, self.streams * _SECONDS_PER_STREAM)
        )
        return found

    def _look(self) -> tuple[dict[Hashable, Any], float]:
        began, found = time.thread_time(), {}
        for key, look in self.looks.items():
            try:
                found[key] = look()
            except Exception as error:  # it is raised in the streams that asked
                found[key] = error
        return found, time.thread_time() - began


_coming: RunVar[_Round | None] = RunVar("coming")
_pause: RunVar[float] = RunVar("pause")


async def next_look(key: Hashable, look: Callable[[], _Seen]) -> _Seen:
    """Wait for the next round. Streams that give the same key must be allowed the same answer."""
    coming = _coming.get(None) or _Round()
    _coming.set(coming)
    coming.looks[key] = look
    coming.streams += 1
    found: _Seen | Exception = (await asyncio.shield(coming.findings))[key]
    if isinstance(found, Exception):
        raise found
    return found
