"""A seeded generator of untidy histories, and a plain reference for what the pages must say."""

import random
from dataclasses import dataclass, field
from itertools import product

from tests.support.api import build, measurement

KINDS = ("targets", "operations", "strategies")
BENCHMARKS = list(product(("atmega2560", "atmega128"), ("x448", "x25519"), ("fast", "portable")))


def admits(filters, benchmark):
    return all(
        not filters.get(kind) or name in filters[kind]
        for kind, name in zip(KINDS, benchmark, strict=True)
    )


def name_of(row):
    return row["target"], row["operation"], row["strategy"]


def do_jobs(api, most=None):
    """Measure what is queued. An image says how many cycles it takes."""
    done = 0
    while done != most and (job := api.worker.claim("simulators")):
        job.post_result(measurement(cycles=job.cycles)).raise_for_status()
        done += 1


def images(code, filters):
    return [
        build(operation, f"{strategy} takes {cycles}", target, strategy)
        for (target, operation, strategy), cycles in code.items()
        if admits(filters, (target, operation, strategy))
    ]


@dataclass
class History:
    """The first three are what git has, and the rest is what has been measured of it."""

    parents: dict = field(default_factory=dict)
    code: dict = field(default_factory=dict)
    """For each commit, the cycles of each of its benchmarks."""
    branches: dict = field(default_factory=dict)
    measured: set = field(default_factory=set)
    finished: list = field(default_factory=list)
    open: dict = field(default_factory=dict)

    def line(self, commit):
        return [commit, *(self.line(self.parents[commit][0]) if self.parents[commit] else [])]

    def ancestors(self, commit):
        found = [commit]
        for each in found:
            found += [parent for parent in self.parents[each] if parent not in found]
        return found

    def nearest(self, line, benchmark, unless_removed=True):
        for commit in line:
            if (commit, benchmark) in self.measured:
                return commit
            asked = any(at == commit and admits(wanted, benchmark) for at, wanted in self.finished)
            if asked and unless_removed:
                return None
        return None

    def latest(self, commit):
        return {b: at for b in BENCHMARKS if (at := self.nearest(self.line(commit), b))}

    def previous(self, commit, unless_removed=True):
        """Return the nearest measured ancestor of each benchmark that the commit has measured."""
        own = [b for b in BENCHMARKS if (commit, b) in self.measured]
        older = self.line(commit)[1:]
        return {b: at for b in own if (at := self.nearest(older, b, unless_removed))}

    def regressions(self, tip, unless_removed=True):
        return {
            (base, head, benchmark)
            for head in self.line(tip)
            for benchmark, base in self.previous(head, unless_removed).items()
            if self.code[head][benchmark] > self.code[base][benchmark]
        }

    def branch_of(self, commit):
        names = sorted(self.branches, key=lambda name: (name != "main", name))
        return next((n for n in names if commit in self.line(self.branches[n])), "(no branch)")


def untidy_history(api, repository, seed, commits=22, runs=12):
    """Make branches and merges, and leave full, narrow, cancelled and open runs on them."""
    pick, history = random.Random(seed), History()
    _grow(history, repository, pick, commits)
    held = {commit for tip in history.branches.values() for commit in history.ancestors(tip)}
    reachable = [commit for commit in history.parents if commit in held]
    started = {}
    for number in range(runs):
        ends = "open" if number >= runs - 2 else pick.choice(["finished"] * 5 + ["cancelled"])
        commit = pick.choice(pick.choice([reachable, history.line(history.branches["main"])]))
        names = zip(KINDS, pick.choice(list(history.code[commit])), strict=True)
        narrowed = pick.choice([0, 0, 1, 2, 3])  # 3 is a bisection's probe
        filters = {kind: [name] for kind, name in pick.sample(list(names), narrowed)}
        run = api.start(ref=commit, **filters)
        started[run] = commit, filters
        builds = images(history.code[commit], filters)
        if ends == "finished":
            api.worker.build(*builds)
        else:
            job = api.worker.claim("builds")
            job.post_builds(*builds[:3], total=len(builds)).raise_for_status()
        do_jobs(api, None if ends == "finished" else 1)
        if ends == "cancelled":
            api.admin.post(f"runs/{run}/cancel").raise_for_status()
    for run in api.get("runs"):
        commit, filters = started[run["id"]]
        history.measured |= {(commit, name_of(row)) for row in api.get("results", run=run["id"])}
        if run["state"] == "finished":
            history.finished.append((commit, filters))
        elif run["state"] == "running":
            history.open[run["id"]] = commit
    return history


def _grow(history, repository, pick, commits):
    tips, tree = history.branches, repository.git("rev-parse", "HEAD^{tree}")
    tips["main"] = root = repository.git("rev-parse", "HEAD")
    history.parents[root] = []
    history.code[root] = {benchmark: pick.randrange(1000, 2000) for benchmark in BENCHMARKS}
    for number in range(1, commits):
        branch = pick.choice(["main", "main", "side", "topic"])
        parents = [tips.get(branch) or pick.choice(history.line(tips["main"])[:3])]
        code = dict(history.code[parents[0]])
        other = pick.choice(list(tips))
        if pick.random() < 0.3 and tips[other] not in history.ancestors(parents[0]):
            parents.append(tips[other])
            code |= pick.sample(list(history.code[tips[other]].items()), 3)
            if other != "main" and pick.random() < 0.5:
                del tips[other]
        elif pick.random() < 0.3 and len(code) > 5:
            del code[pick.choice(list(code))]
        else:
            for benchmark in pick.sample(BENCHMARKS, pick.choice([0, 1, 3])):
                code[benchmark] = 100 * pick.randrange(21, 90)
        options = [word for parent in parents for word in ("-p", parent)]
        dates = dict.fromkeys(
            ("GIT_COMMITTER_DATE", "GIT_AUTHOR_DATE"), f"{4e9 + number:.0f} +0000"
        )
        tips[branch] = sha = repository.git("commit-tree", *options, "-m", "Next", tree, **dates)
        history.parents[sha], history.code[sha] = parents, code
    for name, tip in tips.items():
        repository.git("update-ref", f"refs/heads/{name}", tip)
