"""Runs a program that waits for another host, and must neither wait for ever nor outlive us."""

import os
import selectors
import subprocess
import time
from collections.abc import Mapping, Sequence

# We hold the other end of the shell's input. Once that closes, even by a SIGKILL, the whole process
# group ends: git, and the ssh or git-remote-http that it has started.
_TETHER = 'exec 3<&0; (read _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'

_CHUNK_BYTES = 1 << 16


def run_tethered(
    command: Sequence[str], environment: Mapping[str, str], seconds: float, silent_seconds: float
) -> "subprocess.CompletedProcess[bytes]":
    """Raise TimeoutExpired after `seconds`, or after `silent_seconds` without any output."""
    deadline = time.monotonic() + seconds
    stdout, stderr = bytearray(), bytearray()
    with (
        subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # also without a terminal, where ssh would ask for a password
        ) as process,
        selectors.DefaultSelector() as selector,
    ):
        assert process.stdout and process.stderr
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map():
            ready = selector.select(silent_seconds)
            if not ready or time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(command, seconds if ready else silent_seconds)
            for key, _ in ready:
                if chunk := os.read(key.fd, _CHUNK_BYTES):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            del stderr[:-_CHUNK_BYTES]  # mostly reports of progress
        status = process.wait(silent_seconds)
    return subprocess.CompletedProcess(command, status, bytes(stdout), bytes(stderr))
