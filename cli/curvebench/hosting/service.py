"""What the commands that run a server or a worker, or talk to one, have in common."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from curvebench_common.errors import UserError

if TYPE_CHECKING:
    from curvebench_server.settings import Settings

ADMIN_TOKEN_FILE = "admin-token"
URL_FILE = "url"


def secret(name: str) -> str:
    """Return a variable of the environment, or else what the file NAME_FILE holds, or else ""."""
    value, file = os.environ.get(name, "").strip(), os.environ.get(f"{name}_FILE")
    if value or not file:
        return value
    try:
        value = Path(file).read_text().strip()
    except (OSError, UnicodeError) as error:
        raise UserError(f"Can't read {name}_FILE: {error}.") from error
    if not value or not value.isprintable():
        raise UserError(f"{name}_FILE names {file}, which must hold one line of text.")
    return value


def read_settings(data: Path) -> "Settings":
    from pydantic import ValidationError

    from curvebench_server.settings import Settings

    database_url, broker_url = secret("DATABASE_URL") or None, secret("BROKER_URL") or None
    try:
        settings = Settings(data=data.resolve())
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"CURVEBENCH_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None
    return settings.model_copy(update={"database_url": database_url, "broker_url": broker_url})


def server_address(data: Path) -> tuple[str, str]:
    """Return the URL and the token from the environment, or else those of the local `up`."""
    url, token = os.environ.get("CURVEBENCH_URL"), secret("CURVEBENCH_TOKEN")
    if url:
        if not token:  # the local admin's token must never go to another server
            raise UserError("CURVEBENCH_URL is set, but CURVEBENCH_TOKEN is not. Set both.")
        return url.rstrip("/").removesuffix("/api/v1"), token
    try:
        url = (data / URL_FILE).read_text().strip()
        return url, token or (data / ADMIN_TOKEN_FILE).read_text().strip()
    except FileNotFoundError:
        raise UserError(
            f"No `curvebench up` is running with the data folder {data.absolute()}. Start one, "
            "name its folder with --data, or set CURVEBENCH_URL and CURVEBENCH_TOKEN."
        ) from None


@contextmanager
def only_server_of(data: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    url_file = data / URL_FILE
    try:
        held = FileLock(data / "up.lock").acquire(timeout=0)
    except Timeout:
        where = f", at {url_file.read_text().strip()}" if url_file.exists() else ""
        raise UserError(
            f"Another `curvebench up` or `serve` is using {data}{where}. "
            "Stop it, or choose another folder with --data."
        ) from None
    with held:
        url_file.unlink(missing_ok=True)  # a killed `up` leaves it
        try:
            yield
        finally:
            url_file.unlink(missing_ok=True)


def stop_on_signals(stop: threading.Event) -> None:
    def handle(*_: object) -> None:
        threading.Thread(target=stop.set).start()  # the interrupted code may hold the event's lock

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, handle)
