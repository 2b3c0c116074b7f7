"""Every feature's tables in one `metadata`. A new models module belongs in this list."""

from curvebench_server.auth import models as auth
from curvebench_server.github import models as github
from curvebench_server.github_api import models as github_api
from curvebench_server.projects import models as projects
from curvebench_server.results import models as results
from curvebench_server.results import runs
from curvebench_server.review.bisections import models as bisections
from curvebench_server.review.checks import models as checks
from curvebench_server.review.comparisons import models as comparisons
from curvebench_server.review.pulls import models as pulls
from curvebench_server.scheduling import models as jobs
from curvebench_server.scheduling.boards import models as boards
from curvebench_server.storage.base import Base

MODELS = (
    *(auth, github_api, projects, results, runs, jobs, boards),
    *(comparisons, checks, pulls, bisections, github),
)

metadata = Base.metadata
