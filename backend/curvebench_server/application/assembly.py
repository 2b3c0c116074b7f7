"""Makes a server, with the parts that its lower layers need from higher ones."""

from curvebench_server.admin.journal import Journal
from curvebench_server.review.checks.vetting import vetting_of
from curvebench_server.server import Server
from curvebench_server.settings import Settings


def new_server(settings: Settings) -> Server:
    server = Server(settings, vetting_of)
    server.timings.register(Journal(server.database).job_seconds)
    return server
