"""`curvebench cache`: see and free the space that builds and results take."""

import typer

from curvebench_common.files.locations import cache_folder

app = typer.Typer(rich_markup_mode=None, subcommand_metavar="[COMMAND]")

_MB = 1_000_000


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show or clear the cache of builds and results.

    It is in CURVEBENCH_CACHE, or else in ~/.cache/curvebench. A server's history is not in it.
    Past CURVEBENCH_CACHE_MB, what was used longest ago is removed.
    """
    if context.invoked_subcommand:
        return
    from curvebench_common.files.cache import PARTS, limit_bytes
    from curvebench_common.files.text_table import format_table

    sizes = [part.disk_bytes() / _MB for part in PARTS]
    rows = [(p.folder, f"{size:,.1f}", p.holds) for p, size in zip(PARTS, sizes, strict=True)]
    print(format_table(("folder", "MB", "holds"), rows, right=["MB"]))
    print(f"\n{sum(sizes):,.1f} MB in {cache_folder()}, of at most {limit_bytes() / _MB:,.0f} MB.")
    print("`curvebench cache clear` frees it.")


@app.command()
def clear() -> None:
    """Empty the cache, unless another command is using it."""
    from curvebench.local import cache

    print(f"Freed {cache.clear() / _MB:,.1f} MB in {cache_folder()}.")
