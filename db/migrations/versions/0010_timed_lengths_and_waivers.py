"""A result's timed lengths, and the vectors that its manifest waives."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("results", sa.Column("timed_bytes", sa.BigInteger()))
    for name in ("scope", "timed_lengths", "waived"):
        op.add_column("results", sa.Column(name, sa.Text()))
