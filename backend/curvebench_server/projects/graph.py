"""A project's commits and their parents, kept in memory so that no request has to read them all.

A commit's *line* is the commit, its first parent, that one's first parent, and so on: the states
that its branch has been in. A commit that only an imported file names has no parents in git. It
follows the file's previous commit of the same branch by date, and git's first commit follows the
last such commit of the default branch.
"""

import threading
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush
from weakref import WeakKeyDictionary

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from curvebench_server.projects.models import Branch, Commit, CommitParent, Project

NO_BRANCH = "(no branch)"
"""In place of a branch's name. Git allows no space in one."""

_NONE = -1


@dataclass(frozen=True)
class Span:
    """Some commits of a graph, by id. Going through them costs only as much as is read."""

    graph: "CommitGraph"
    newest_first: Callable[[], Iterator[int]]
    has: Callable[[int], bool]

    def among(self, commits: Iterable[int]) -> list[int]:
        """Return those of these commits that it has, the newest first."""
        return sorted(filter(self.has, set(commits)), key=self.graph.place, reverse=True)


class CommitGraph:
    """Inside, a commit is its place in git order, where every parent comes before its children."""

    def __init__(
        self, rows: Iterable[tuple[int, int, str | None, int | None]], default_branch: str | None
    ) -> None:
        """Take a row for each parent of each commit, in git order, as `_ROWS` gives them."""
        self._default_branch = default_branch
        self._ids, self._parent = array("l"), array("l")
        self._places: dict[int, int] = {}
        self._merged: dict[int, list[int]] = {}
        self._filed_under: dict[int, str] = {}
        last_imported: dict[str | None, int] = {}
        for commit, generation, branch, parent_id in rows:
            parent = self._places.get(parent_id or 0, _NONE)
            if commit in self._places:
                self._merged.setdefault(self._places[commit], []).append(parent)
                continue
            place = self._places[commit] = len(self._ids)
            if not generation:
                parent = last_imported.get(branch or default_branch, _NONE)
                if branch != NO_BRANCH:
                    last_imported[branch or default_branch] = place
                self._filed_under[place] = branch or default_branch or ""
            elif parent == _NONE:
                parent = last_imported.get(default_branch, _NONE)
            self._ids.append(commit)
            self._parent.append(parent)
        self._number_descendants()
        self._all_ancestors = lru_cache(4)(lambda tip: frozenset(self._walk_merges(tip)))
        self._branches: tuple[Mapping[str, int], list[str]] | None = None

    def _number_descendants(self) -> None:
        """Give each commit a range of numbers, within the ranges of all commits on its line."""
        count = len(self._ids)
        self._size, self._start, self._depth = (array("l", [n]) * (count + 1) for n in (1, 0, 0))
        for place in reversed(range(count)):
            self._size[self._parent[place]] += self._size[place]
        free = array("l", [0]) * (count + 1)  # the last one is that of _NONE
        for place, parent in enumerate(self._parent):
            self._start[place] = free[parent]
            free[parent] += self._size[place]
            free[place] = self._start[place] + 1
            self._depth[place] = self._depth[parent] + 1

    def place(self, commit: int) -> int:
        return self._places[commit]

    def parent(self, commit: int) -> int | None:
        parent = self._parent[self._places[commit]]
        return None if parent == _NONE else self._ids[parent]

    def distance(self, ancestor: int, commit: int) -> int:
        """Return how far down a commit's line this ancestor is."""
        return self._depth[self._places[commit]] - self._depth[self._places[ancestor]]

    def is_on_line(self, ancestor: int, commit: int) -> bool:
        if (place := self._places.get(ancestor)) is None:  # recorded after the graph was read
            return False
        return 0 <= self._start[self._places[commit]] - self._start[place] < self._size[place]

    def everything(self) -> Span:
        return Span(self, lambda: reversed(self._ids), self._places.__contains__)

    def line(self, tip: int) -> Span:
        return Span(self, lambda: self._walk_line(tip), lambda other: self.is_on_line(other, tip))

    def ancestors(self, tip: int) -> Span:
        """Its line, and all that was merged into it."""
        return Span(
            self,
            lambda: self._walk_merges(tip),
            lambda other: self.is_on_line(other, tip) or other in self._all_ancestors(tip),
        )

    def _walk_line(self, tip: int) -> Iterator[int]:
        place = self._places[tip]
        while place != _NONE:
            yield self._ids[place]
            place = self._parent[place]

    def _walk_merges(self, tip: int) -> Iterator[int]:
        waiting, last = [-self._places[tip]], None
        while waiting:
            if (place := -heappop(waiting)) not in (last, _NONE):
                yield self._ids[last := place]
                for parent in (self._parent[place], *self._merged.get(place, ())):
                    heappush(waiting, -parent)

    def nearest_among(self, commits: Iterable[int]) -> dict[int, int | None]:
        """Return for each of these commits the next of them on its line."""
        nearest: dict[int, int | None] = {}
        path: list[int] = []
        for commit in sorted(commits, key=lambda commit: self._start[self._places[commit]]):
            while path and not self.is_on_line(path[-1], commit):
                path.pop()
            nearest[commit] = path[-1] if path else None
            path.append(commit)
        return nearest

    def branch_names(self, tips: Mapping[str, int]) -> Callable[[int], str]:
        """Return a function that gives the branch on whose line a commit is.

        Of several, that is the default branch, or else the first by name.
        """
        kept = self._branches
        if kept is None or kept[0] != tips:
            names = [NO_BRANCH] * len(self._ids)
            for name in sorted(tips, key=lambda name: (name != self._default_branch, name)):
                place = self._places.get(tips[name], _NONE)
                while place != _NONE and names[place] == NO_BRANCH:
                    names[place], place = name, self._parent[place]
            for place, name in self._filed_under.items():
                names[place] = name
            self._branches = kept = tips, names
        found = kept[1]
        return lambda commit: found[self._places[commit]]


