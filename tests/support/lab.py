"""A whole farm as real processes on loopback: PostgreSQL, Redis, the server and workers."""

import itertools
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from curvebench_common.manifest import Selection, load_manifest
from curvebench_common.wire import (
    BuildBatch,
    ImageFiles,
    PostedBuild,
    SelfTestProgram,
    file_digest,
)
from curvebench_worker.build import Builder
from curvebench_worker.sandbox.bubblewrap import Sandbox
from tests.support.api import ScriptedWorker
from tests.support.commands import Command, tiny_repository
from tests.support.services import Postgres, Redis, free_port, wait_until

TARGET = "atmega328p"

_ROOT = Path(__file__).parents[2]


@contextmanager
def lab(folder, fsync="off", **settings):
    """`settings` are the server's environment."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(fsync)), stack.enter_context(Redis())
        yield Lab(folder, postgres, redis, stack, settings)


class Lab:
    def __init__(self, folder, postgres, redis, stack, settings):
        self.folder, self.postgres, self.redis = folder, postgres, redis
        self._stack, self._settings = stack, settings
        self._port, self._numbers = free_port(), itertools.count()
        self._built = {}
        self.start_server()
        repository = tiny_repository(folder / "repository")
        self.post("projects", name="tiny", url=str(repository.folder))
        self.token = self.post("tokens", name="workers", role="worker")["secret"]
        manifest = load_manifest(repository.folder)
        builder = Builder(manifest, Sandbox.open(required=True), folder / "cache")
        self.build = builder.build(*manifest.select(Selection()))

    def _command(self, *arguments, **options):
        command = Command(*arguments, cwd=self.folder, logs=self.folder, **options)
        return self._stack.enter_context(command)

    def start_server(self):
        urls = {"DATABASE_URL": self.postgres.url(), "BROKER_URL": self.redis.url}
        self.server = self._command("serve", "--port", self._port, **urls, **self._settings)
        self.api = self.server.api(self.folder / ".curvebench/admin-token")

    def start_worker(self, name, *options, **environment):
        """Its boards are stand-ins."""
        return self._command(
            *("worker", "--name", name, *options),
            module="tests.support.stand_in_boards",
            PYTHONPATH=os.pathsep.join([str(_ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]),
            BROKER_URL=self.redis.url,
            CURVEBENCH_URL=f"http://127.0.0.1:{self._port}",
            CURVEBENCH_TOKEN=self.token,
            **environment,
        )

    def post(self, path, **body):
        reply = self.api.post(path, json=body).raise_for_status()
        return reply.json() if reply.content else None

    def sql(self, query, *values):
        with psycopg.connect(self.postgres.url(), autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def boards(self):
        return {board["name"]: board for board in self.api.get("farm").json()["boards"]}

    def await_boards(self, count):
        """No worker here builds, so this supplies the self-test."""
        wait_until(lambda: len(self.boards()) == count, "the boards to join")
        program = SelfTestProgram(target=TARGET, elf=self.build.image.elf)
        self.post("workers/self-test-program", **program.model_dump(mode="json"))
        wait_until(self.boards_are_ready, "the boards' self-tests")

    def boards_are_ready(self):
        states = {(board["state"], board["activity"]) for board in self.boards().values()}
        return states == {("in-service", "idle")}

    def queue(self, images, build=None, after_posting=lambda: None, **wish):
        """Start a run and post its builds: one real image, under digests that tell it apart."""
        run = self.post("runs", **wish)["id"]
        build = build or self.build
        image = build.image
        plan = image.plan.model_dump_json().encode()
        files = {"elf": file_digest(image.elf), "plan": file_digest(plan)}
        builds = [
            PostedBuild(
                report=build.report.model_copy(update={"strategy": f"s{run}-{position}"}),
                position=position,
                image=ImageFiles(
                    digest=f"{next(self._numbers):064x}", max_cycles=image.max_cycles, **files
                ),
            )
            for position in range(images)
        ]
        self._built[run] = builds, [image.elf, plan]
        while (built := self.build_if_asked(after_posting)) != run:  # an earlier one lost its files
            assert built
        return run

    def build_if_asked(self, after_posting=lambda: None):
        """Do a run's build job, if one is queued, and return which run that is."""
        if not (job := ScriptedWorker(self.api).claim("builds")):
            return None
        builds, files = self._built[job.lease["run_id"]]
        for start in range(0, len(builds), 100):
            some = builds[start : start + 100]
            batch = BuildBatch(total=len(builds), yardstick={}, builds=some, files=files)
            job.request("builds", batch.model_dump(mode="json")).raise_for_status()
        after_posting()
        job.end("built").raise_for_status()
        return job.lease["run_id"]


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
