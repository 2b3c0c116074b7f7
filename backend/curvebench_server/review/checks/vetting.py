"""What checks and runs say about a commit that no branch holds."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from curvebench_server.results.runs import Run
from curvebench_server.review.checks.models import Check
from curvebench_server.server import Vetting


def vetting_of(db: Session, commit_id: int) -> Vetting:
    of_pulls = select(Check).filter_by(head_id=commit_id).where(Check.pull_request.is_not(None))
    checks = db.scalars(of_pulls.order_by(Check.id.desc())).all()
    runs = select(Run.id).filter_by(commit_id=commit_id).where(Run.trigger != "import")
    return Vetting(
        pull_request=checks[0].pull_request if checks else None,
        approved_into=[check.base_branch for check in checks if check.head_run],
        has_run=db.scalar(runs.limit(1)) is not None,
    )
