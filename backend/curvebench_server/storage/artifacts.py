"""Files named by their SHA-256: sources, ELFs, plans, logs, symbols, profiles and vectors.

Each is checked against its name before it is used. A damaged one is removed, and so is stored again
by the next run that needs it. A file's modification time is when a run last used it, which is what
retention goes by.
"""

import errno
import hashlib
import io
import logging
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from filelock import BaseFileLock, FileLock

from curvebench_common.files.atomic_file import replacing
from curvebench_common.files.checked_file import digest_of
from curvebench_common.wire import file_digest

_TOUCH_SECONDS = 3600
"""Retention counts in days, so a file's time of use needn't be more exact than this."""
_MAX_REMEMBERED = 100_000
_CHUNK_BYTES = 1 << 20

log = logging.getLogger(__name__)


def digest_of_stream(content: IO[bytes]) -> str:
    """Read it to its end, and rewind it."""
    digest = hashlib.sha256()
    while chunk := content.read(_CHUNK_BYTES):
        digest.update(chunk)
    content.seek(0)
    return digest.hexdigest()


class Artifacts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ageing = threading.Lock()
        self._noting_every_use = 0
        self._checked: dict[str, int] = {}
        """For files that were found whole: a hash of their inode, size and time of change then."""

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def has(self, digest: str) -> bool:
        return self.path(digest).is_file()

    def reuse(self, digest: str) -> bool:
        """Whether a run can rely on the file. If so, it is not pruned meanwhile.

        Each run asks for thousands, so a file is hashed again only if it has been written to.
        """
        path = f"{self.folder}/{digest[:2]}/{digest}"  # a `Path` takes longer than all the rest
        try:
            with self._ageing:
                status = os.stat(path)  # noqa: PTH116
                if self._noting_every_use or status.st_mtime < time.time() - _TOUCH_SECONDS:
                    os.utime(path)
                    status = os.stat(path)  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return False
        stamp = hash((status.st_ino, status.st_size, status.st_ctime_ns))
        if self._checked.get(digest) == stamp:
            return True
        if not self.is_intact(digest):
            return False
        if len(self._checked) >= _MAX_REMEMBERED:
            self._checked.clear()
        self._checked[digest] = stamp
        return True

    def digests(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("??/*") if not path.suffix)

    def get(self, digest: str | None) -> bytes | None:
        """Return None if there is no such file, as after pruning, or if it was damaged."""
        if not digest:
            return None
        try:
            data = self.path(digest).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            if error.errno not in (errno.EIO, errno.EACCES):
                raise
            log.warning("The artifact %s can't be read: %s", digest, error.strerror)
            self._checked.pop(digest, None)
            return None
        return data if self._fits(digest, file_digest(data)) else None

    def is_intact(self, digest: str) -> bool:
        """Like `get`, for a file that may be too large to hold in memory."""
        found = digest_of(self.path(digest))
        if found is None:
            self._checked.pop(digest, None)
        return found is not None and self._fits(digest, found)

    def _fits(self, digest: str, found: str) -> bool:
        if found != digest:
            log.warning("The artifact %s is damaged, and is removed", digest)
            self.path(digest).unlink(missing_ok=True)
        return found == digest

    def put(self, data: bytes) -> str:
        return self.put_file(io.BytesIO(data))

    def put_file(self, content: IO[bytes], durable: bool = True) -> str:
        """A file appears under its name whole or not at all, even if the disk fills up."""
        digest = digest_of_stream(content)
        if not self.reuse(digest):
            with replacing(self.path(digest), private=True, durable=durable) as file:
                shutil.copyfileobj(content, file)
        return digest

    @contextmanager
    def exact_times(self) -> Iterator[None]:
        """For a caller that will remove what has not been used since the block began."""
        with self._ageing:
            self._noting_every_use += 1
        try:
            yield
        finally:
            with self._ageing:
                self._noting_every_use -= 1

    def removal_lock(self) -> BaseFileLock:
        """Held to remove files, and by another process to keep any from being removed."""
        return FileLock(self.folder.with_suffix(".lock"))

    def remove_if_unused(self, digest: str, since: datetime) -> bool:
        path = self.path(digest)
        with self._ageing:
            if unused := path.is_file() and path.stat().st_mtime < since.timestamp():
                path.unlink()
            return unused
