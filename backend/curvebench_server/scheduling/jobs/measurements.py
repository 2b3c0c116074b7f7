"""Takes in a measure job's result, and gives each run that waits for it an entry."""

import gzip

from pydantic_core import to_json
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.chips.targets import TARGETS
from curvebench_common.errors import UserError
from curvebench_common.results.judging import Exposure, secret_bytes, timing_detail
from curvebench_common.results.scope import Scope
from curvebench_common.wire import PostedResult
from curvebench_server.results.known import Outcome, known_of
from curvebench_server.results.models import Result
from curvebench_server.results.store import (
    NewEntry,
    SeriesName,
    add_entry,
    content_key,
    result_key,
)
from curvebench_server.scheduling.boards.models import Board
from curvebench_server.scheduling.jobs.leases import image_of, waiting_runs
from curvebench_server.scheduling.models import Job
from curvebench_server.scheduling.runs.lifecycle import settle
from curvebench_server.storage.artifacts import Artifacts
from curvebench_server.storage.base import now

_STORED = select(Result).filter_by(project_id=bindparam("project"), key=bindparam("key"))


def draft_result(artifacts: Artifacts, posted: PostedResult) -> Result:
    """Store a result's files, which is too slow to do inside a transaction."""
    measured = posted.measurement
    listing = posted.listing and gzip.compress(to_json(posted.listing), 6, mtime=0)
    exposure, scope = Exposure.of(measured), measured.scope
    apart = {"vectors", "profile", "instruction_costs", "timing_basis", *Exposure.model_fields}
    apart |= set(Scope.model_fields)
    return Result(
        **measured.model_dump(exclude=apart),
        **secret_bytes(measured),
        **(scope.columns() if scope else {}),
        scope=scope.model_dump_json() if scope else None,
        exposure=exposure.model_dump_json() if exposure else None,
        timing_basis=measured.timing_basis if measured.timing else None,
        coverage=measured.coverage,
        fingerprint=posted.fingerprint,
        timing_detail=timing_detail(measured),
        vectors=artifacts.put(to_json(measured.vectors)) if measured.vectors else None,
        profile=artifacts.put(to_json(measured.profile)) if measured.profile else None,
        listing=artifacts.put(listing) if listing else None,
    )


def accept_result(db: Session, job: Job, draft: Result) -> None:
    if job.image_id is None:
        raise UserError(f"Job {job.id} builds, and has no result.")
    image = image_of(db, job)
    board = job.board or ""
    if board:
        fits = draft.method == db.scalar(select(Board.method).filter_by(name=board))
        draft.runner = board
    else:
        fits = draft.method == TARGETS[image.target].simulator_method
    if not fits:
        raise UserError(f"The method '{draft.method}' doesn't fit job {job.id}.")

    known = known_of(db, image.id)
    draft.project_id, draft.image_id = image.project_id, image.id
    draft.thorough, draft.thorough_plan = job.thorough, job.thorough_plan
    if board and draft.coverage == "partial" and known.passed_on_simulator:
        draft.coverage = "with-simulator"
    draft.key = result_key(image, draft)
    if board:  # it may count differently next time, so each of its results is kept
        draft.key = content_key(draft.key, board, job.id)
    result = db.scalar(_STORED, {"project": draft.project_id, "key": draft.key})
    waiting = waiting_runs(db, job)  # before any change, so that all are written together
    if result is None:
        db.add(result := draft)
        db.flush()
    else:  # it may have been measured again because it had lost these
        result.vectors, result.profile = draft.vectors, draft.profile
    job.state, job.finished_at = "done", now()
    outcome = known.in_place_of(Outcome.of(result))
    for pending, run, build in waiting:
        series = SeriesName(
            pending.target, pending.operation, pending.strategy, outcome.method, board
        )
        run.pending -= 1
        db.delete(pending)
        add_entry(db, run, NewEntry.of(series, build, outcome))
        settle(db, run)
