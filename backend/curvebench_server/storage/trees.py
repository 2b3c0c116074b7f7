"""A commit's files among the artifacts: each file is one, so that commits share it.

A tree is one more artifact, which lists the path, mode and digest of each file as JSON. A tree
that an earlier release stored is a whole gzipped tar file.
"""

import json
import tarfile
from collections.abc import Collection, Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO

from curvebench_common.git.trees import TreeFile, write_archive
from curvebench_server.storage.artifacts import Artifacts

_GZIP = b"\x1f\x8b"
_MAX_READ_BYTES = 8 << 20


def store_files(artifacts: Artifacts, files: Iterable[TreeFile]) -> str:
    """Return the tree's digest. Files that a power cut loses come again from the mirror."""
    listed = [(f.path, f.mode, artifacts.put_file(f.content, durable=False)) for f in files]
    return artifacts.put(json.dumps(listed).encode())


def files_of(artifacts: Artifacts, tree: str) -> set[str]:
    """Return the other artifacts that a tree needs."""
    if not artifacts.has(tree) or _is_archive(artifacts, tree):
        return set()
    return {digest for *_, digest in json.loads(artifacts.get(tree) or "[]")}


def open_archive(artifacts: Artifacts, tree: str) -> IO[bytes] | None:
    """Return the tree as a gzipped tar file, or None if any part of it is lost or damaged."""
    if not (artifacts.reuse(tree) and artifacts.is_intact(tree)):
        return None
    if _is_archive(artifacts, tree):
        return artifacts.path(tree).open("rb")
    listed = json.loads(artifacts.path(tree).read_bytes())
    # All are checked, so that all the damaged ones are removed.
    whole = [artifacts.reuse(digest) and artifacts.is_intact(digest) for *_, digest in listed]
    if not all(whole):
        return None
    archive = TemporaryFile(dir=artifacts.folder)  # noqa: SIM115, the caller closes it
    write_archive(_opened(artifacts, listed), archive)
    archive.seek(0)
    return archive


def read_files(artifacts: Artifacts, tree: str | None, paths: Collection[str]) -> dict[str, bytes]:
    """Return those of these files that a tree still has, without links and very large ones."""
    if not tree or not artifacts.is_intact(tree):
        return {}
    if _is_archive(artifacts, tree):
        with tarfile.open(artifacts.path(tree), "r|gz") as archive:
            return {
                member.name: file.read()
                for member in archive
                if member.name in paths and member.isreg() and member.size <= _MAX_READ_BYTES
                if (file := archive.extractfile(member))
            }
    return {
        path: content
        for path, mode, digest in json.loads(artifacts.path(tree).read_bytes())
        if path in paths and mode.startswith("100") and artifacts.has(digest)
        if artifacts.path(digest).stat().st_size <= _MAX_READ_BYTES
        if (content := artifacts.get(digest))
    }


def _is_archive(artifacts: Artifacts, tree: str) -> bool:
    with artifacts.path(tree).open("rb") as file:
        return file.read(len(_GZIP)) == _GZIP


def _opened(artifacts: Artifacts, listed: list[list[str]]) -> Iterator[TreeFile]:
    for path, mode, digest in listed:
        with artifacts.path(digest).open("rb") as content:
            yield TreeFile(path, mode, content)
