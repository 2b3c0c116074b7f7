"""`curvebench serve`: the API and the dashboard, for workers that run elsewhere."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from curvebench.commands import options
from curvebench.hosting import service


def serve(
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen.")
    ] = "127.0.0.1",
    port: options.Port = options.DEFAULT_PORT,
    data: options.Data = options.DEFAULT_DATA,
    worker_token: Annotated[
        Path | None,
        typer.Option("--worker-token", metavar="FILE", help="Keep a token for workers in FILE."),
    ] = None,
) -> None:
    """Serve the API and the dashboard, without workers.

    Keeps an admin's token in DIR/admin-token, and migrates the database. Without DATABASE_URL and
    BROKER_URL, it uses SQLite files in DIR.
    """
    from curvebench.hosting.logs import start_logging
    from curvebench_server.application import hosting
    from curvebench_server.application.assembly import new_server
    from curvebench_server.auth.tokens import keep_token
    from curvebench_server.projects.credentials import prepare_credentials
    from curvebench_server.scheduling.local_broker import keep_local_broker
    from curvebench_server.storage.migrations import migrate

    start_logging(logging.INFO)
    settings = service.read_settings(data)
    hosting.make_data_folder(data)
    with service.only_server_of(data), hosting.listen(host, port) as listener:
        server = new_server(settings)
        migrate(server.database)
        prepare_credentials(server.database, server.keys)
        token_file = settings.data / service.ADMIN_TOKEN_FILE
        keep_token(server.database, token_file, "admin", "admin")
        if worker_token:
            worker_token.parent.mkdir(parents=True, exist_ok=True)
            keep_token(server.database, worker_token, "workers", "worker")
        keep_local_broker(settings)
        service.stop_on_signals(server.stopping)
        with hosting.serving(server, listener):
            address = f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            print(f"Curvebench is at http://{address}", flush=True)
            print(f"The admin's token is in {token_file}", flush=True)
            server.stopping.wait()
