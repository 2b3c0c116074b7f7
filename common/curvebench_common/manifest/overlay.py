"""An overlay: a manifest, adapter and vectors that are laid over each commit before it is built.

So a commit that has never heard of Curvebench is measured under its own hash.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, Field, field_validator

from curvebench_common.errors import UserError
from curvebench_common.manifest.loading import MANIFEST_NAME, manifest_folder
from curvebench_common.wire import Blob

MAX_OVERLAY_BYTES = 128 << 20
MAX_OVERLAY_FILES = 1000

_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 1000
_ONLY_WHAT_IS_NEEDED = "Keep only the manifest, the adapter and the vectors in it."


class Overlay(BaseModel, extra="forbid"):
    files: dict[str, Blob] = Field(
        min_length=1,
        max_length=MAX_OVERLAY_FILES,
        description="Each file in base64, by its path from the top of the repository.",
    )

    @field_validator("files")
    @classmethod
    def _checked_and_sorted(cls, files: dict[str, bytes]) -> dict[str, bytes]:
        for name in files:
            if not _is_plain_path(name):
                raise ValueError(f"{name[:100]!r} is not a plain path inside the repository")
            if any(str(folder) in files for folder in PurePosixPath(name).parents):
                raise ValueError(f"{name!r} lies in a folder that is also given as a file")
        if sum(map(len, files.values())) > MAX_OVERLAY_BYTES:
            raise ValueError(f"together they exceed {MAX_OVERLAY_BYTES >> 20} MiB")
        return dict(sorted(files.items()))

    def packed(self) -> bytes:
        """Return the same bytes for the same files. Their SHA-256 is the overlay's name."""
        return self.model_dump_json().encode()

    def lay_over(self, tree: Path) -> None:
        """Whatever the commit has in a file's way gives way, and no link is written through."""
        for name, content in self.files.items():
            path = tree / name
            for folder in reversed(PurePosixPath(name).parents[:-1]):
                if (tree / folder).is_symlink() or (tree / folder).is_file():
                    _remove(tree / folder, tree)
            _remove(path, tree)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def overlaid_manifest_folder(tree: Path, given: str | None, overlay: Overlay | None) -> Path:
    """Lay the overlay over a commit's tree, and return where the manifest then is.

    A manifest at the top of the overlay takes the place of the commit's, wherever that is.
    """
    if overlay:
        overlay.lay_over(tree)
    return tree if overlay and MANIFEST_NAME in overlay.files else manifest_folder(tree, given)


def read_overlay(folder: Path) -> Overlay:
    """Take a folder's files, without hidden ones, editors' backups and Python's caches."""
    if not folder.is_dir():
        raise UserError(f"The overlay {folder} is not a folder. Name the one with {MANIFEST_NAME}.")
    files: dict[str, bytes] = {}
    size = 0
    for path in _files_in(folder):
        name = path.relative_to(folder).as_posix()
        if not _is_plain_path(name):
            raise UserError(f"The overlay's file {name!r} has an odd or overlong name. Rename it.")
        if not path.is_file() or not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
            raise UserError(
                f"{path} is neither a file nor a link to a file of the overlay. Put a copy there."
            )
        size += path.stat().st_size
        if len(files) == MAX_OVERLAY_FILES or size > MAX_OVERLAY_BYTES:
            raise UserError(
                f"The overlay {folder} exceeds the limit of {MAX_OVERLAY_FILES:,} files or "
                f"{MAX_OVERLAY_BYTES >> 20} MiB. {_ONLY_WHAT_IS_NEEDED}"
            )
        files[name] = path.read_bytes()
    if not files:
        raise UserError(f"The overlay {folder} is empty. Put {MANIFEST_NAME} in it.")
    return Overlay(files=files)


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.endswith("~") or path.name == "__pycache__":
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path)
        else:
            yield path


def _is_plain_path(name: str) -> bool:
    return (
        name.isprintable()
        and len(name.encode()) <= _MAX_PATH_BYTES
        and all(
            part not in ("", ".", "..") and len(part.encode()) <= _MAX_NAME_BYTES
            for part in name.split("/")
        )
    )


def _remove(path: Path, tree: Path) -> None:
    if path.is_symlink() and path.is_dir():
        path.unlink()
        # Other links may have led through this one, and would now end somewhere else.
        for link in [link for link in tree.rglob("*") if link.is_symlink() and not link.exists()]:
            link.unlink()
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
