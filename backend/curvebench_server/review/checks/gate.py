"""The budgets and thresholds at the tip of a base branch.

A merge base's own would not do: its author chooses it, by where they branch off.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from pydantic import BaseModel

from curvebench_common.comparison import Figures, SeriesKey
from curvebench_common.errors import UserError, lies_in_the_machine
from curvebench_common.git.repository import GitError
from curvebench_common.git.trees import unpack_tree
from curvebench_common.manifest.overlay import Overlay, overlaid_manifest_folder
from curvebench_common.manifest.recipes import matches
from curvebench_common.manifest.survey import survey
from curvebench_common.results.measurements import Budget, Thresholds
from curvebench_common.results.toolchain import compiler_of
from curvebench_server.github_api.client import GitHubError
from curvebench_server.projects.mirrors import open_tree
from curvebench_server.projects.models import Commit, Project
from curvebench_server.projects.overlays import stored_overlay
from curvebench_server.review.comparisons.queries import BySeries
from curvebench_server.server import Server
from curvebench_server.storage.artifacts import digest_of_stream


class Gate(BaseModel):
    thresholds: Thresholds
    budgets: list[tuple[str, str, str, str, Budget]]
    """With target, operation, strategy and the pattern for the toolchain."""

    def budgets_for(self, base: BySeries, head: BySeries) -> dict[SeriesKey, Budget | None]:
        """Return what takes the place of the merge base's budgets: wherever a figure changes."""
        stated = {each[:3]: each[3:] for each in self.budgets}
        budgets = {}
        for key, after in head.items():
            before = base.get(key)
            pattern, budget = stated.get(key[:3], ("*", None))
            holds = any(
                side and matches(compiler_of(side.toolchain), [pattern]) for side in (before, after)
            )
            if before is None or _sizes(before) != _sizes(after):
                budgets[key] = budget if holds else None
        return budgets


def _sizes(figures: Figures) -> list[int | None]:
    return [getattr(figures, name) for name in Budget.model_fields]


_MAX_KEPT = 16
_kept: dict[tuple[str, str | None, str], Gate] = {}
"""By all that decides them. Each push to a pull request asks for its base branch's again."""


def read_gate(server: Server, project: Project, tip: Commit, overlay: str) -> Gate | None:
    """Return None if it has no sound manifest. This only parses: none of the commit's code runs."""
    files = stored_overlay(server, overlay) if overlay else None
    try:
        with open_tree(server, project, tip) as packed:
            key = digest_of_stream(packed), project.manifest_folder, overlay
            gate = _kept.get(key) or _read(packed, project.manifest_folder, files)
    except UserError as error:
        if isinstance(error, GitError | GitHubError) or lies_in_the_machine(error):
            raise  # an outage must not lift the gate
        return None
    if len(_kept) >= _MAX_KEPT:
        _kept.clear()
    _kept[key] = gate
    return gate


def _read(packed: IO[bytes], given: str | None, overlay: Overlay | None) -> Gate:
    with TemporaryDirectory() as folder:
        tree = Path(folder).resolve()
        unpack_tree(packed, tree)
        return Gate(**survey(overlaid_manifest_folder(tree, given, overlay), tree)._asdict())
