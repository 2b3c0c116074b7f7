"""A commit's files as one archive, submodules included.

`git archive` won't do: it leaves submodules out, and obeys `export-ignore` and `export-subst`.
"""

import gzip
import io
import os
import shutil
import tarfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from curvebench_common.errors import UserError, lies_in_the_machine
from curvebench_common.git.blobs import read_blobs
from curvebench_common.git.repository import GitError, Repository
from curvebench_common.git.submodules import MAX_SUBMODULE_DEPTH, Submodules, declared_urls

MAX_TREE_BYTES = 1 << 30

_EXECUTABLE, _LINK, _SUBMODULE = "100755", "120000", "160000"
_MAX_LINK_BYTES = 4096


class TreeFile(NamedTuple):
    path: str
    mode: str
    """As git writes it."""
    content: IO[bytes]
    """Open until the next file is asked for."""


def tree_files(
    repository: Repository, sha: str, mirrors: Path, trusted: Collection[str] | None = None
) -> Iterator[TreeFile]:
    """Yield a commit's files. Submodules are kept in `mirrors`.

    With `trusted`, a submodule at any other URL is fetched as a stranger would.
    """
    mirrors.mkdir(parents=True, exist_ok=True)
    size = 0
    for file in _files(repository, sha, Submodules(repository, mirrors, trusted), depth=0):
        size += tarfile.BLOCKSIZE + _size_of(file.content)
        _check_size(size)
        yield file


def write_archive(files: Iterable[TreeFile], output: IO[bytes]) -> None:
    """Write a gzipped tar file, the same for the same files."""
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=output, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for path, mode, content in files:
            member = tarfile.TarInfo(path)
            if mode == _LINK:
                member.type = tarfile.SYMTYPE
                member.linkname = os.fsdecode(content.read(_MAX_LINK_BYTES))
            else:
                member.size, member.mode = (
                    _size_of(content),
                    0o755 if mode == _EXECUTABLE else 0o644,
                )
            archive.addfile(member, content)
            _check_size(archive.offset)


def pack_tree(repository: Repository, sha: str, mirrors: Path) -> bytes:
    packed = io.BytesIO()
    write_archive(tree_files(repository, sha, mirrors), packed)
    return packed.getvalue()


def _size_of(content: IO[bytes]) -> int:
    size = content.seek(0, os.SEEK_END)
    content.seek(0)
    return size


def _check_size(size: int) -> None:
    if size > MAX_TREE_BYTES:
        raise UserError(
            f"The commit's files exceed {MAX_TREE_BYTES >> 20} MiB. "
            "Keep the firmware in a smaller repository."
        )


class _Listed(NamedTuple):
    path: str
    mode: str
    name: str


def _listing(repository: Repository, sha: str) -> list[_Listed]:
    listed, total = [], 0
    for line in repository.git("ls-tree", "-r", "-l", "-z", "--full-tree", sha).split(b"\0")[:-1]:
        facts, path = os.fsdecode(line).split("\t", 1)
        mode, _, name, size = facts.split()
        total += int(size) if size.isdecimal() else 0  # a submodule or a damaged file has none
        listed.append(_Listed(path, mode, name))
    _check_size(total)
    return listed


def _own_files(
    repository: Repository, sha: str, blobs: list[_Listed], scratch: Path
) -> Iterator[TreeFile]:
    """At a damaged one, mend the repository once and go on from there."""
    done = 0
    for mended in (False, True):
        try:
            for content in read_blobs(repository, [blob.name for blob in blobs[done:]], scratch):
                yield TreeFile(blobs[done].path, blobs[done].mode, content)
                done += 1
            return
        except GitError:
            if mended:
                raise
            repository.mend(sha)


def _files(
    repository: Repository, sha: str, submodules: Submodules, depth: int
) -> Iterator[TreeFile]:
    try:
        listed = _listing(repository, sha)
    except GitError:
        repository.mend(sha)
        listed = _listing(repository, sha)
    blobs = [one for one in listed if one.mode != _SUBMODULE]
    yield from _own_files(repository, sha, blobs, submodules.mirrors)

    pinned = [(path, name) for path, mode, name in listed if mode == _SUBMODULE]
    urls = declared_urls(repository, sha) if pinned else {}
    for path, commit in pinned:
        if path not in urls:
            continue  # git, too, leaves such a folder empty
        if depth == MAX_SUBMODULE_DEPTH:
            raise UserError(f"Submodules nest deeper than {MAX_SUBMODULE_DEPTH}, at '{path}'.")
        submodule = submodules.open(repository, path, urls[path], commit)
        for inner in _files(submodule, commit, submodules, depth + 1):
            yield inner._replace(path=f"{path}/{inner.path}")


def unpack_tree(packed: bytes | IO[bytes], folder: Path) -> None:
    """Write nothing outside an empty folder, and leave no link that leads out of it.

    Files in a tree are also read outside the sandbox: the manifest and vectors, for instance.
    """
    folder = folder.resolve()
    links: dict[Path, str] = {}
    source = io.BytesIO(packed) if isinstance(packed, bytes) else packed
    try:
        with tarfile.open(fileobj=source, mode="r:gz") as archive:
            for member in archive:
                _check_size(member.offset_data + member.size)
                name = PurePosixPath(member.name)
                if name.is_absolute() or ".." in name.parts:
                    raise UserError(f"The commit has a file outside its tree: '{member.name}'.")
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                if member.issym():
                    links[path] = member.linkname
                elif member.isreg() and (contents := archive.extractfile(member)):
                    with path.open("wb") as file:
                        shutil.copyfileobj(contents, file)
                    path.chmod(0o755 if member.mode & 0o100 else 0o644)
        # Links come last, so that nothing is written through one.
        for path, destination in links.items():
            path.symlink_to(destination)
    except (tarfile.TarError, zlib.error, EOFError, ValueError, OSError) as error:
        if lies_in_the_machine(error):
            raise  # the host's fault, and not the commit's
        raise UserError(f"Can't unpack the commit's files: {error}.") from error
    doubtful = {path: _missing_end(path, folder) for path in links if not _leads_into(path, folder)}
    for path, missing in doubtful.items():
        path.unlink()
        if missing:
            path.symlink_to(missing)


def _missing_end(link: Path, folder: Path) -> str | None:
    """Return where in the folder a dangling link ends, so that it can stay and errors can name it.

    The path has `..` only at its start, so no file that is added later makes it lead outside.
    """
    try:
        link.stat()
    except FileNotFoundError:
        with suppress(OSError, RuntimeError):
            if (end := Path(os.path.realpath(link))).is_relative_to(folder):
                path = os.path.relpath(end, link.parent)
                return path if len(os.fsencode(path)) < _MAX_LINK_BYTES else None
    except OSError:  # too long, or a loop
        pass
    return None


def _leads_into(link: Path, folder: Path) -> bool:
    try:
        return link.resolve(strict=True).is_relative_to(folder)
    except (OSError, RuntimeError):  # dangling, too long, or a loop
        return False
