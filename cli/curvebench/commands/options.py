"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATA = Path(".curvebench")
DEFAULT_PORT = 8000

Folder = Annotated[
    Path | None,
    typer.Argument(
        metavar="DIR",
        help="The folder with curvebench.toml. Default: this one if it has one, else the "
        "bundled firmware.",
        show_default=False,
    ),
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="T", help="Only these targets. A name or pattern; repeat."),
]
Operations = Annotated[
    list[str] | None,
    typer.Option("--operation", metavar="OP", help="Only these operations, likewise."),
]
Strategies = Annotated[
    list[str] | None,
    typer.Option("--strategy", metavar="S", help="Only these strategies, likewise."),
]
Project = Annotated[
    str | None,
    typer.Option("--project", metavar="P", help="The project, if the server has several."),
]
Overlay = Annotated[
    Path | None,
    typer.Option(
        "--overlay",
        metavar="DIR",
        help="Lay this folder's files, such as a manifest and an adapter, over each commit.",
    ),
]
Data = Annotated[
    Path,
    typer.Option(
        "--data", metavar="DIR", envvar="CURVEBENCH_DATA", help="The server's data folder."
    ),
]
LocalUp = Annotated[
    Path,
    typer.Option(
        "--data",
        metavar="DIR",
        envvar="CURVEBENCH_DATA",
        help="The data folder of the local `up` to talk to, unless CURVEBENCH_URL is set.",
    ),
]
Port = Annotated[
    int,
    typer.Option("--port", metavar="N", min=0, max=65535, help="The port; 0 takes a free one."),
]


def filters(
    targets: list[str] | None, operations: list[str] | None, strategies: list[str] | None
) -> dict[str, list[str]]:
    """Return them as the API takes them."""
    return {
        "targets": targets or [],
        "operations": operations or [],
        "strategies": strategies or [],
    }
