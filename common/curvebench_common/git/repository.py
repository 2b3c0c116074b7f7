"""A repository on this machine, and a mirror of one from anywhere.

No name from a user or a repository ever reaches git where it could be taken for an option.
"""

import os
import re
import subprocess
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from curvebench_common.errors import UserError

TIMEOUT_SECONDS = 900

_LAST_TIMESTAMP = int(datetime(9999, 1, 1, tzinfo=UTC).timestamp())
_FETCHABLE = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}|refs/[\w./-]+")
# Git sets these for its hooks. They would point our commands at the caller's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
# Of the caller's environment, a stranger's git gets only the way to the network.
_HARMLESS = re.compile(r"PATH|GIT_EXEC_PATH|GIT_SSL_CA\w+|SSL_CERT_\w+|(?i:\w+_proxy)")
_OUTAGE = re.compile(r"unable to (access|connect|look up)(?!.*error: 40[134])|git gave no answer")


class GitError(UserError):
    pass


@dataclass(frozen=True)
class CommitInfo:
    sha: str
    parents: tuple[str, ...]
    committed_at: datetime
    author: str
    subject: str


@dataclass(frozen=True)
class Login:
    """For the host of one URL. It reaches git by the environment, which `ps` doesn't show."""

    url: str
    user: str
    password: str = field(repr=False)

    def environment(self) -> dict[str, str]:
        site, count = urlsplit(self.url), int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        pair = b64encode(f"{self.user}:{self.password}".encode()).decode()
        return {
            "GIT_CONFIG_COUNT": str(count + 1),
            f"GIT_CONFIG_KEY_{count}": f"http.{site.scheme}://{site.netloc}/.extraHeader",
            f"GIT_CONFIG_VALUE_{count}": f"Authorization: Basic {pair}",
        }


class Stranger:
    """In place of a `Login`: no SSH, no folder, and no credentials from any file of this user."""

    def environment(self) -> dict[str, str]:
        return {
            "GIT_ALLOW_PROTOCOL": "git:http:https",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "HOME": os.devnull,  # for .netrc
        }


def without_credentials(text: str) -> str:
    """Remove `user:password@` from each URL in a text."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def holds_secret(url: str) -> bool:
    """Over HTTP a user's name may be a token. Over SSH it is only a name."""
    return bool(re.match(r"(?!ssh:)[\w+]+://[^/]*@|ssh://[^/]*:[^/]*@", url))


