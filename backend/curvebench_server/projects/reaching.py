"""Tries a project's settings on its repository, so that a mistake shows before the first run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from curvebench_common.errors import UserError
from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import (
    GitError,
    Login,
    Repository,
    is_local,
    needs_credentials,
    without_credentials,
)
from curvebench_common.manifest import MANIFEST_NAME
from curvebench_common.wire import MANIFEST_FOLDERS
from curvebench_server.github_api.client import Remote
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.server import Server

_FOLDERS_SHOWN = 5
_LINK, _SUBMODULE = "120000", "160000"


@dataclass(frozen=True)
class Reached:
    url: str
    head: str | None
    """The commit at the repository's HEAD, if it has one."""
    login: Login | None
    open_to_all: bool


def reach(server: Server, url: str | None, link: GitHubLink | None) -> Reached:
    """Refuse a repository that the server can't read."""
    url = url or (link.clone_url if link else None)
    if url is None:
        raise UserError("Give a git URL, or a repository on GitHub.")
    shown = without_credentials(url)
    if is_local(url) and not url.startswith(("/", "file://")):
        raise UserError(
            f"'{shown}' is no git URL. Give one like https://HOST/NAME.git, "
            "or the absolute path of a repository on the server."
        )
    login = Remote(server.github, link).git_login() if link else None
    here = Repository(server.settings.data)
    try:
        listing = here.ask_host(["ls-remote"], url, "HEAD", login=login)
    except GitError as error:
        raise UserError(f"Can't read {shown}: {error}. Check the URL and its rights.") from error
    head = next(iter(listing.decode(errors="replace").split()), None)
    closed = link is not None and link.private
    return Reached(url, head, login, not closed and needs_credentials(here, url) is False)


def check_manifest_folder(server: Server, reached: Reached, folder: str | None) -> str:
    """Refuse a folder in which no branch has a manifest.

    A repository without any manifest may be about to get one, so that only earns the warning
    that is returned.
    """
    wanted = [PurePosixPath(each) for each in ((folder,) if folder else MANIFEST_FOLDERS)]
    with _opened(server, reached) as repository:
        tips = set(repository.branches().values())
        names = "".join(f"{tip}:{each / MANIFEST_NAME}\n" for tip in tips for each in wanted)
        kinds = repository.text("cat-file", "--batch-check=%(objecttype)", stdin=names.encode())
        if "blob" in kinds.split("\n"):
            return ""
        head = reached.head and repository.resolve(reached.head)
        files = _modes(repository, head) if head else {}
    if any(files.get(p) in (_LINK, _SUBMODULE) for each in wanted for p in (each, *each.parents)):
        return ""  # only a build can look behind those
    others = sorted(
        (p.parent for p in files if p.name == MANIFEST_NAME), key=lambda p: len(p.parts)
    )
    lack = f"No branch has {' or '.join(str(each / MANIFEST_NAME) for each in wanted)}."
    if others:
        choices = " or ".join(f"'{each}'" for each in others[:_FOLDERS_SHOWN])
        raise UserError(f"{lack} As the manifest's folder, give {choices}.")
    if folder:
        raise UserError(f"{lack} Check the folder, or push the manifest first.")
    return f"{lack} Nothing can be measured until one is pushed; `curvebench init` writes one."


@contextmanager
def _opened(server: Server, reached: Reached) -> Iterator[Repository]:
    if reached.url.startswith("/") and Path(reached.url).is_dir():
        yield Repository(Path(reached.url))
        return
    with TemporaryDirectory(prefix="trial-", dir=server.settings.data) as folder:
        mirror = Mirror(Path(folder, "trial.git"), reached.url, lambda: reached.login)
        mirror.update()
        yield mirror


def _modes(repository: Repository, sha: str) -> dict[PurePosixPath, str]:
    listing = repository.text("ls-tree", "-r", "-z", "--full-tree", sha)
    entries = (line.partition("\t") for line in listing.split("\0") if line)
    return {PurePosixPath(path): facts.split()[0] for facts, _, path in entries}
