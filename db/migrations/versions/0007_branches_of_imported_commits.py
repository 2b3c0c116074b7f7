"""The branch that an imported file gives a commit, and indexes for projects with many commits."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("commits", sa.Column("imported_branch", sa.Text()))
    op.create_index("ix_commits_project_id_id", "commits", ["project_id", "id"])
    op.create_index("ix_commits_project_id_generation", "commits", ["project_id", "generation"])
