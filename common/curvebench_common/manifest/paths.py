"""Turns a manifest's paths and patterns into files, all of them inside the project."""

import glob
import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from curvebench_common.errors import UserError, suggestion

MAX_FILES = 10_000
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 4095


class ProjectPaths:
    """Results are relative to `folder`, where the manifest is; `root` is as far as they reach."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self.root = root
        self._matches: dict[str, list[str]] = {}

    def files(self, pattern: str, place: str) -> list[str]:
        if pattern not in self._matches:
            self._matches[pattern] = self._find(pattern, place)
        return self._matches[pattern]

    def file(self, path: str, place: str) -> str:
        path = self._inside(path, place)
        if not (self.folder / path).is_file():
            raise self._not_found("file", path, place)
        return path

    def directory(self, path: str, place: str) -> str:
        path = self._inside(path, place)
        if not (self.folder / path).is_dir():
            raise self._not_found("folder", path, place)
        return path

    def _find(self, pattern: str, place: str) -> list[str]:
        pattern = self._inside(pattern, place)
        if (self.folder / pattern).is_file():
            return [pattern]
        found = []
        for count, match in enumerate(self._glob(pattern)):
            if count == MAX_FILES:
                raise UserError(f"{place}: '{pattern}' matches over {MAX_FILES} files. Narrow it.")
            if (self.folder / self._inside(match, place)).is_file():
                found.append(match)
        if not found:
            raise self._not_found("file", pattern, place)
        return sorted(found)

    def _glob(self, pattern: str) -> Iterator[str]:
        """Like `glob`, but each step visits a folder once, however many links lead to it."""
        *steps, last = pattern.split("/")
        if last == "**":
            steps, last = [*steps, "**"], "*"
        folders = [""]
        for step in steps:
            if step == "**":
                folders = self._distinct_folders(folders, with_those_below=True)
            else:
                folders = self._distinct_folders(self._matching(folders, step))
        return self._matching(folders, last)

    def _matching(self, folders: list[str], name: str) -> Iterator[str]:
        for folder in folders:
            for match in sorted(glob.iglob(name, root_dir=self.folder / folder)):  # noqa: PTH207
                yield f"{folder}/{match}" if folder else match

    def _distinct_folders(self, paths: Iterable[str], with_those_below: bool = False) -> list[str]:
        """Links come last, so that a folder keeps its own name."""
        found: dict[str, str] = {}
        pending: deque[str] = deque()

        def add(more: Iterable[str]) -> None:
            for path in more:
                if (self.folder / path).is_dir():
                    is_link = (self.folder / path).is_symlink()
                    (pending.append if is_link else pending.appendleft)(path)

        add(paths)
        while pending:
            path = pending.popleft()
            if (real := os.path.realpath(self.folder / path)) not in found:
                found[real] = path
                add(self._matching([path], "*") if with_those_below else ())
        return list(found.values())

    def _inside(self, written: str, place: str) -> str:
        path = os.path.normpath(written.replace("\\", "/"))
        if Path(path).is_absolute() or path[1:3] == ":/":
            raise UserError(f"{place}: '{written}' is absolute. Make it relative to the manifest.")
        whole = os.fsencode(self.folder / path)
        if len(whole) > _MAX_PATH_BYTES or max(map(len, whole.split(b"/"))) > _MAX_NAME_BYTES:
            raise UserError(f"{place}: '{written[:60]}...' is too long for a path. Shorten it.")
        plain = Path(os.path.normpath(self.folder / path))
        if not all(p.is_relative_to(self.root) for p in (plain, Path(os.path.realpath(plain)))):
            raise UserError(
                f"{place}: '{written}' leaves the project, by '..' or by a link. "
                "Move or copy it into the project."
            )
        return path

    def _not_found(self, kind: str, path: str, place: str) -> UserError:
        for step in (Path(path), *Path(path).parents):
            if (link := self.folder / step).is_symlink() and not link.exists():
                return UserError(
                    f"{place}: '{step}' is a dangling link: '{link.readlink()}' doesn't exist. "
                    "Correct the link, or check out the submodule that it leads into."
                )
        parent = (self.folder / path).parent
        names = [entry.name for entry in parent.iterdir()] if parent.is_dir() else []
        hint = f" {suggestion(Path(path).name, names)}" if names else ""
        return UserError(
            f"{place}: there is no {kind} '{path}' (paths are relative to the manifest).{hint}"
        )
