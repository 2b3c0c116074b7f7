"""The SQLite file that stands in for Redis on one machine. Nothing in it needs keeping."""

import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from kombu import Connection, Queue
from kombu.transport.sqlalchemy.models import metadata

from curvebench_common.chips.targets import TARGETS
from curvebench_common.wire import BOARD_QUEUE_PREFIX, BUILD_QUEUE, SIMULATOR_QUEUE
from curvebench_server.settings import Settings

MAX_WAITING_MESSAGES = 32
"""For each queue. One is enough to wake a worker, which then wakes others."""

# Kombu only marks a message as delivered, and takes any number while no worker is there.
_TIDYING = f"""
DELETE FROM kombu_message;
CREATE TRIGGER IF NOT EXISTS drop_delivered AFTER UPDATE ON kombu_message WHEN NOT NEW.visible
BEGIN DELETE FROM kombu_message WHERE id = NEW.id; END;
CREATE TRIGGER IF NOT EXISTS drop_oldest AFTER INSERT ON kombu_message
BEGIN DELETE FROM kombu_message WHERE id IN (
    SELECT id FROM kombu_message WHERE queue_id = NEW.queue_id
    ORDER BY id DESC LIMIT -1 OFFSET {MAX_WAITING_MESSAGES}
); END;
VACUUM;
"""

log = logging.getLogger(__name__)


def keep_local_broker(settings: Settings) -> None:
    """Make the file if it is missing, damaged or from an earlier release."""
    file = settings.broker_file
    if settings.broker_url:
        return
    try:
        if _is_ready(file):
            return
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        _empty(file)
    # The queues are made here, since workers that start together would race to do so.
    with Connection(settings.broker) as broker:
        channel = broker.default_channel
        with channel.session as session:  # type: ignore[attr-defined]
            session.bind.dispose()  # its connections may be to a file that was removed
            metadata.create_all(session.bind)
            for name in (BUILD_QUEUE, SIMULATOR_QUEUE, *(BOARD_QUEUE_PREFIX + t for t in TARGETS)):
                Queue(name, channel=channel).queue_declare()
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(_TIDYING)


def _is_ready(file: Path) -> bool:
    with closing(sqlite3.connect(file)) as connection:
        if connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            _empty(file)
            return False
        last_step = "SELECT 1 FROM sqlite_master WHERE name = 'drop_oldest'"
        return bool(connection.execute(last_step).fetchall())


def _empty(file: Path) -> None:
    """The file itself stays, since workers have it open."""
    log.warning("The broker's file %s is damaged, and is made again", file)
    os.truncate(file, 0)
