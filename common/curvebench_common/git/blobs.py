"""Reads files out of a repository one at a time, in little memory, and checks their hashes."""

import hashlib
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO

from curvebench_common.git.repository import GitError, Repository

_CHUNK_BYTES = 1 << 20
_SHA1_DIGITS = 40


def read_blobs(repository: Repository, names: Sequence[str], scratch: Path) -> Iterator[IO[bytes]]:
    """Yield each as a file, which lasts until the next. A large one is kept in `scratch`."""
    with TemporaryFile(dir=scratch) as wanted:
        wanted.write("".join(f"{name}\n" for name in names).encode())
        wanted.seek(0)
        with subprocess.Popen(
            repository.command("cat-file", "--batch"),
            stdin=wanted,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=repository.environment(),
        ) as git:
            assert git.stdout
            for name in names:
                with SpooledTemporaryFile(_CHUNK_BYTES, dir=str(scratch)) as content:
                    if _copy_next(git.stdout, content, name) != name:
                        raise GitError(f"the object {name} is damaged or missing")
                    content.seek(0)
                    yield content


def _copy_next(batch: IO[bytes], content: IO[bytes], name: str) -> str | None:
    """Return the hash of what git sent. Git doesn't check that itself."""
    header = batch.readline().split()
    if header[1:2] != [b"blob"]:
        return None
    left = int(header[2])
    digest = hashlib.new("sha1" if len(name) == _SHA1_DIGITS else "sha256", b"blob %d\0" % left)
    while left and (chunk := batch.read(min(left, _CHUNK_BYTES))):
        digest.update(chunk)
        left -= content.write(chunk)
    batch.read(1)
    return digest.hexdigest()
