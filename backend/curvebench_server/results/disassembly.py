"""One function's instructions with their cycles, and with the source of the entry's own commit.

A worker has disassembled the image, so the server needs no toolchain and runs nothing.
"""

import gzip
import posixpath
from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from curvebench_common.errors import UserError
from curvebench_common.images.source_lines import SourceLine, SourceMap
from curvebench_common.manifest import MANIFEST_NAME
from curvebench_common.results.instructions import Listing, source_text
from curvebench_common.wire import BOARD_METHODS, MANIFEST_FOLDERS
from curvebench_server.auth.access import Caller
from curvebench_server.projects.models import Commit
from curvebench_server.projects.overlays import stored_overlay
from curvebench_server.results.models import Build, Entry, Result
from curvebench_server.results.routes import EntryId
from curvebench_server.results.runs import Run
from curvebench_server.server import Server, ThisServer
from curvebench_server.storage.trees import read_files
from curvebench_server.web.rows import find_row

router = APIRouter(tags=["results"])


class ListedInstruction(BaseModel):
    address: int
    text: str
    executions: int | None
    cycles: int | None = Field(description="Of all its executions, without any callee's.")
    line: str | None = Field(description="The source's file name and line number.")
    source: str | None = Field(
        description="That line's text. Only with a token, and only for a file of the repository."
    )


class Disassembly(BaseModel):
    """Executions and cycles are those of the median input, and null unless the result passes."""

    missing: str | None = Field(None, description="Why this entry has no disassembly at all.")
    functions: list[str] = Field([], description="All that the image has, the costliest first.")
    function: str | None = None
    instructions: list[ListedInstruction] = Field([], description="Empty if it has no such one.")
    notes: list[str] = Field([], description="What is left out, and why.")


@router.get("/entries/{entry_id}/disassembly")
def get_disassembly(
    entry_id: EntryId,
    server: ThisServer,
    caller: Caller,
    function: Annotated[str | None, Query(description="By default the costliest.")] = None,
) -> Disassembly:
    """A function's instructions. Their cycles add up to its own cycles in the entry's profile."""
    with server.database.reading() as db:
        entry = find_row(db, Entry, entry_id)
        commit = db.get_one(Commit, entry.commit_id)
        run = db.get_one(Run, entry.run_id)
        build = db.get_one(Build, entry.build_id)
        result = db.get_one(Result, entry.result_id) if entry.result_id else None
    packed = server.artifacts.get(result.listing) if result else None
    if packed is None:
        return Disassembly(missing=_why_missing(result))
    listing = Listing.model_validate_json(gzip.decompress(packed))
    ranked = {each.name: each for each in sorted(listing.functions, key=lambda f: -sum(f.cycles))}
    function = function or next(iter(ranked), "")
    instructions = list(ranked[function].instructions()) if function in ranked else []

    notes = []
    if listing.problem:
        notes.append(f"The worker could not disassemble this image: {listing.problem}.")
    if not listing.counted:
        notes.append("Only a result that passes has executions and cycles.")
    elf = server.artifacts.get(build.elf)
    source_map = SourceMap(elf or b"")
    lines = {each.address: source_map.at(each.address) for each in instructions}
    paths = {line.path for line in lines.values() if line and not posixpath.isabs(line.path)}
    files = _sources(server, run, commit, build, paths) if paths and caller else {}
    if elf is None:
        notes.append("The source lines have been pruned. A new run of the commit brings them back.")
    elif paths and not caller:
        notes.append("Sign in to see the source's text.")

    def located(line: SourceLine | None) -> dict[str, str | None]:
        text = source_text(files.get(line.path, []), line.number) if line else None
        return {"line": str(line) if line else None, "source": text}

    return Disassembly(
        functions=list(ranked),
        function=function,
        instructions=[
            ListedInstruction(
                address=each.address,
                text=each.text,
                executions=each.executions if listing.counted else None,
                cycles=each.cycles if listing.counted else None,
                **located(lines.get(each.address)),
            )
            for each in instructions
        ],
        notes=notes,
    )


def _why_missing(result: Result | None) -> str:
    if result is None:
        return "This entry didn't build, so it has no instructions."
    if result.method == "imported":
        return "These figures were imported, without their code."
    if result.method in BOARD_METHODS:
        return "A board can't count instructions. Open the simulator's result of this image."
    if result.listing:
        return "The server has lost this result's disassembly. Restore it from a backup."
    return (
        "An earlier release measured this result, and kept no instructions. "
        "Start a new run of this commit to get them."
    )


def _sources(
    server: Server, run: Run, commit: Commit, build: Build, paths: Collection[str]
) -> dict[str, list[bytes]]:
    """Return the lines of the files that were built, which are named from the manifest's folder."""

    def within(folder: str, path: str) -> str:
        return posixpath.normpath(posixpath.join(folder, path))

    try:
        overlay = stored_overlay(server, build.overlay).files if build.overlay else {}
    except UserError:
        return {}
    given = "." if MANIFEST_NAME in overlay else run.manifest_folder
    folders = (given,) if given else MANIFEST_FOLDERS
    names = {within(each, path) for each in folders for path in (MANIFEST_NAME, *paths)}
    files = read_files(server.artifacts, commit.tree, names) | overlay
    home = next((each for each in folders if within(each, MANIFEST_NAME) in files), folders[0])
    return {path: files.get(within(home, path), b"").splitlines() for path in paths}
