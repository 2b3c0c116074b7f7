"""Running the web application in this process."""

import ctypes
import errno
import gc
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from curvebench_common.errors import UserError
from curvebench_server.application.app import create_app
from curvebench_server.server import Server

_GRACE_SECONDS = 5
_M_ARENA_MAX = -8
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's 700, half the time of a large reply goes into looking for cycles among its rows."""


def make_data_folder(folder: Path) -> None:
    """A new one is its owner's alone, and git ignores it."""
    if folder.is_dir():
        return
    try:
        folder.mkdir(mode=0o700, parents=True)
    except OSError as error:
        raise UserError(
            f"Can't make the data folder {folder}: {error.strerror}. Choose another with --data."
        ) from error
    (folder / ".gitignore").write_text("*\n")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use. Stop what listens there, or choose another with --port."
            ) from error
        raise UserError(f"Can't listen on {host}, port {port}: {error.strerror}.") from error
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, so one request couldn't reuse what another freed."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


@contextmanager
def serving(server: Server, listener: socket.socket) -> Iterator[None]:
    """Serve on another thread during the block. `server.stopping` is set if that thread ends."""
    web = uvicorn.Server(
        uvicorn.Config(
            create_app(server),
            log_config=None,
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _share_one_heap()

    def serve() -> None:
        try:
            web.run([listener])
        finally:
            server.stopping.set()

    thread = threading.Thread(target=serve, name="web", daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not web.started:
            time.sleep(0.01)
        gc.freeze()
        yield
    finally:
        server.stopping.set()
        web.should_exit = True
        thread.join(2 * _GRACE_SECONDS)
        server.database.engine.dispose()
