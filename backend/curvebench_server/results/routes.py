import csv
import json
import re
from collections.abc import Iterator
from itertools import chain
from types import SimpleNamespace
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import FileResponse, StreamingResponse

from curvebench_common.images.source_lines import SourceMap
from curvebench_common.results.columns import spreadsheet_safe
from curvebench_common.results.judging import Exposure
from curvebench_common.results.scope import Scope
from curvebench_server.errors import NotFound
from curvebench_server.projects.graph import branch_tips, graph_of
from curvebench_server.projects.guard import StillAllowed
from curvebench_server.projects.models import Commit, Project
from curvebench_server.results.judged import exposure_of, scope_of
from curvebench_server.results.models import Build, Entry, Result, Series
from curvebench_server.results.rows import (
    AFTER_IDS,
    FIELDS,
    Row,
    RowSelection,
    commit_fields,
    shared_fields,
)
from curvebench_server.results.schemas import EntryDetail, ResultFilter, ResultPage, ResultRow
from curvebench_server.server import ThisServer
from curvebench_server.web.responses import plain_json
from curvebench_server.web.rows import find_row

router = APIRouter(tags=["results"])

EntryId = Annotated[int, Path(ge=1, lt=2**53)]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


@router.get("/results", response_model=list[ResultRow])
def list_results(page: Annotated[ResultPage, Query()], server: ThisServer) -> Response:
    """By project, newest commit first, then by target, operation and strategy."""
    batches = RowSelection(server.database, page).batches(list, page.offset, page.limit)
    whole = (
        (*commit, *shared, run, series, entry, *branch, *last)
        for commit, shared, run, series, entry, branch, last in chain.from_iterable(batches)
    )
    return plain_json([dict(zip(FIELDS, row, strict=True)) for row in whole])


@router.get("/results.csv", response_class=CsvResponse)
def download_results(
    wanted: Annotated[ResultFilter, Query()], server: ThisServer, still_allowed: StillAllowed
) -> CsvResponse:
    """The same rows without a limit, as RFC 4180 has it, in UTF-8 with a byte-order mark.

    No cell can become a formula.
    """
    name = f"curvebench-run-{wanted.run}.csv" if wanted.run else "curvebench-results.csv"
    return CsvResponse(
        _csv_chunks(RowSelection(server.database, wanted), still_allowed),
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _csv_chunks(selection: RowSelection, still_allowed: StillAllowed) -> Iterator[str]:
    # Without the byte-order mark, Excel doesn't take it for UTF-8.
    yield f"\ufeff{','.join(FIELDS)}\r\n"
    for rows in selection.batches(_csv_cells):
        if not still_allowed():  # break the connection, or the part would pass for the whole
            raise ConnectionAbortedError("A download was cut off, since its caller's access ended.")
        yield "".join(["%s,%s,%d,%d,%d,%s,%s\r\n" % row for row in rows])  # noqa: UP031, quicker


def _csv_cells(rows: list[Row]) -> list[str]:
    # Hardly any text is unsafe, so looking at each distinct one once is much quicker.
    texts = [cell for cell in set(chain.from_iterable(rows)) if isinstance(cell, str)]
    all_safe = spreadsheet_safe(texts) == texts
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerows(rows if all_safe else map(spreadsheet_safe, rows))
    return [line.removesuffix("\r\n") for line in lines]


@router.get("/entries/{entry_id}")
def get_entry(entry_id: EntryId, server: ThisServer) -> EntryDetail:
    with server.database.reading() as db:
        entry = find_row(db, Entry, entry_id)
        commit = db.get_one(Commit, entry.commit_id)
        project = db.get_one(Project, commit.project_id)
        build = db.get_one(Build, entry.build_id)
        result = db.get_one(Result, entry.result_id) if entry.result_id else Result()
        [row] = shared_fields(db.connection(), [entry_id])
        branch = graph_of(db, project).branch_names(branch_tips(db, project))(commit.id)
    ids = entry.run_id, entry.series_id, entry.id, branch
    head = commit_fields(project.name, commit.sha, commit.committed_at)
    fields = (*head, *row[1:AFTER_IDS], *ids, *row[AFTER_IDS:])
    elf = server.artifacts.get(build.elf)
    source_line = SourceMap(elf or b"").name_at
    if divergence := result.divergence:
        divergence = {**divergence, "source_line": source_line(divergence["address"])}
    exposure = exposure_of(result.exposure) or Exposure()
    addresses = {
        *(place.address for place in exposure.places),
        *(caller.address for place in exposure.places for caller in place.callers),
        *(declaration.address for declaration in exposure.declarations if declaration.address),
    }
    lines = {address: source_line(address) for address in addresses}
    lists = {"profile": result.profile, "symbols": build.symbols, "vectors": result.vectors}
    return EntryDetail.model_validate(
        {
            **dict(zip(FIELDS, fields, strict=True)),
            **{
                name: json.loads(server.artifacts.get(file) or "[]") for name, file in lists.items()
            },
            "description": build.description,
            "budget": build.budget,
            "thorough": bool(result.thorough),
            "stack_wiped": result.stack_wiped,
            "divergence": divergence,
            **dict(exposure),
            **dict(scope_of(result.scope) or Scope()),
            "expect_wiped": build.expect_wiped or [],
            "residue": result.residue,
            "secret_spread": result.secret_spread,
            "source_lines": {address: line for address, line in lines.items() if line},
            "log": (server.artifacts.get(build.log) or b"").decode(),
            "has_elf": elf is not None,
        }
    )


@router.get(
    "/entries/{entry_id}/elf",
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_elf(entry_id: EntryId, server: ThisServer) -> FileResponse:
    with server.database.reading() as db:
        entry = find_row(db, Entry, entry_id)
        series, elf = db.get_one(Series, entry.series_id), db.get_one(Build, entry.build_id).elf
    if not elf or not server.artifacts.is_intact(elf):
        raise NotFound(
            "This entry has no ELF file: it didn't build or was imported, or the file was pruned "
            "or damaged. Then a new run of its commit brings it back."
        )
    name = re.sub(r"[^\w.-]", "_", f"{series.target}-{series.operation}-{series.strategy}.elf")
    return FileResponse(
        server.artifacts.path(elf), media_type="application/octet-stream", filename=name
    )
