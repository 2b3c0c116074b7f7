"""A repository's id on GitHub, and what keeps a status or a run from being repeated."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("github_links", sa.Column("repository_id", sa.BigInteger()))
    op.add_column("github_deliveries", sa.Column("gate_revision", sa.Integer()))
    op.add_column("runs", sa.Column("request_key", sa.Text()))
