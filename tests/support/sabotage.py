"""The fault test: four workers get waves of jobs, and during each wave something breaks.

Half the jobs run on the real simulator, and half on stand-in boards. Each board is listed by two
workers, so that one is always waiting to take it from the other.
"""

import signal
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import redis

from curvebench_common.files.checked_file import digest_of
from tests.support.lab import TARGET
from tests.support.services import wait_until

WORKERS = 4

_WATCH_FOR_DOUBLE_LEASES = """
CREATE TABLE double_leases (board text);
CREATE FUNCTION note_double_lease() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO double_leases SELECT board FROM jobs
    WHERE board = NEW.board AND state = 'running' GROUP BY board HAVING count(*) > 1;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER watch AFTER UPDATE ON jobs INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION note_double_lease();
"""


def _cut(*paths):
    """Put the first half of each in its place. A running program can't be written to."""
    assert paths
    for path in paths:
        half = path.with_suffix(".half")
        half.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        half.chmod(path.stat().st_mode)
        half.replace(path)


class Sabotage:
    def __init__(self, lab, images_per_wave, **workers_environment):
        self.lab = lab
        self._environment = workers_environment
        self.seen = Counter()
        self._images_per_wave = images_per_wave
        # A board's name is locked for the whole host.
        self._boards = [f"board-{n}-{uuid.uuid4().hex[:6]}" for n in range(WORKERS)]
        self.workers = {}

    def run(self, faults, report=lambda line: None):
        """Return counts of what happened, once every promise has been checked."""
        lab, over = self.lab, threading.Event()
        lab.sql(_WATCH_FOR_DOUBLE_LEASES)
        for number in range(WORKERS):
            self._start_worker(number)
        for worker in self.workers.values():
            worker.expect("is ready")
        lab.await_boards(WORKERS)
        doubler = threading.Thread(target=self._double_messages, args=(over,), daemon=True)
        doubler.start()
        try:
            for fault in faults:
                report(fault.__name__.replace("_", " "))
                fault(self)
                self.seen[fault.__name__] += 1
                wait_until(lambda: not self._count("queued"), "the queue to empty", 300)
            wait_until(lambda: not self._count("queued", "running"), "the last jobs", 300)
            wait_until(lab.boards_are_ready, "every board to be back", 300)
        finally:
            over.set()
        self._check(2 * self._images_per_wave * len(faults))
        return self.seen

    def _start_worker(self, number):
        boards = f"{self._boards[number]}+{self._boards[(number + 1) % WORKERS]}"
        options = ("--queue", "simulators", "--slots", 1, "--boards", self.lab.folder / boards)
        self.workers[f"w{number}"] = self.lab.start_worker(
            f"w{number}", *options, **self._environment
        )

    def _count(self, *states):
        query = "SELECT count(*) FROM jobs WHERE state = ANY(%s) AND image_id IS NOT NULL"
        return self.lab.sql(query, list(states))[0][0]

    def _double_messages(self, over):
        """Put a copy of each message that Celery sends onto its queue."""
        copied = set()
        while not over.wait(0.1):
            client = redis.Redis.from_url(self.lab.redis.url)
            with suppress(redis.RedisError), client, client.monitor() as monitor:
                while not over.is_set():
                    command = monitor.next_command()["command"]
                    if command.startswith("LPUSH ") and command not in copied:
                        copied.add(command)
                        client.lpush(*command.split(" ", 2)[1:])
                        self.seen["doubled messages"] += 1

    def _wave(self):
        self.lab.queue(self._images_per_wave, boards=[TARGET])
        begun = 2 * self._images_per_wave
        wait_until(lambda: self._count("queued") < begun, "a job to start")

    def _wave_with(self, kind, text=""):
        """Return the file that marks the board which has started a job with this trouble."""
        waiting = self.lab.folder / f"next.{kind}"
        waiting.write_text(text)
        self._wave()
        wait_until(lambda: not waiting.exists(), "a board to start a job")
        return next(self.lab.folder.glob(f"*.{kind}"), waiting)

    def kill_a_worker(self):
        slow = self._wave_with("slow")
        worker = self.lab.boards()[slow.stem]["worker"]
        self.workers[worker].stop(signal.SIGKILL)
        slow.unlink()
        self._start_worker(int(worker[1:]))

    def restart_redis_empty(self):
        self._wave()
        self.lab.redis.stop()
        time.sleep(2)
        self.lab.redis.start()

    def restart_postgresql(self):
        self._wave()
        self.lab.postgres.stop()
        time.sleep(2)
        self.lab.postgres.start()

    def kill_the_api(self):
        self._wave()
        self.lab.server.stop(signal.SIGKILL)
        self.lab.start_server()

    def hang_a_board_until_its_power_is_cycled(self):
        hung = self._wave_with("hung", "power")
        wait_until(lambda: not hung.exists(), "the power cycle")

    def hang_a_board_until_it_is_taken_out(self):
        hung = self._wave_with("hung")
        wait_until(lambda: self.lab.boards()[hung.stem]["state"] == "failed", "it to be taken out")
        hung.unlink()

    def damage_the_mirror_and_every_artifact(self):
        def damage_artifacts():
            _cut(*(path for path in data.glob("artifacts/??/*") if not path.suffix))

        def all_have_started():
            self.seen["builds made again"] += bool(self.lab.build_if_asked())
            return not self._count("queued")

        data = self.lab.folder / ".curvebench"
        wait_until(self.lab.boards_are_ready, "the boards, whose self-test is an artifact too", 300)
        _cut(*data.glob("mirrors/*.git/objects/pack/*.pack"), *data.glob("mirrors/*/refs/heads/*"))
        self.lab.queue(self._images_per_wave, after_posting=damage_artifacts, boards=[TARGET])
        wait_until(all_have_started, "the queue to empty", 300)
        assert self.seen["builds made again"]

    def damage_the_simulators(self):
        """Only for workers that have a cache of their own."""
        self._wave()
        folder = Path(self._environment["CURVEBENCH_CACHE"], "simulators")
        _cut(*(path for path in folder.iterdir() if not path.suffix))

    def _check(self, jobs):
        sql, seen = self.lab.sql, self.seen
        states = sql("SELECT state, count(*) FROM jobs WHERE image_id IS NOT NULL GROUP BY state")
        assert states == [("done", jobs)], sql("SELECT message FROM jobs WHERE state != 'done'")
        per_job = """
            SELECT count(DISTINCT results.id), count(entries.id) FROM jobs
            LEFT JOIN results ON results.image_id = jobs.image_id
                AND (results.method = 'board') = (jobs.queue != 'simulators')
            LEFT JOIN entries ON entries.result_id = results.id
            WHERE jobs.image_id IS NOT NULL GROUP BY jobs.id"""
        assert Counter(sql(per_job)) == {(1, 1): jobs}
        ((status, _),) = sql("SELECT DISTINCT status, cycles FROM results")
        assert status == "pass"
        assert sql("SELECT DISTINCT state, pending, failed FROM runs") == [("finished", 0, 0)]

        named = (
            "SELECT elf FROM images UNION SELECT plan FROM images UNION SELECT profile FROM results"
        )
        for digest in (digest for (digest,) in sql(named) if digest):
            assert (
                digest_of(self.lab.folder / ".curvebench/artifacts" / digest[:2] / digest) == digest
            )

        uses = Counter()
        for name in self._boards:
            uses.update((self.lab.folder / f"{name}.log").read_text().splitlines())
        assert not uses["held twice"] and not sql("SELECT * FROM double_leases")
        assert not sql("SELECT name FROM boards WHERE job_id IS NOT NULL")

        causes = [cause for (cause,) in sql("SELECT message FROM jobs WHERE attempts > 1")]
        seen["jobs"], seen["power cycles"] = jobs, uses["power cycle"]
        seen["jobs of silent workers"] = sum("stopped answering" in cause for cause in causes)
        seen["jobs of hung boards"] = sum("no answer" in cause for cause in causes)
        assert seen["doubled messages"] and seen["jobs of silent workers"], seen
        assert seen["jobs of hung boards"] and seen["power cycles"] >= 2, seen


EACH_FAULT = [
    Sabotage.hang_a_board_until_its_power_is_cycled,
    Sabotage.damage_the_mirror_and_every_artifact,
    Sabotage.restart_redis_empty,
    Sabotage.kill_a_worker,
    Sabotage.restart_postgresql,
    Sabotage.kill_the_api,
    Sabotage.hang_a_board_until_it_is_taken_out,
]