def is_local(url: str) -> bool:
    return url.startswith("file://") or ":" not in url.partition("/")[0]


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @staticmethod
    def containing(folder: Path) -> "Repository | None":
        """Return the checkout that a folder belongs to, if any."""
        if not any((above / ".git").exists() for above in (folder, *folder.resolve().parents)):
            return None
        return Repository(Path(Repository(folder).text("rev-parse", "--show-toplevel")))

    def git(
        self, *arguments: str, stdin: bytes = b"", login: Login | Stranger | None = None
    ) -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        if isinstance(login, Stranger):
            environment = {
                name: os.environ[name] for name in filter(_HARMLESS.fullmatch, os.environ)
            }
            environment["GIT_CEILING_DIRECTORIES"] = str(self.folder.resolve().parent)
        environment |= {
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "LC_ALL": "C",
            **(login.environment() if login else {}),
        }
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *arguments],
                input=stdin,
                capture_output=True,
                env=environment,
                timeout=TIMEOUT_SECONDS,
                start_new_session=True,  # without a terminal, ssh can't wait for a password
            )
        except FileNotFoundError:
            raise GitError("git is not installed. Install it, as by `apt install git`.") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git gave no answer in {TIMEOUT_SECONDS} s") from None
        except ValueError:
            raise GitError("a name holds a character that git can't take") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise GitError(without_credentials(cause.removeprefix("fatal: ")))
        return done.stdout

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return self.git(*arguments, stdin=stdin).decode(errors="replace").removesuffix("\n")

    def resolve(self, ref: str) -> str | None:
        """Return the hash of the commit that a branch, tag or other revision names."""
        try:
            sha = self.text("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
        except GitError:
            return None
        return sha if sha.isalnum() else None  # git echoes the caret of "^main"

    def merge_base(self, one: str, other: str) -> str | None:
        try:
            return self.text("merge-base", "--end-of-options", one, other)
        except GitError:  # they share no history
            return None

    def first_parents(self, tip: str, after: str | None) -> list[str]:
        """Return the hashes of `after..tip` along first parents, the newest first."""
        return self.text("rev-list", "--first-parent", f"{after}..{tip}" if after else tip).split()

    def path_between(self, old: str, new: str) -> list[str]:
        """Return the hashes after `old` up to `new`, by first parents wherever those lead there."""
        listing = self.text("rev-list", "--ancestry-path", "--parents", f"{old}..{new}")
        parents = {sha: rest for sha, *rest in map(str.split, listing.splitlines())}
        path = []
        while new in parents:
            path.append(new)
            new = next(sha for sha in parents[new] if sha == old or sha in parents)
        return path[::-1]

    def off_branches(self, tips: Iterable[str]) -> set[str]:
        """Return those of these hashes and their ancestors that no branch or tag holds."""
        listed = "".join(f"{sha}\n" for sha in tips).encode()
        return set(
            self.text("rev-list", "--stdin", "--not", "--branches", "--tags", stdin=listed).split()
        )

    def has_file(self, sha: str, path: str) -> bool:
        return bool(self.git("ls-tree", "--full-tree", sha, "--", path))

    def branches(self) -> dict[str, str]:
        listing = self.text(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split(" ") for line in listing.split("\n") if line)

    def tags(self) -> dict[str, str]:
        """Return the hash of each tag's commit. A tag of a file or a folder is left out."""
        names = self.text("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").split("\n")
        asked = "".join(f"refs/tags/{name}^{{commit}}\n" for name in names).encode()
        found = self.text("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
        return {name: sha for name, sha in zip(names, found, strict=True) if sha.isalnum()}

    def ancestry(self, tips: Iterable[str], known: Iterable[str] = ()) -> list[CommitInfo]:
        """Return the tips and their ancestors, parents first, except those of known commits."""
        listing = self.text(
            "rev-list",
            "--topo-order",
            "--reverse",
            "--ignore-missing",
            "--format=%H%x00%P%x00%ct%x00%an%x00%s",
            "--stdin",
            stdin="".join([*(f"{s}\n" for s in tips), *(f"^{s}\n" for s in known)]).encode(),
        )
        rows = (line.split("\0", 4) for line in listing.split("\n") if "\0" in line)
        return [
            CommitInfo(sha, tuple(parents.split()), _time(seconds), author, subject)
            for sha, parents, seconds, author, subject in rows
        ]


def needs_credentials(here: Repository, url: str) -> bool | None:
    """Whether a stranger is refused at this URL, or None if its host answers nobody.

    A host that only this user's own settings reach, by a proxy or a certificate, refuses strangers.
    """
    if (refused := _refuses_strangers(here, url)) is not None:
        return refused
    try:
        here.git("ls-remote", "--", url, "HEAD")
    except GitError:
        return None
    return _refuses_strangers(here, url) is not False


def _refuses_strangers(here: Repository, url: str) -> bool | None:
    if is_local(url):
        return False
    try:
        url = here.text("ls-remote", "--get-url", "--", url)  # as `insteadOf` rewrites it
        if is_local(url):
            return False
        if holds_secret(url):
            return True
        here.git("ls-remote", "--", url, "HEAD", login=Stranger())
    except GitError as error:
        return None if _OUTAGE.match(str(error)) else True
    return False


def _time(seconds: str) -> datetime:
    stamp = int(seconds) if seconds.isdecimal() else 0
    return datetime.fromtimestamp(min(stamp, _LAST_TIMESTAMP), UTC)


class Mirror(Repository):
    """A bare copy that never forgets a commit. The URL is not written into it."""

    def __init__(
        self, folder: Path, url: str, login: Callable[[], Login | Stranger | None] = lambda: None
    ) -> None:
        super().__init__(folder.resolve())
        self.url = url
        self.login = login

    def update(self) -> None:
        self._fetch(
            "--prune", "--", self.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"
        )

    def find(self, ref: str) -> str | None:
        """Like `resolve`, but ask the origin for what no branch holds, like `refs/pull/7/head`."""
        sha = self.resolve(ref)
        if sha == ref or not _FETCHABLE.fullmatch(ref):
            return sha
        try:
            self._fetch("--", self.url, f"+{ref}:{ref}" if ref.startswith("refs/") else ref)
        except GitError:
            return sha
        return self.resolve(ref)

    def default_branch(self) -> str | None:
        listing = self.git("ls-remote", "--symref", "--", self.url, "HEAD", login=self.login())
        found = re.match(r"ref: refs/heads/(.+)\tHEAD", listing.decode(errors="replace"))
        return found[1] if found else None

    def trial_merges(self) -> set[str]:
        """Return the hashes of the merges that GitHub keeps ready for open pull requests."""
        listing = self.git("ls-remote", "--", self.url, "refs/pull/*/merge", login=self.login())
        return set(re.findall(r"^(\w+)\trefs/pull/\d+/merge$", os.fsdecode(listing), re.M))

    def _fetch(self, *arguments: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "curvebench.lock"):
            if not (self.folder / "HEAD").exists():
                self.git("init", "--bare", "--quiet", "--template=")
            self.git(
                *("-c", "gc.pruneExpire=never", "-c", "gc.autoDetach=false"),
                *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"),
                *arguments,
                login=self.login(),
            )
