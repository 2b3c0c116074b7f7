"""Keeps the plans of built-in operations on disk, since a reference may take seconds."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path

from curvebench_common.files.checked_file import read_checked, write_checked
from curvebench_common.files.locations import cache_folder
from curvebench_common.images.plan import Plan


@cache
def _source_digest() -> str:
    """Return a hash of all that decides a plan: this package with its data, and the plan's form."""
    package = Path(__file__).parent
    digest = sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.json")]):
        digest.update(sha256(path.read_bytes()).digest())
    for name in ("plan.py", "signature.py"):
        digest.update((package.parent / "images" / name).read_bytes())
    return digest.hexdigest()[:24]


def stored_plan(name: str, make: Callable[[], Plan]) -> Plan:
    """Return the stored plan, or else make and store it. A broken cache costs only time."""
    path = cache_folder() / "plans" / _source_digest() / f"{name}.json"
    if stored := read_checked(path):
        return Plan.model_validate_json(stored)
    plan = make()
    write_checked(path, plan.model_dump_json().encode())
    return plan
