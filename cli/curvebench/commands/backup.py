"""`curvebench backup` and `restore`: a whole installation in one file."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from curvebench.commands import options
from curvebench.hosting import service
from curvebench_common.errors import UserError

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a zip file.")]


def backup(file: File, data: options.Data = options.DEFAULT_DATA) -> None:
    """Write the database and the artifacts to a new file. The server may be running.

    Reads DATABASE_URL, or else the database in the data folder. Exits 1 if the backup is written
    but lacks artifacts, because they are damaged or missing.
    """
    from curvebench_server.admin.backup import write_backup
    from curvebench_server.application.assembly import new_server
    from curvebench_server.projects.credentials import encrypt_stored, has_credentials
    from curvebench_server.storage.migrations import require_current

    settings = service.read_settings(data)
    if not (data.is_dir() if settings.database_url else settings.database_file.is_file()):
        raise UserError(
            f"{data} holds no installation. "
            "Name the server's data folder with --data, and set DATABASE_URL if it does."
        )
    server = new_server(settings)
    require_current(server.database)
    encrypt_stored(server.database, server.keys)  # `migrate` may have had to leave that undone
    held = write_backup(server.database, server.artifacts, file)
    print(f"Wrote {held.rows:,} rows and {held.files:,} artifacts to {file}.")
    if has_credentials(server.database):
        print(
            f"The credentials in it need the key in {server.keys.file}. Keep a copy of that apart.",
            file=sys.stderr,
        )
    if held.lost:
        print(
            f"error: It lacks {len(held.lost):,} that are damaged or missing, such as "
            f"{server.artifacts.path(min(held.lost))}. Check --data, and the disk.",
            file=sys.stderr,
        )
        raise typer.Exit(1)


def restore(file: File, data: options.Data = options.DEFAULT_DATA) -> None:
    """Fill an empty database and a data folder from a backup. It never overwrites.

    Reads DATABASE_URL, or else makes a database in the data folder. The backup may come from
    either kind of database, and from an earlier release. Its credentials need the key file of the
    server that wrote it, which can also be put in place later.
    """
    from curvebench_server.admin.backup import restore_backup
    from curvebench_server.application.assembly import new_server
    from curvebench_server.application.hosting import make_data_folder
    from curvebench_server.projects.credentials import key_problems

    server = new_server(service.read_settings(data))
    make_data_folder(data)
    held = restore_backup(file, server.database, server.artifacts, server.keys)
    print(f"Restored {held.rows:,} rows and {held.files:,} artifacts.")
    for problem in key_problems(server.database, server.keys):
        print(f"warning: {problem}", file=sys.stderr)
