"""Takes an object or an archive from the project, to be linked as it is."""

import re
from pathlib import Path

from curvebench_worker.build.steps import Made, Product, StepError, Steps

MAX_PREBUILT_BYTES = 256 << 20

_MAGIC = {".o": b"\x7fELF", ".a": b"!<arch>\n"}
_HARNESS_MEMBER = re.compile(rb"\.harness[/ \0\n]")


def prebuilt_product(steps: Steps, folder: Path, name: str) -> Product:
    """Copy it among the products, so that an image is linked again whenever the file changes."""
    return steps.run(Path(name).name, ("prebuilt", name), lambda: _read(folder / name, name))


def _read(path: Path, name: str) -> Made:
    if path.stat().st_size > MAX_PREBUILT_BYTES:
        raise StepError(f"{name} is larger than the limit of {MAX_PREBUILT_BYTES >> 20} MiB")
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise StepError(f"{name} is a Git LFS pointer; commit the file itself")
    if content.startswith(b"!<thin>"):
        raise StepError(f"{name} is a thin archive, which holds no code; make it without `ar -T`")
    # A linker takes any other file for a script.
    if not content.startswith(_MAGIC[path.suffix]):
        raise StepError(f"{name} is not {'an ELF object' if path.suffix == '.o' else 'an archive'}")
    # The linker script knows the harness's objects by this ending, and no size counts them.
    if path.suffix == ".a" and _HARNESS_MEMBER.search(content):
        raise StepError(f"{name} has a member whose name ends in .harness; rename it")
    return Made(content, "", [name])
