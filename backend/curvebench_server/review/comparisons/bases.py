"""Chooses what to compare a commit with, where the user has named no base."""

from collections import Counter

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from curvebench_server.projects.lookup import summaries
from curvebench_server.projects.models import Commit, Project
from curvebench_server.projects.schemas import CommitSummary
from curvebench_server.results.nearest import Lookback

_MOST_BASES = 6


class Base(BaseModel):
    commit: CommitSummary
    series: int = Field(description="For how many it is the nearest measured ancestor.")


def bases_of(db: Session, project: Project, head: Commit) -> list[Base]:
    """Return the nearest measured ancestors of the project's series, the farthest first.

    The farthest is the default base. A nearer one lacks some of the series, as a bisection's probe
    does, so a comparison with it would miss what has happened to those. The head may be such a
    probe itself, which is why its own series are not enough.
    """
    lookback = Lookback(db, project)
    known, own = lookback.series, lookback.entries_at(head.id)
    simulated = [one for one, name in known.items() if name.method in ("simulated", "modelled")]
    if own and all(known[one].method == "imported" for one in own):
        simulated = []
    # Few commits have been on boards, so those count only where nothing else does.
    for series in (simulated, own, known):
        if found := lookback.before(head.id, series):
            break
    counts = Counter(entry.commit for entry in found.values())
    commits = sorted(counts, key=lookback.graph.place)[:_MOST_BASES]
    named = summaries(db, commits)
    return [Base(commit=named[commit], series=counts[commit]) for commit in commits]
