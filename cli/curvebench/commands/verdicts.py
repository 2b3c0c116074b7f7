"""`curvebench compare` and `submit`: a verdict on a commit, which is also the exit status."""

import getpass
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from curvebench.commands import options
from curvebench_common.results.report_format import Format

if TYPE_CHECKING:
    from curvebench.commands.remote import Remote

Output = Annotated[Format, typer.Option("--format", help="How to print.")]
Accept = Annotated[
    bool,
    typer.Option(
        "--accept",
        help="Accept this commit's changes, such as a slowdown or a rename. Never a wrong answer.",
    ),
]

_NO_VERDICT = 3


def compare(
    base: Annotated[str, typer.Argument(metavar="A", help="The baseline: a branch, tag or hash.")],
    head: Annotated[str, typer.Argument(metavar="B", help="The commit to judge.")],
    accept: Accept = False,
    output: Output = Format.TABLE,
    targets: options.Targets = None,
    operations: options.Operations = None,
    strategies: options.Strategies = None,
    overlay: options.Overlay = None,
    on_server: Annotated[
        bool, typer.Option("--server", help="Let a server measure, and reuse what it has.")
    ] = False,
    project: options.Project = None,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Measure two commits, and judge the second by the first.

    They are the current repository's, and A's thresholds and budgets apply. It needs no server
    unless --server or --project asks for one. Exits 0 on a pass, 1 on a fail, 2 for a wrong call,
    and 3 if something could not be judged.
    """
    if on_server or project:
        from curvebench.commands.remote import Remote, revision

        server = Remote(data)
        ends = {"project": project, "base": revision(base), "ref": revision(head), "accept": accept}
        ends["overlay"] = server.upload_overlay(overlay)
        check = server.ask(
            "POST", "checks", ends | options.filters(targets, operations, strategies)
        )
        _conclude(server, check, output)
        return

    from curvebench.local.commit_comparison import compare_here
    from curvebench_common.manifest import Selection
    from curvebench_common.manifest.overlay import read_overlay
    from curvebench_common.report import render

    selection = Selection(targets or (), operations or (), strategies or ())
    files = read_overlay(overlay) if overlay else None
    report = compare_here(base, head, selection, getpass.getuser() if accept else None, files)
    _finish(render(report, output), output, report.verdict, report.summary)


def submit(
    ref: Annotated[
        str, typer.Argument(metavar="REF", help="HEAD of this checkout, or a branch, tag or hash.")
    ],
    wait: Annotated[
        bool, typer.Option("--wait", help="Print the report when it is there.")
    ] = False,
    into: Annotated[
        str | None,
        typer.Option(
            "--into", metavar="BRANCH", help="Where it would merge. Default: the main branch."
        ),
    ] = None,
    boards: Annotated[bool, typer.Option("--boards", help="Measure on boards too.")] = False,
    accept: Accept = False,
    output: Output = Format.TABLE,
    targets: options.Targets = None,
    operations: options.Operations = None,
    strategies: options.Strategies = None,
    project: options.Project = None,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Have a server judge a pushed commit against its merge base.

    With --wait, it exits 0 on a pass, 1 on a fail, and 3 if there is no verdict.
    """
    from curvebench.commands.remote import Remote, revision

    server = Remote(data)
    wanted = {
        "project": project,
        "ref": revision(ref),
        "into": into,
        "boards": boards,
        "accept": accept,
    }
    check = server.ask("POST", "checks", wanted | options.filters(targets, operations, strategies))
    if wait:
        _conclude(server, check, output)
    else:
        print(f"Check {check['id']} is measuring {check['head'][:12]} as run {check['head_run']}.")


def _conclude(server: "Remote", check: dict[str, Any], output: Format) -> None:
    path = f"checks/{check['id']}"
    print(f"Waiting for check {check['id']}, run {check['head_run']}.", file=sys.stderr)
    check = server.wait(path, lambda latest: latest["ended"])
    text = server.read(f"{path}/report?format={output}")
    _finish(text, output, check["verdict"], check["summary"])


def _finish(text: str, output: Format, verdict: str, summary: str) -> None:
    print(text, end="")
    if output is Format.CSV:
        print(summary, file=sys.stderr)
    raise typer.Exit({"pass": 0, "fail": 1}.get(verdict, _NO_VERDICT))
