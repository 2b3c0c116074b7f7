"""What is known of images already. Rules for which result counts are in `common.prevailing`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from curvebench_common.results.measurements import Coverage, Method, Status, Timing
from curvebench_common.results.prevailing import prevailing, standing
from curvebench_common.wire import BOARD_METHODS
from curvebench_server.results.models import Result
from curvebench_server.storage.base import one_of


class Outcome(NamedTuple):
    """As much of a result as it takes to reuse it and to judge it."""

    id: int
    image_id: int
    method: Method
    runner: str
    fingerprint: str
    thorough: bool
    thorough_plan: str | None
    coverage: Coverage | None
    status: Status | None
    timing: Timing | None
    cycles: int | None
    stack_bytes: int | None
    heap_bytes: int | None
    secret_stack_bytes: int | None
    secret_register_bytes: int | None
    vectors: str | None
    profile: str | None
    listing: str | None

    @staticmethod
    def of(result: Result) -> "Outcome":
        return Outcome._make(getattr(result, name) for name in Outcome._fields)

    @property
    def files(self) -> list[str]:
        return [file for file in (self.vectors, self.profile, self.listing) if file]

    @property
    def board(self) -> str:
        """Empty for a simulator."""
        return self.runner if self.method in BOARD_METHODS else ""


_OUTCOMES = select(*(getattr(Result, name) for name in Outcome._fields)).order_by(Result.id)
_OF_IMAGE = _OUTCOMES.where(Result.image_id == bindparam("image"))


class Known(NamedTuple):
    """All results of one image, oldest first."""

    outcomes: Sequence[Outcome] = ()

    def of(self, board: str = "") -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.board == board]

    def reusable(self, thorough: bool, thorough_plan: str | None) -> list[Outcome]:
        """Return those that ran what is asked for, newest first. A partial one never did.

        What a board found before it last failed the image is left out.
        """
        failed_at = {
            one.board: one.id for one in self.outcomes if one.board and one.status != "pass"
        }
        return [
            outcome
            for outcome in reversed(self.outcomes)
            if (outcome.thorough, outcome.thorough_plan) == (thorough, thorough_plan)
            and outcome.coverage != "partial"
            and outcome.id >= failed_at.get(outcome.board, 0)
        ]

    def in_place_of(self, own: Outcome) -> Outcome:
        """Return what enters the series of this result's runner."""
        alone = all(one is own for one in self.outcomes)  # as nearly all of a commit's are
        return own if alone else prevailing(own, self.of(own.board))

    @property
    def passed_on_simulator(self) -> bool:
        """Whether a simulator has run every vector, and no failure that it found still stands."""
        found = standing(self.of())
        ran_all = any(outcome.coverage == "full" for outcome in found)
        return ran_all and all(outcome.status == "pass" for outcome in found)

    @property
    def spares_boards(self) -> bool:
        """Once any board has failed an image, a simulator's word for it is no longer enough."""
        failed = any(outcome.board and outcome.status != "pass" for outcome in self.outcomes)
        return self.passed_on_simulator and not failed


def known_of(db: Session, image_id: int) -> Known:
    rows = db.connection().execute(_OF_IMAGE, {"image": image_id}).all()
    return Known([Outcome._make(row) for row in rows])


def known_of_each(db: Session, images: Collection[int]) -> dict[int | None, Known]:
    by_image: dict[int | None, list[Outcome]] = defaultdict(list)
    for row in db.connection().execute(_OUTCOMES.where(one_of(Result.image_id, images))).all():
        by_image[row.image_id].append(Outcome._make(row))
    return defaultdict(Known, {image: Known(outcomes) for image, outcomes in by_image.items()})
