"""`curvebench backfill` and `bisect`: a server measures past commits."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

import typer

from curvebench.commands import options
from curvebench_common.errors import UserError

if TYPE_CHECKING:
    from curvebench.commands.remote import Remote

_SERIES_SHOWN = 8


class Metric(StrEnum):
    STATUS = "status"
    TIMING = "timing"
    CYCLES = "cycles"
    FLASH = "flash_bytes"
    STACK = "stack_bytes"
    RAM = "ram_bytes"


def backfill(
    commits: Annotated[
        str | None,
        typer.Argument(metavar="RANGE", help="Such as main~20..main. Optional with tags."),
    ] = None,
    all_tags: Annotated[bool, typer.Option("--tags", help="Only commits with a tag.")] = False,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", help="Only these tags. A name or pattern; repeat."),
    ] = None,
    overlay: options.Overlay = None,
    wait: Annotated[bool, typer.Option("--wait", help="Return when all are measured.")] = False,
    targets: options.Targets = None,
    operations: options.Operations = None,
    strategies: options.Strategies = None,
    project: options.Project = None,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Have a server measure past commits, behind all other work.

    RANGE is OLD..NEW as in git, along first parents, or one commit with all before it. Commits
    that have a run with these filters and this overlay are skipped. With --wait, it exits 1 if a
    run fails.
    """
    from curvebench.commands.remote import Remote, revision
    from curvebench_common.files.text_table import printable

    tags = tags or (["*"] if all_tags else [])
    if commits is None and not tags:
        raise UserError("Give a range, such as main~20..main, or --tags.")
    if commits and "..." in commits:
        raise UserError("Write the range with two dots, as in main~20..main.")
    after, _, until = (commits or "").rpartition("..")
    ends = {"after": revision(after) or None, "until": revision(until) or None}
    server = Remote(data)
    wanted = {"project": project, **ends, **options.filters(targets, operations, strategies)}
    laid = server.upload_overlay(overlay)
    queued = server.ask("POST", "backfills", {**wanted, "tags": tags, "overlay": laid})
    print(f"Measuring {len(queued['runs']):,} of {queued['commits']:,} commits.", flush=True)
    if queued["runs"] and not wait:
        print("The dashboard's History fills in as they end.", file=sys.stderr)
    failures = 0
    for number in queued["runs"] if wait else ():
        run = server.wait(f"runs/{number}", lambda latest: latest["finished_at"])
        failures += run["state"] != "finished"
        print(printable(_outcome(run, queued["tags"])), flush=True)
    raise typer.Exit(1 if failures else 0)


def _outcome(run: dict[str, Any], tags: dict[str, list[str]]) -> str:
    commit, progress = run["commit"], run["progress"]
    name = "  ".join([commit["sha"][:12], *tags.get(commit["sha"], ())])
    if run["state"] == "finished":
        tally = f"{progress['passed']:,} of {progress['images']:,} pass"
        return f"{name}  {tally}  {commit['subject']}"
    return f"{name}  {run['state']}  {run['message']}".strip()


def bisect(
    good: Annotated[str, typer.Argument(metavar="GOOD", help="A commit before the step.")],
    bad: Annotated[str, typer.Argument(metavar="BAD", help="A commit after it.")],
    targets: options.Targets = None,
    operations: options.Operations = None,
    strategies: options.Strategies = None,
    board: Annotated[
        str | None,
        typer.Option("--board", metavar="NAME", help="Follow this board, not a simulator."),
    ] = None,
    metric: Annotated[
        Metric | None,
        typer.Option("--metric", help="What to follow. Default: the first that differs."),
    ] = None,
    overlay: options.Overlay = None,
    project: options.Project = None,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Have a server find the commit behind a step in a figure.

    The filters must select one series. Exits 0 if it is found, and 1 if not.
    """
    from curvebench.commands.remote import Remote, revision
    from curvebench_common.files.text_table import print_table, printable

    server = Remote(data)
    filters, laid = options.filters(targets, operations, strategies), server.upload_overlay(overlay)
    ends = {"good": revision(good), "bad": revision(bad)}
    fitting = _fitting_series(server, project, filters, board)
    if laid and not fitting and not board:
        _measure(server, {"project": project, "ref": ends["bad"], "overlay": laid, **filters})
        fitting = _fitting_series(server, project, filters, board)
    wanted = {"series": _only_one(fitting), **ends, "metric": metric, "overlay": laid}
    search = server.ask("POST", "bisections", wanted)
    print(f"Bisection {search['id']} searches {search['commits']:,} commits.", file=sys.stderr)
    search = server.wait(f"bisections/{search['id']}", lambda latest: latest["state"] != "running")
    print_table(
        ("commit", search["metric"] or "figure", "subject"),
        [(p["commit"]["sha"][:12], p["value"], p["commit"]["subject"]) for p in search["probes"]],
    )
    culprit = search["culprit"]
    found = f"The step is at {culprit['sha']}: " if culprit else "No commit was found: "
    print(printable(f"\n{found}{search['message']}"))
    raise typer.Exit(0 if culprit else 1)


def _measure(server: "Remote", wanted: dict[str, Any]) -> None:
    """An overlay may bring a benchmark that the server has no series of yet."""
    number = server.ask("POST", "runs", wanted)["id"]
    print(f"No series fits yet, so run {number} measures BAD first.", file=sys.stderr)
    run = server.wait(f"runs/{number}", lambda latest: latest["finished_at"])
    if run["state"] != "finished":
        raise UserError(f"Run {number} is {run['state']}. {run['message']}")


def _names(series: dict[str, Any]) -> list[str]:
    return [series["target"], series["operation"], series["strategy"]]


def _fitting_series(
    server: "Remote", project: str | None, filters: dict[str, list[str]], board: str | None
) -> list[dict[str, Any]]:
    from curvebench_common.manifest.recipes import matches

    return [
        series
        for series in server.ask(
            "GET", "series?" + urlencode({"project": project} if project else {})
        )
        if series["method"] != "imported"
        and series["source"] == (board or "")
        and all(map(matches, _names(series), filters.values()))
    ]


def _only_one(chosen: list[dict[str, Any]]) -> int:
    if len(chosen) == 1:
        return int(chosen[0]["id"])
    if not chosen:
        raise UserError("No series fits. Check the filters, or `curvebench submit` a commit first.")
    some = "; ".join(" ".join(_names(series)) for series in chosen[:_SERIES_SHOWN])
    raise UserError(
        f"{len(chosen):,} series fit, such as {some}. "
        "Choose one with --target, --operation and --strategy."
    )
