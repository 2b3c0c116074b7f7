"""A git host that takes connections and never answers."""

import socket
from contextlib import suppress
from pathlib import Path


class HangingHost:
    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=200)
        self._listener.settimeout(60)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/hanging.git"
        self._callers = []
        return self

    def __exit__(self, *_):
        self.hang_up()

    def await_caller(self):
        self._callers.append(self._listener.accept()[0])

    def hang_up(self):
        for each in (self._listener, *self._callers):
            each.close()

    def command_lines(self):
        """Return those of the processes that name this host."""
        lines = []
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                lines.append(file.read_bytes().replace(b"\0", b" ").decode(errors="replace"))
        return [line for line in lines if self.url.removeprefix("http://") in line]
