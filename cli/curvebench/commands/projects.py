"""`curvebench project`: the repositories that a server measures."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from curvebench.commands import options
from curvebench_common.errors import UserError

app = typer.Typer(
    help="Add, change, list and remove a server's projects.",
    rich_markup_mode=None,
    no_args_is_help=True,
)

_TOKEN = "CURVEBENCH_GITHUB_TOKEN"
_WEBHOOK_SECRET = "CURVEBENCH_WEBHOOK_SECRET"
_SHORTEST_SECRET = 16

Private = Annotated[
    bool | None,
    typer.Option("--private/--public", help="Whether reading its results and files needs a token."),
]


@app.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the server calls it.")],
    url: Annotated[
        str | None,
        typer.Argument(metavar="URL", help="Where the server fetches it. Optional with --github."),
    ] = None,
    manifest_folder: Annotated[
        str | None,
        typer.Option(
            "--manifest-folder",
            metavar="DIR",
            help="Where curvebench.toml is. Default: the root, or firmware.",
        ),
    ] = None,
    overlay: options.Overlay = None,
    github: Annotated[
        str | None, typer.Option("--github", metavar="OWNER/NAME", help="Connect it to GitHub.")
    ] = None,
    app_id: Annotated[
        str | None, typer.Option("--app-id", metavar="ID", help="The GitHub App.")
    ] = None,
    app_key: Annotated[
        Path | None,
        typer.Option(
            "--app-key",
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="Its private key, in PEM.",
        ),
    ] = None,
    poll_seconds: Annotated[
        int | None,
        typer.Option(
            "--poll-seconds",
            metavar="N",
            help="How often to ask GitHub. Default: 60, or 900 with webhooks.",
        ),
    ] = None,
    targets: options.Targets = None,
    operations: options.Operations = None,
    strategies: options.Strategies = None,
    private: Private = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace an existing project's settings.")
    ] = False,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Add a repository. This needs an admin's token.

    With --github, give an App, or a token in CURVEBENCH_GITHUB_TOKEN. For webhooks, put their
    secret in CURVEBENCH_WEBHOOK_SECRET; without it, the server polls. The filters choose what
    pushes and pull requests measure.

    A project whose repository needs credentials is private, unless you add --public.
    """
    from urllib.parse import quote

    from curvebench.commands.remote import Remote

    if not github and any((app_id, app_key, poll_seconds, targets, operations, strategies)):
        raise UserError("An App, polling and filters belong to GitHub. Add --github OWNER/NAME.")
    token = None if app_id else os.environ.get(_TOKEN) or None
    if github and not (token or (app_id and app_key)):
        raise UserError(f"Give --app-id and --app-key, or set {_TOKEN}.")
    webhook_secret = os.environ.get(_WEBHOOK_SECRET) or None
    if github and webhook_secret and len(webhook_secret) < _SHORTEST_SECRET:
        raise UserError(f"{_WEBHOOK_SECRET} needs {_SHORTEST_SECRET} characters or more.")
    link = {
        "repository": github and _repository_name(github),
        "token": token,
        "app_id": app_id,
        "app_key": app_key and app_key.read_text(errors="replace"),
        "webhook_secret": webhook_secret,
        "poll_seconds": poll_seconds,
        "filters": options.filters(targets, operations, strategies),
    }
    if url and Path(url).is_dir():
        url = str(Path(url).resolve())
    settings: dict[str, object] = {
        "url": url,
        "manifest_folder": manifest_folder,
        "github": link if github else None,
    }
    if private is not None:
        settings["private"] = private
    server = Remote(data)
    settings["overlay"] = server.upload_overlay(overlay)
    if replace:
        project = server.ask("PUT", f"projects/{quote(name, safe='')}", settings)
    elif any(known["name"] == name for known in server.ask("GET", "projects")):
        raise UserError(f"There is a project '{name}'. Choose another name, or add --replace.")
    else:
        project = server.ask("POST", "projects", settings | {"name": name})
    print(f"The project {project['name']} follows {project['url']}")
    if project["overlay"]:
        print(f"The overlay {project['overlay'][:12]} is laid over each commit.")
    if project["warning"]:
        print(project["warning"], file=sys.stderr)
    if connected := project["github"]:
        print(f"The server asks GitHub for news every {connected['poll_seconds']} s.")
        if connected["webhooks"]:
            print("Point GitHub's webhook at /api/v1/github/webhook on the server.")
        print(f"To gate merges, require the check curvebench/{project['name']}.")
    _print_visibility(project)


@app.command("set")
def set_(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the server calls it.")],
    private: Private = None,
    overlay: options.Overlay = None,
    no_overlay: Annotated[
        bool, typer.Option("--no-overlay", help="Measure commits as they are from now on.")
    ] = False,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Make a project private or public, or change its overlay. This needs an admin's token."""
    from urllib.parse import quote

    from curvebench.commands.remote import Remote

    if private is None and not overlay and not no_overlay:
        raise UserError("Give --private or --public, --overlay DIR or --no-overlay.")
    if overlay and no_overlay:
        raise UserError("Give --overlay or --no-overlay, not both.")
    server, path = Remote(data), f"projects/{quote(name, safe='')}"
    if overlay or no_overlay:
        laid = server.upload_overlay(overlay)
        server.ask("PUT", f"{path}/overlay", {"overlay": laid})
        print(f"New runs of {name} use {f'the overlay {laid[:12]}' if laid else 'no overlay'}.")
        print("Earlier figures stay, until `curvebench backfill` measures their commits again.")
    if private is not None:
        _print_visibility(server.ask("PATCH", path, {"private": private}))


@app.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the server calls it.")],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    data: options.LocalUp = options.DEFAULT_DATA,
) -> None:
    """Remove a project for good, with all its results. This needs an admin's token."""
    from urllib.parse import quote

    from curvebench.commands.remote import Remote

    server, path = Remote(data), f"projects/{quote(name, safe='')}"
    server.ask("GET", path)
    if not yes:
        typer.confirm(f"Delete {name} with all its runs and results?", abort=True)
    server.ask("DELETE", path)
    print(f"{name} was removed.")


def _print_visibility(project: dict[str, Any]) -> None:
    if project["private"]:
        print(f"{project['name']} is private: reading it needs a token.")
    else:
        print(
            f"{project['name']} is public: whoever may read this server can read its results, "
            "ELF files and logs."
        )


def _repository_name(given: str) -> str:
    """Take the address that a browser or `git remote` shows, too."""
    found = re.fullmatch(r"(?:https://[^/@]+/|git@[^:]+:)?([\w-]+/[\w.-]+?)(?:\.git)?/?", given)
    if not found:
        raise UserError("--github takes OWNER/NAME, as in the repository's address.")
    return found[1]


@app.command("list")
def list_(data: options.LocalUp = options.DEFAULT_DATA) -> None:
    """List the projects, with any trouble with their credentials or GitHub."""
    from curvebench.commands.remote import Remote
    from curvebench_common.files.text_table import print_table

    rows = []
    for project in Remote(data).ask("GET", "projects"):
        on_github = (project["github"] or {}).get("repository")
        access = "private" if project["private"] else "public"
        overlay, problem = project["overlay"][:12] or None, project["problem"] or None
        rows.append((project["name"], project["url"], on_github, access, overlay, problem))
    print_table(("project", "URL", "GitHub", "access", "overlay", "problem"), rows)