_OF_PROJECT = Commit.project_id == bindparam("project")
_ROWS = (
    select(Commit.id, Commit.generation, Commit.imported_branch, CommitParent.parent_id)
    .outerjoin(CommitParent, CommitParent.commit_id == Commit.id)
    .where(_OF_PROJECT)
    .order_by(Commit.generation, Commit.committed_at, Commit.id, CommitParent.position)
)
_LAST_RECORDED = select(func.max(Commit.id)).where(_OF_PROJECT)
_ONLY_IMPORTED = select(func.count()).where(_OF_PROJECT, Commit.generation == 0)
_TIPS = select(Branch.name, Branch.commit_id).where(Branch.project_id == bindparam("project"))

_kept: WeakKeyDictionary[object, dict[int, tuple[Hashable, CommitGraph]]] = WeakKeyDictionary()
_reading = threading.Lock()


def graph_of(db: Session, project: Project) -> CommitGraph:
    """Return a graph with every commit that the session has found so far.

    It is read again when a commit has been added, or when git has named one that only an import
    had. Nothing else changes a commit's parents.
    """
    connection, values = db.connection(), {"project": project.id}
    state = (
        project.created_at,
        project.default_branch,
        connection.scalar(_LAST_RECORDED, values),
        project.url and connection.scalar(_ONLY_IMPORTED, values),
    )
    graphs = _kept.setdefault(db.get_bind(), {})
    if (kept := graphs.get(project.id)) and kept[0] == state:
        return kept[1]
    with _reading:  # so that many requests at once read it once
        if not (kept := graphs.get(project.id)) or kept[0] != state:
            graph = CommitGraph(connection.execute(_ROWS, values), project.default_branch)
            graphs[project.id] = kept = state, graph
    return kept[1]


def branch_tips(db: Session, project: Project) -> dict[str, int]:
    return dict(db.connection().execute(_TIPS, {"project": project.id}).all())
