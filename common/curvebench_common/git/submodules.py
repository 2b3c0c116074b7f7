"""Finds and fetches a commit's submodules, and decides which of them get credentials."""

import hashlib
import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curvebench_common.errors import UserError
from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import (
    GitError,
    Repository,
    Stranger,
    is_local,
    without_credentials,
)

MAX_SUBMODULE_DEPTH = 8

_RELATIVE = ("./", "../")
_AS_A_STRANGER = (
    "A fork's submodule gets credentials only where the base branch has the same URL. "
    "Add it there first, or use a public one over HTTPS."
)


@dataclass(frozen=True)
class Submodules:
    """Those of `root`, at any depth. Their mirrors are kept in `mirrors`."""

    root: Repository
    mirrors: Path
    trusted: Collection[str] | None = None
    """The URLs that are fetched with the root's and this user's credentials. None is all."""

    def open(self, parent: Repository, path: str, url: str, commit: str) -> Repository:
        whole = _resolved(parent, url)
        trusted = self.trusted is None or whole in self.trusted
        if trusted and (checkout := _checkout(parent, path, commit)):
            return checkout
        shown, remedy = without_credentials(whole), "Check .gitmodules."
        folder = self.mirrors / hashlib.sha256(os.fsencode(shown)).hexdigest()[:32]
        if not trusted:
            # Apart from the other mirror of this URL, which has what credentials have fetched.
            mirror, remedy = Mirror(folder.with_suffix(".public"), shown, Stranger), _AS_A_STRANGER
        elif isinstance(self.root, Mirror):
            mirror = Mirror(folder, whole, self.root.login)
        else:
            mirror = Mirror(folder, whole)
        if not (mirror.folder.exists() and mirror.resolve(commit)):
            try:
                mirror.update()
            except GitError as error:
                raise GitError(
                    f"Can't fetch the submodule '{path}' from {shown}: {error}. {remedy}"
                ) from error
        if not mirror.find(commit):
            raise UserError(  # its host has answered, so this is the commit's fault
                f"{shown} lacks commit {commit[:12]} of the submodule '{path}'. Push it."
            )
        return mirror

    def urls(self, sha: str) -> dict[str, bool]:
        """Return a commit's, as far as they can be followed, and whether each must be fetched."""
        return dict(self._urls(self.root, sha, MAX_SUBMODULE_DEPTH))

    def _urls(self, parent: Repository, sha: str, depth: int) -> Iterator[tuple[str, bool]]:
        for path, url in declared_urls(parent, sha).items() if depth else ():
            with suppress(UserError):
                match parent.text("ls-tree", "--full-tree", sha, "--", path).split():
                    case [_, "commit", pin, *_]:
                        yield _resolved(parent, url), not _checkout(parent, path, pin)
                        yield from self._urls(self.open(parent, path, url, pin), pin, depth - 1)


def _origin(repository: Repository) -> str:
    return repository.url if isinstance(repository, Mirror) else str(repository.folder)


def _checkout(parent: Repository, path: str, commit: str) -> Repository | None:
    """Return the submodule as it is checked out in a local parent, if it has this commit."""
    origin = _origin(parent)
    folder = Path(origin, path)
    present = is_local(origin) and (folder / ".git").exists() and Repository(folder).resolve(commit)
    return Repository(folder) if present else None


def _resolved(parent: Repository, url: str) -> str:
    origin = _origin(parent)
    if is_local(origin) and url.startswith(_RELATIVE):
        with suppress(GitError):  # in a clone, git goes by where that was cloned from
            origin = Repository(Path(origin)).text("config", "remote.origin.url")
    return submodule_url(origin, url)


def declared_urls(repository: Repository, sha: str) -> dict[str, str]:
    """Return what .gitmodules says, by path."""
    if not repository.has_file(sha, ".gitmodules"):
        return {}
    try:
        listing = os.fsdecode(
            repository.git("config", "-z", "--list", "--blob", f"{sha}:.gitmodules")
        )
    except GitError as error:
        if "config" not in str(error):
            raise
        raise UserError(f".gitmodules has a mistake: {error}") from error
    values = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    return {
        path: url
        for key, path in values.items()
        if key.endswith(".path") and (url := values.get(key.removesuffix("path") + "url"))
    }


def submodule_url(origin: str, url: str) -> str:
    """Resolve a URL from .gitmodules. Only a local repository may name local folders."""
    if url.startswith(_RELATIVE):
        if "://" in origin:
            scheme, _, rest = origin.partition("://")
            host, _, path = rest.partition("/")
            return f"{scheme}://{host}{posixpath.normpath(f'/{path}/{url}')}"
        if is_local(origin):
            return posixpath.normpath(f"{origin}/{url}")
        host, _, path = origin.partition(":")
        return f"{host}:{posixpath.normpath(f'{path}/{url}')}"
    if is_local(url) and not is_local(origin):
        raise UserError(f"The submodule URL '{url}' is a folder on the server. Use a remote one.")
    return url
